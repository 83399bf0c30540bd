package gate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/ledger"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/internal/signer"
	"github.com/oasis-rules/oasis/internal/store"
	"github.com/oasis-rules/oasis/internal/tools"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
)

// Append adds a record of the caller's own to the ledger and returns its id.
// data must encode as a JSON object of at most about 3,500 bytes, and is kept as it is.
func (g *Gate) Append(data any) (string, error) {
	payload, err := ledger.Encode(data)
	if err != nil {
		return "", err
	}
	return g.record(&ledger.Event{Kind: ledger.KindCustom, Data: payload})
}

func (g *Gate) record(e *ledger.Event) (string, error) {
	key, err := signer.Open(g.home, g.config.Signer, true)
	if err != nil {
		return "", err
	}
	record, err := g.ledger.Append(key, e)
	if err != nil {
		return "", err
	}
	return record.ID, nil
}

// event returns the fields that say who made a call.
func (call *Call) event(kind ledger.Kind) *ledger.Event {
	short := func(text string) string { return render.Shorten(text, 120) }
	return &ledger.Event{
		Kind: kind, Host: short(call.Host), Agent: short(call.Agent), Conversation: short(call.Conversation),
		Sender: short(call.Sender), Trust: call.Trust, Tool: short(call.Tool),
	}
}

// recordFault does what it can: the call is refused either way.
func (g *Gate) recordFault(call Call, fault error) {
	e := call.event(ledger.KindDecision)
	e.Decision, e.Reason, e.What = Block, policy.Fault, render.Shorten(g.masked(fault.Error(), ""), 300)
	_, _ = g.record(e)
}

func (g *Gate) recordDecision(j *judgement, d *Decision) (string, error) {
	if err := g.recordEdits(); err != nil {
		return "", err
	}
	e := j.event(ledger.KindDecision)
	e.Tool = render.Shorten(j.result.Tool, 120)
	e.Asker, e.Marks, e.Dir, e.OwnChats, e.Approval = j.Asker, maps.Clone(j.facts.Marks), j.Dir, j.OwnChats, j.facts.Approval
	e.Score, e.Decision, e.Reason, e.Profile, e.Ruleset = &d.Score, d.Verdict, d.Reason, g.Profile(j.Agent), g.Rules().Hash()
	if j.Workspace != j.Dir {
		e.Workspace = j.Workspace
	}
	if j.facts.Plan != (policy.PlanFit{}) {
		e.Fit = &j.facts.Plan
	}
	for _, f := range d.Findings[:min(len(d.Findings), 8)] {
		if rule := g.Rules().Rule(f.Rule); rule != nil && quotesContent(rule) {
			f.Match = ""
		}
		e.Findings = append(e.Findings, ledger.Finding{Rule: f.Rule, Score: f.Score, Match: render.Shorten(f.Match, 100)})
	}
	whole := g.describe(e, j.result.Params)
	if j.result.UsedDisk {
		e.Partial = append(e.Partial, ledger.PartialDisk)
	}
	if !whole {
		e.Partial = append(e.Partial, ledger.PartialContent)
	}
	shrink(e)
	return g.record(e)
}

// quotesContent reports whether a rule's match may be a piece of a file, a
// heredoc or a message, none of which is kept.
func quotesContent(rule *rules.Rule) bool {
	verbs := rule.Match.Verb
	return rule.Match.Pattern != "" || rule.From != nil && rule.From.Pattern != "" ||
		rule.From == nil && (len(verbs) == 0 || slices.ContainsFunc(verbs, func(v effect.Verb) bool { return v == effect.Opaque || v == effect.Eval || v == effect.Text }))
}

// describe sets an event's target and parameters, and reports whether they are complete.
func (g *Gate) describe(e *ledger.Event, params map[string]any) (whole bool) {
	tool := g.Rules().Tool(e.Tool)
	e.Params, whole = tools.Redact(tool, params, func(text string) string { return g.masked(text, "") })
	e.Target = render.Shorten(tools.Describe(tool, e.Params), 300)
	return whole
}

// shrink gives up detail, the least useful first, until the event fits a record.
func shrink(e *ledger.Event) {
	for room := 2400; !e.Fits() && room > 0; room = room * 2 / 3 {
		if !slices.Contains(e.Partial, ledger.PartialContent) {
			e.Partial = append(e.Partial, ledger.PartialContent)
		}
		for name, value := range e.Params {
			if text, ok := value.(string); ok {
				e.Params[name] = render.Shorten(text, room)
			} else if room < 400 {
				delete(e.Params, name)
			}
		}
		if room > 200 {
			continue
		}
		e.Params, e.OwnChats = nil, nil
		for _, text := range []*string{&e.Target, &e.Dir, &e.Workspace, &e.Host, &e.Agent, &e.Conversation, &e.Sender, &e.Tool, &e.Profile} {
			*text = render.Shorten(*text, room)
		}
		for mark, source := range e.Marks {
			e.Marks[mark] = render.Shorten(source, room)
		}
		for i := range e.Findings {
			e.Findings[i].Match = ""
		}
	}
}

// recordEdits notes that the rule files or the config differ from when they
// were last used, whoever changed them.
func (g *Gate) recordEdits() error {
	name, now := filepath.Join(g.home, "policy.seen"), g.fingerprint()
	seen, _ := os.ReadFile(name) // without it there is nothing to compare with
	if string(seen) == now {
		return nil
	}
	if seen != nil {
		if _, err := g.record(&ledger.Event{Kind: ledger.KindPolicy, What: "loaded", Target: now, Ruleset: g.Rules().Hash()}); err != nil {
			return err
		}
	}
	return store.WriteFile(name, []byte(now), 0o600)
}
