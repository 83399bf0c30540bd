package gate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/conversation"
	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// Outcome is how a call ended.
type Outcome struct {
	// Content is the result: a string, or anything decoded from JSON.
	Content any
	Failed  bool
	// Unscanned says that the content was too large to hand over. It counts as injected.
	Unscanned bool
	// Record, if set, is the id of the call's decision, and has the outcome recorded.
	Record string
}

// Observe scans what a call returned and sets the conversation's marks.
func (g *Gate) Observe(call Call, outcome Outcome) error {
	if err := g.complete(&call); err != nil {
		return err
	}
	result, err := g.scorer.Call(call.scored())
	if err != nil || result.Tags.Has(effect.Container) {
		return err
	}
	// Only a host or a path names the source: other arguments may be private.
	source, marks := result.Tool, policy.Marks{}
	outside := !result.Known || result.Tags.Has(effect.Web)
	for i := range result.Effects {
		e := &result.Effects[i]
		if e.Verb == effect.Fetch || e.Verb == effect.Read && source == result.Tool {
			source = result.Tool + " " + e.Target
		}
		if e.TakesSecret() && (!outcome.Failed || result.Tags.Has(effect.Shell)) { // a command may fail after printing it
			marks[policy.MarkSecret] = cmp.Or(marks[policy.MarkSecret], secretName(e))
		}
		outside = outside || e.Verb == effect.Fetch && e.Leaves()
	}
	if outside {
		marks[policy.MarkOutside] = source
	}
	injected, secret := g.scan(outcome.Content)
	if injected || outcome.Unscanned {
		marks[policy.MarkInjected] = source
	}
	if secret && !outside && !marks.Has(policy.MarkSecret) {
		marks[policy.MarkSecret] = source
	}
	if err := g.mark(&call, marks); err != nil || outcome.Record == "" && result.Score < rules.Risky {
		return err
	}
	// For a risky call this is also the only trace of an answer given in a host's own prompt.
	e := call.event(ledger.KindOutcome)
	e.About, e.What = outcome.Record, "ran"
	if outcome.Failed {
		e.What = "failed"
	}
	g.describe(e, result.Params)
	e.Params = nil
	shrink(e)
	_, err = g.record(e)
	return err
}

func secretName(e *effect.Effect) string {
	if e.Verb == effect.Run {
		return e.Program
	}
	return e.Target
}

// Receive scans content that enters a conversation other than as a tool's
// result, and sets its marks. What the owner says is not scanned.
func (g *Gate) Receive(from Call, content any) error {
	if g.TrustOf(from) == Operator {
		return nil
	}
	return errors.Join(g.mark(&from, policy.Marks{policy.MarkOutside: from.Sender}), g.Scan(from, content))
}

// Scan sets only the injected mark, for content that is not from outside in
// itself, such as a tool's description. from.Sender names its source.
func (g *Gate) Scan(from Call, content any) error {
	if injected, _ := g.scan(content); injected {
		return g.mark(&from, policy.Marks{policy.MarkInjected: from.Sender})
	}
	return nil
}

// TrustOf returns a sender's trust once the config has had its say.
func (g *Gate) TrustOf(call Call) Trust {
	return cmp.Or(g.config.Senders[call.Sender], call.Trust, Operator)
}

// Delegate notes the trust that the conversation's subagents inherit.
// [Gate.Decide] does this itself for a call that starts one.
func (g *Gate) Delegate(call Call) error {
	return g.conversations.Update(call.Host, call.Conversation, func(s *conversation.State) {
		// Subagents of two senders cannot be told apart, so the lower trust holds.
		if trust := g.TrustOf(call); slices.Index(policy.Trusts, trust) > slices.Index(policy.Trusts, s.Delegator) {
			s.Delegator = trust
		}
	})
}

// Reset clears a conversation's marks and plan.
func (g *Gate) Reset(call Call) error {
	old, damaged := g.conversations.Get(call.Host, call.Conversation)
	if err := g.conversations.Reset(call.Host, call.Conversation); err != nil || len(old.Marks) == 0 && damaged == nil {
		return err
	}
	e := call.event(ledger.KindPolicy)
	e.What, e.Marks = "marks_cleared", old.Marks
	_, err := g.record(e)
	return err
}

// mark keeps the first source of each mark.
func (g *Gate) mark(call *Call, marks policy.Marks) error {
	if call.Conversation == "" || len(marks) == 0 {
		return nil
	}
	state, err := g.conversations.Get(call.Host, call.Conversation)
	if maps.DeleteFunc(marks, func(mark, _ string) bool { return state.Marks.Has(mark) }); err != nil || len(marks) == 0 {
		return err
	}
	for mark, source := range marks {
		marks[mark] = render.Shorten(g.masked(source, ""), 100)
	}
	return g.conversations.Update(call.Host, call.Conversation, func(s *conversation.State) {
		maps.Copy(marks, s.Marks)
		s.Marks = marks
	})
}

// maxScan is how long a result may be scanned, well within a hook's deadline.
const maxScan = 5 * time.Second

// scan reports whether content holds injection wording, and a literal secret.
// What cannot be scanned, or not in time, counts as injected.
func (g *Gate) scan(content any) (injected, secret bool) {
	var all strings.Builder
	collect(&all, content, 0)
	const size, overlap = 256 << 10, 2 << 10
	for text, start := all.String(), time.Now(); text != ""; text = text[min(len(text), size):] {
		part := text[:min(len(text), size+overlap)]
		secret = secret || g.scorer.HoldsToken(part) && g.scorer.HoldsToken(g.withoutOwnLines(part))
		if result, err := g.scoreText(part); err != nil || hasInjection(&result) || time.Since(start) > maxScan {
			return true, secret
		}
	}
	return false, secret
}

// collect writes out every string in a value. JSON inside a string is decoded,
// because its escapes would hide wording that a model still reads.
func collect(all *strings.Builder, value any, decodings int) {
	switch v := value.(type) {
	case string:
		var inner any
		if decodings < 3 && v != "" && (v[0] == '{' || v[0] == '[') && json.Unmarshal([]byte(v), &inner) == nil {
			collect(all, inner, decodings+1)
			return
		}
		all.WriteString(v)
		all.WriteByte('\n')
	case []any:
		for _, item := range v {
			collect(all, item, decodings)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if strings.Contains(name, " ") {
				collect(all, name, decodings)
			}
			collect(all, v[name], decodings)
		}
	}
}

func hasInjection(result *score.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f score.Finding) bool { return f.Rule.Kind == rules.KindInjection })
}

func (g *Gate) scoreText(text string) (score.Result, error) {
	result, err := g.scorer.Text(text)
	if err != nil || !hasInjection(&result) {
		return result, err
	}
	return g.scorer.Text(g.withoutOwnLines(text))
}

// withoutOwnLines drops the unmodified lines of OASIS.md that quote injection wording or a token as examples.
func (g *Gate) withoutOwnLines(text string) string {
	if strings.Contains(text, "`") {
		for _, line := range g.ownLines() {
			text = strings.ReplaceAll(text, line, "")
		}
	}
	return text
}

func (g *Gate) findOwnLines() (lines []string) {
	for _, lang := range i18n.Langs {
		o := render.Options{Lang: lang}
		for line := range strings.SplitSeq(render.Document(g.Rules(), o)+render.Short(g.Rules(), o), "\n") {
			if result, err := g.scorer.Text(line); err == nil && hasInjection(&result) || g.scorer.HoldsToken(line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
