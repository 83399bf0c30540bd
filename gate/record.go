package gate

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oasis-rules/oasis/gate/internal/policy"
	"github.com/oasis-rules/oasis/gate/internal/state"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/record/signer"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// maxRecordedFindings leaves a record room for the call itself.
const maxRecordedFindings = 8

// Append adds a record of the caller's own to the ledger and returns its id.
// data must encode as a JSON object of at most about 3,500 bytes, and is kept as it is.
func (g *Gate) Append(data any) (string, error) {
	payload, err := ledger.Encode(data)
	if err != nil {
		return "", err
	}
	return g.write(&ledger.Event{Kind: ledger.KindCustom, Data: payload})
}

// write signs an event into the ledger and returns its id.
func (g *Gate) write(e *ledger.Event) (string, error) {
	if g.options.Unrecorded {
		return "", nil
	}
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
		Sender: short(call.Sender), Trust: verdict.Trust(call.Trust), Tool: short(call.Tool),
	}
}

// record signs the decision into the ledger.
func (g *Gate) record(j *judgement) (err error) {
	contained := policy.OnlyContains(&j.result) && j.ruling.Verdict == verdict.Allow // the calls inside it are recorded
	if contained || g.options.Unrecorded {
		return nil
	}
	if err = g.recordEdits(); err == nil {
		j.record, err = g.write(g.decisionEvent(j))
	}
	if err != nil && j.needsRecord() {
		return i18n.Msg("fault.ledger", "cause", err)
	}
	return nil
}

// needsRecord reports whether the call may go on only once it is recorded. A free read and a refusal need not wait.
func (j *judgement) needsRecord() bool {
	if j.ruling.Verdict == verdict.Allow {
		return j.result.Class != rules.ClassRead
	}
	return j.ruling.Verdict == verdict.Ask
}

// recordFault does what it can: the call is refused either way. If a decision
// has been recorded already, this record says that it did not stand.
func (g *Gate) recordFault(j *judgement, fault error) {
	e := j.event(ledger.KindDecision)
	e.Decision, e.Reason, e.About = verdict.Block, verdict.Fault, j.record
	e.What = render.Shorten(g.scorer.Mask(i18n.English.Error(fault)), 300)
	_, _ = g.write(e)
}

func (g *Gate) decisionEvent(j *judgement) *ledger.Event {
	stored := j.stored()
	e := j.event(ledger.KindDecision)
	e.Tool, e.Target, e.Params = render.Shorten(j.result.Tool, 120), stored.Subject, maps.Clone(stored.Params)
	e.Dir, e.OwnChats, e.Annotations = j.Dir, j.OwnChats, j.Annotations
	e.Asker, e.Marks, e.Approval = j.facts.Asker, maps.Clone(j.facts.Marks), j.remembered()
	e.Origins, e.KeyHosts, e.Acts = j.recordedOrigins(), j.recall.bindings, actKinds(&j.result)
	e.Score, e.Decision, e.Reason = &j.ruling.Score, j.ruling.Verdict, j.ruling.Reason
	e.Profile, e.Ruleset, e.Findings = g.Profile(j.Agent), g.Rules().Hash(), g.recordedFindings(j)
	if j.Workspace != j.Dir {
		e.Workspace = j.Workspace
	}
	if j.facts.Plan != (verdict.PlanFit{}) {
		e.Fit = &j.facts.Plan
	}
	if j.result.UsedDisk {
		e.Partial = append(e.Partial, ledger.PartialDisk)
	}
	if !stored.Whole {
		e.Partial = append(e.Partial, ledger.PartialContent)
	}
	j.noteRemedies(e)
	shrink(e)
	return e
}

func (g *Gate) recordedFindings(j *judgement) (findings []ledger.Finding) {
	for _, mark := range j.ruling.Marks {
		findings = append(findings, ledger.Finding{
			Rule: markPrefix + mark, Score: g.Rules().Marks.Get(mark).Score, Match: j.facts.Marks[mark],
		})
	}
	for i, f := range j.result.Findings {
		findings = append(findings, ledger.Finding{
			Rule: f.Rule.ID, Score: f.Rule.Score, Match: render.Shorten(j.stored().Matches[i], 100),
		})
	}
	slices.SortStableFunc(findings, func(a, b ledger.Finding) int { return cmp.Compare(b.Score, a.Score) })
	return findings[:min(len(findings), maxRecordedFindings)]
}

// recordedOrigins returns the origins that a replay will ask for: those of the
// call's destinations and URLs. A link in a message's text is content, and is not kept.
func (j *judgement) recordedOrigins() map[string]string {
	if len(j.recall.origins) == 0 {
		return nil
	}
	asked := destinations(&j.result, func(e *effect.Effect) bool { return hasDestination(e) && !e.Tags.Has(effect.Link) })
	for i := range j.result.Effects {
		if e := &j.result.Effects[i]; e.Tags.Has(effect.FromURL) {
			_, relative := address.Split(e.Target)
			asked = append(asked, address.LinkKey(e.Target), address.LinkKey(relative))
		}
	}
	origins := map[string]string{}
	for _, key := range asked {
		if origin := j.recall.origins[key]; origin != "" && j.result.MayStore(key) {
			origins[key] = string(origin)
		}
	}
	return origins
}

func actKinds(result *score.Result) (kinds []string) {
	for _, kind := range effect.ActKinds {
		if result.Any(func(e *effect.Effect) bool { return e.Verb == effect.Act && e.Tags.Has(kind) }) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// recordOutcome notes how a call ended. For a risky one that is also the only
// trace of an answer given in a host's own prompt.
func (g *Gate) recordOutcome(call *Call, ran *state.Running, outcome *Outcome) error {
	if outcome.Record == "" && !ran.Risky && !ran.Approved {
		return nil
	}
	e := call.event(ledger.KindOutcome)
	e.Tool, e.Target, e.About, e.What = ran.Tool, ran.Subject, cmp.Or(outcome.Record, ran.Record), "ran"
	if outcome.Failed {
		e.What = "failed"
	}
	shrink(e)
	_, err := g.write(e)
	return err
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
		e.Params, e.OwnChats, e.Origins, e.KeyHosts, e.Annotations = nil, nil, nil, nil, nil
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
		if _, err := g.write(&ledger.Event{Kind: ledger.KindPolicy, What: "loaded", Target: now, Ruleset: g.Rules().Hash()}); err != nil {
			return err
		}
	}
	return store.WriteFile(name, []byte(now), 0o600)
}
