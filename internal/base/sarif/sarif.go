// Package sarif writes findings as SARIF 2.1.0.
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxResults is the most results in one run that GitHub accepts.
const MaxResults = 25_000

// Rule describes a kind of result.
type Rule struct {
	ID, Text, Help string
	Severity       float64 // from 0 to 1
}

// Result is one finding.
type Result struct {
	Rule    string
	Level   string // error, warning or note
	Message string // plain text
	URI     string
	Line    int
	// Fingerprint tells the result from others across runs.
	Fingerprint string
	Properties  map[string]any
}

type object = map[string]any

// Write writes one run. Of rules with the same id, the first counts. Notes are warnings about the run itself.
func Write(w io.Writer, language string, rules []Rule, results []Result, notes ...string) error {
	var ids []string
	var descriptors, entries []object
	for _, rule := range rules {
		if !slices.Contains(ids, rule.ID) {
			ids, descriptors = append(ids, rule.ID), append(descriptors, rule.object())
		}
	}
	for _, result := range results {
		entries = append(entries, result.object(slices.Index(ids, result.Rule)))
	}
	driver := object{
		"name": "OASIS", "language": language, "informationUri": "https://github.com/oasis-rules/oasis",
		"rules": descriptors,
	}
	run := object{
		"tool": object{"driver": driver}, "results": entries, "language": language, "newlineSequences": []string{"\n"},
	}
	if len(notes) > 0 {
		var warnings []object
		for _, note := range notes {
			warnings = append(warnings, object{"level": "warning", "message": message(note)})
		}
		run["invocations"] = []object{{"executionSuccessful": true, "toolExecutionNotifications": warnings}}
	}
	log := object{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []object{run}}
	return json.MarshalWrite(
		w,
		log,
		json.Deterministic(true),
		jsontext.WithIndent("  "),
		jsontext.AllowInvalidUTF8(true),
	)
}

func (r Rule) object() object {
	return object{
		"id":               r.ID,
		"shortDescription": message(r.Text),
		"fullDescription":  message(r.Text),
		"help":             message(cmp.Or(r.Help, r.Text)),
		"properties": object{
			"tags":              []string{"security"},
			"security-severity": fmt.Sprintf("%.1f", 10*r.Severity),
		},
	}
}

func (r Result) object(ruleIndex int) object {
	location := object{
		"artifactLocation": object{"uri": r.URI},
		"region":           object{"startLine": r.Line, "startColumn": 1, "endLine": r.Line, "endColumn": 2},
	}
	return object{
		"ruleId": r.Rule, "ruleIndex": ruleIndex, "level": r.Level,
		"message":             message(r.Message),
		"locations":           []object{{"physicalLocation": location}},
		"partialFingerprints": object{"primaryLocationLineHash": r.Fingerprint + ":1"},
		"properties":          r.Properties,
	}
}

// message keeps brackets and braces from being read as links and placeholders.
func message(text string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}
