package audit

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

type object = map[string]any

// SARIF writes the refused calls, and those with a finding, as SARIF 2.1.0. A
// result's location is its line in the ledger. note says if any were left out.
func (n *Narrator) SARIF(w io.Writer, files []ledger.File, f *Filter) (note string, err error) {
	set, lang := n.rules, n.lang
	var descriptors, results []object
	index := map[string]int{}
	err = decisions(files, f, func(entry ledger.Entry, e *ledger.Event) {
		if e.Decision != verdict.Block && len(e.Findings) == 0 {
			return
		}
		id, score, level := append(causes(e), "")[0], *cmp.Or(e.Score, new(rules.Blocked)), "note"
		switch {
		case e.Decision == verdict.Block:
			level = "error"
		case score >= rules.Risky:
			id, level = e.Findings[0].Rule, "warning"
		default:
			id = e.Findings[0].Rule
		}
		if _, described := index[id]; !described {
			index[id], descriptors = len(descriptors), append(descriptors, describe(id, max(score, rules.Notable), set, lang))
		}
		results = append(results, object{
			"ruleId": id, "ruleIndex": index[id], "level": level,
			"message": object{"text": sarifText(fmt.Sprintf("%s (%s): %s %s", e.Decision, e.Reason, e.Tool, e.Target))},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": "ledger/" + url.PathEscape(filepath.Base(entry.File.Path))},
				"region":           object{"startLine": entry.Line, "startColumn": 1, "endLine": entry.Line, "endColumn": 2},
			}}},
			"partialFingerprints": object{"primaryLocationLineHash": entry.Nonce[:16] + ":1"},
			"properties":          object{"record": entry.ID, "time": entry.Timestamp, "host": e.Host, "agent": e.Agent, "score": score},
		})
	})
	if err != nil {
		return "", err
	}
	return "", json.MarshalWrite(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":    object{"driver": object{"name": "OASIS", "language": lang, "informationUri": "https://github.com/oasis-rules/oasis", "rules": descriptors}},
			"results": results, "language": lang, "newlineSequences": []string{"\n"},
		}},
	}, json.Deterministic(true), jsontext.WithIndent("  "))
}

// sarifText keeps a command's brackets from being read as an embedded link.
func sarifText(text string) string {
	return strings.NewReplacer("[", `\[`, "]", `\]`).Replace(render.Escape(text))
}

func describe(id string, score rules.Score, set *rules.Set, lang i18n.Lang) object {
	text, help := id, id
	if rule := set.Rule(id); rule != nil {
		text, score = rule.Text.In(lang), rule.Score
		help = cmp.Or(rule.Advice.In(lang), text)
	}
	return object{
		"id": id, "shortDescription": object{"text": text}, "fullDescription": object{"text": text}, "help": object{"text": help},
		"properties": object{"tags": []string{"security"}, "security-severity": fmt.Sprintf("%.1f", 10*float64(score))},
	}
}
