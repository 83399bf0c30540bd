package openclaw

import "github.com/oasis-rules/oasis/gate"

// outcome returns a tool's result without the host's own framing.
func (m *Message) outcome(result any) gate.Outcome {
	return gate.Outcome{
		Content:   mapStrings([]any{result, m.Event.Error}, withoutBanner),
		Failed:    m.Event.IsError || m.Event.Error != "",
		Unscanned: m.Event.Unscanned,
	}
}

// screenResult reads a result that the model has not seen yet, and masks it if the gate does.
func screenResult(g *gate.Gate, m *Message) (Answer, error) {
	result, _ := m.Event.Result.(object)
	call, outcome := m.call(), m.outcome(result["content"]) // the model does not read its details
	_, masked, err := g.Screen(call, outcome)
	if err == nil && call.Tool == codeMode {
		// The host cuts the results of the calls inside, so their wording is read here too.
		err = g.Scan(m.outsider(codeMode), outcome.Content)
	}
	if err != nil || !masked {
		return Answer{}, err
	}
	// The model is still to read the banner, so the masks go into the result as it came.
	return Answer{Result: mapStrings(result, func(text string) string { return g.Conceal(call, text) })}, nil
}

// mapStrings returns a copy of a JSON value with each string changed.
func mapStrings(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = mapStrings(item, change)
		}
		return items
	case object:
		members := make(object, len(v))
		for name, item := range v {
			members[name] = mapStrings(item, change)
		}
		return members
	}
	return value
}
