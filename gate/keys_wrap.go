package gate

import (
	"fmt"

	"github.com/oasis-rules/oasis/rules"
)

// screenResult reads what a wrapped tool returned. Only text can be rewritten; any other result is observed.
func screenResult[R any](g *Gate, call Call, d *Decision, result R, failure error) (none R, _ error) {
	message := ""
	if failure != nil {
		message = failure.Error()
	}
	outcome := Outcome{Content: []any{plainContent(result), message}, Record: d.Record, Failed: failure != nil}
	text, isText := asText(result)
	if !isText {
		if fault := g.Observe(call, outcome); fault != nil {
			return none, fault
		}
		return result, failure
	}
	outcome.Content = []any{text, message}
	content, changed, fault := g.screen(call, outcome, d.Score >= rules.Risky) // a risky call runs only if approved
	if fault != nil {
		return none, fault
	}
	if parts, ok := content.([]any); ok && changed {
		result = fromText[R](fmt.Sprint(parts[0]), result)
		if parts[1] != message {
			failure = &concealedError{fmt.Sprint(parts[1]), failure}
		}
	}
	return result, failure
}

func asText(content any) (text string, ok bool) {
	if data, isBytes := content.([]byte); isBytes {
		return string(data), true
	}
	text, ok = content.(string)
	return text, ok
}

// fromText returns text as a string or as bytes, whichever the original was.
func fromText[R any](text string, original any) R {
	var content any = text
	if _, isBytes := original.([]byte); isBytes {
		content = []byte(text)
	}
	result, _ := content.(R) // the original was an R
	return result
}

// concealedError is an error with the secrets in its text masked.
type concealedError struct {
	text  string
	cause error
}

func (e *concealedError) Error() string { return e.text }
func (e *concealedError) Unwrap() error { return e.cause }
