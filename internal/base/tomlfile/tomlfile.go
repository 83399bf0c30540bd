// Package tomlfile decodes the TOML files that users edit.
package tomlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is a fault at a line of a file.
type Error struct {
	File       string
	Line       int
	UnknownKey string // set when the fault is a key that the format lacks
	// Expected shows the form that the key needs, if its value has another.
	Expected string
	// Typographic is set if the line has a curly quote or a no-break space.
	Typographic bool
	Err         error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Decode fills v from data. A byte-order mark and Windows line ends change
// nothing. Unknown keys are errors, because a typo must not drop a rule.
func Decode(name string, data []byte, v any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return &Error{File: name, Line: 1, Err: err}
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(v)
	if err == nil {
		return nil
	}
	fault := &Error{File: name, Line: 1, Err: err}
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		fault.Line, _ = strict.Errors[0].Position()
		fault.UnknownKey = strings.Join(strict.Errors[0].Key(), ".")
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = syntax.Position()
		lines := bytes.Split(data, []byte("\n"))
		fault.Typographic = bytes.ContainsAny(lines[min(fault.Line, len(lines))-1], "“”‘’\u00a0\u3000")
		if _, goType, mismatch := strings.Cut(err.Error(), " of type "); mismatch {
			fault.Expected = formOf(goType)
		}
	}
	return fault
}

func formOf(goType string) string {
	switch goType = strings.TrimPrefix(goType, "*"); {
	case strings.HasSuffix(goType, "Rule"):
		return "[[rule]]"
	case strings.HasPrefix(goType, "[]") || strings.HasSuffix(goType, "Tags"):
		return `["…"]`
	case strings.HasSuffix(goType, ".Text"):
		return `{ en = "…", ko = "…" }`
	case strings.HasPrefix(goType, "map") || strings.HasSuffix(goType, "Selector") || strings.HasSuffix(goType, "Access"):
		return "{ … = … }"
	}
	return cmp.Or(map[string]string{"bool": "true", "int": "1", "rules.Score": "0.5"}[goType], `"…"`)
}

// LineOf returns the first line of data that holds text, or 1.
func LineOf(data []byte, text string) int {
	return 1 + bytes.Count(data[:max(0, bytes.Index(data, []byte(text)))], []byte("\n"))
}
