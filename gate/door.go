package gate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/verdict"
)

// admit fills in a call's defaults and brings its parameters to the types that
// JSON decodes to, which is all that later stages know.
func (g *Gate) admit(call *Call) (err error) {
	if call.Tool == "" {
		return i18n.Msg("fault.no_tool")
	}
	call.Trust, call.Asker = g.TrustOf(*call), cmp.Or(call.Asker, OASISAsks)
	if err := checkTrust(call.Trust); err != nil {
		return err
	}
	if !isPlain(call.Params, 0) {
		if call.Params, err = asJSON[map[string]any](call.Params); err != nil {
			return err
		}
	}
	if call.Dir, err = filepath.Abs(cmp.Or(call.Dir, call.Workspace)); err != nil {
		return err
	}
	call.Workspace, err = filepath.Abs(cmp.Or(call.Workspace, call.Dir))
	return err
}

func checkTrust(trust Trust) error {
	if !slices.Contains(verdict.Trusts, verdict.Trust(trust)) {
		return i18n.Msg("ruleset.unknown_value", "value", trust, "known", verdict.Trusts)
	}
	return nil
}

// TrustOf returns a sender's trust once the config has had its say.
func (g *Gate) TrustOf(call Call) Trust {
	return cmp.Or(Trust(g.config.Senders[call.Sender]), call.Trust, Operator)
}

// plainContent is admit for a result. What JSON cannot hold is taken as it would print.
func plainContent(content any) any {
	if isPlain(content, 0) {
		return content
	}
	plain, err := asJSON[any](content)
	if err != nil {
		return fmt.Sprint(content)
	}
	return plain
}

// isPlain reports whether a value has only JSON's types. One that is very deep may be a cycle, and does not count.
func isPlain(value any, depth int) bool {
	switch v := value.(type) {
	case nil, string, bool, float64:
		return true
	case []any:
		return depth < 1000 && !slices.ContainsFunc(v, func(item any) bool { return !isPlain(item, depth+1) })
	case map[string]any:
		for _, item := range v {
			if depth >= 1000 || !isPlain(item, depth+1) {
				return false
			}
		}
		return true
	}
	return false
}

// asJSON converts a Go value by way of JSON, with bytes as text.
func asJSON[T any](value any) (converted T, err error) {
	bytesAsText := json.MarshalToFunc(func(out *jsontext.Encoder, data []byte) error {
		return out.WriteToken(jsontext.String(string(data)))
	})
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.WithMarshalers(bytesAsText))
	if err == nil {
		err = json.Unmarshal(data, &converted)
	}
	return converted, err
}
