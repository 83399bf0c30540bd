package policy

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// MarkScores is the score at which each mark makes a call ask.
var MarkScores = map[string]rules.Score{MarkInjected: 0.9, MarkSecret: 0.7}

// Decide applies the score, then profile, sender, plan and marks. None of them
// can undo a refusal by an earlier one.
func Decide(f *Facts) Verdict {
	v := Verdict{Decision: Block, Score: f.Call.Score}
	if v.Score >= rules.Blocked {
		v.Reason = RuleBlocked
		return v
	}
	if OnlyContains(f.Call) {
		return Verdict{Decision: Allow, Reason: NoRisk}
	}
	if v.Reason, v.Detail = f.profileRefusal(); v.Reason != "" {
		if v.Reason == UntrustedToSink {
			v.Marks = []string{MarkOutside}
		}
		return v
	}
	if detail, refused := f.senderRefusal(); refused {
		v.Reason, v.Detail = SenderUntrusted, detail
		return v
	}
	if f.Profile.NeedsPlan && NeedsStep(f.Call) && f.Plan.Refusal != "" {
		v.Reason = f.Plan.Refusal
		return v
	}
	v.Decision, v.Reason = f.byScore()
	for _, mark := range f.marksThatAsk() {
		v.Marks, v.Decision = append(v.Marks, mark), Ask
		if MarkScores[mark] > v.Score {
			v.Score, v.Reason = MarkScores[mark], map[string]Reason{MarkInjected: Injected, MarkSecret: SecretRead}[mark]
		}
	}
	if v.Decision == Ask {
		f.settle(&v)
	}
	return v
}

// byScore decides as if there were no marks and no remembered approvals.
func (f *Facts) byScore() (Decision, Reason) {
	call := f.Call
	switch {
	case f.Profile.NeedsPlan && f.Plan.Step > 0 && !f.Plan.Riskier:
		return Allow, InPlan
	case call.Score >= rules.Risky || f.Profile.NeedsPlan && f.Plan.Riskier:
		return Ask, RiskFound
	case isHousekeeping(call):
		return Allow, Housekeeping
	case !call.Known:
		return Allow, UnknownTool
	case call.Class != rules.ClassExecute || !f.Profile.AskAlways || f.Asker != OASISAsks || f.Tool == ToolAllowed:
		return Allow, NoRisk
	case call.Score > 0:
		return Ask, RiskFound
	}
	return Ask, ExecuteTool
}

func (f *Facts) marksThatAsk() (marks []string) {
	call := f.Call
	// A plain reply stays free: it is how the agent tells the owner.
	if f.Marks.Has(MarkInjected) && acts(call) && (!call.Tags.Has(effect.Housekeeping) || call.Score > 0) {
		marks = append(marks, MarkInjected)
	}
	if f.Marks.Has(MarkSecret) && usesNetwork(call) {
		marks = append(marks, MarkSecret)
	}
	return marks
}

// settle answers a question from a remembered approval, or refuses it where nobody can be asked.
func (f *Facts) settle(v *Verdict) {
	if f.Marks.Has(MarkOutside) && (f.Approval != nil || f.Asker == NobodyAsks) && sends(f.Call) {
		v.Marks = append(v.Marks, MarkOutside)
	}
	unforeseen := func(mark string) bool { return !slices.Contains(f.Approval.Despite, mark) }
	switch {
	case f.Approval != nil && f.Trust == Operator && !slices.ContainsFunc(v.Marks, unforeseen):
		v.Decision, v.Reason, v.Marks = Allow, Remembered, nil
	case f.Asker == NobodyAsks:
		v.Decision, v.Reason = Block, CannotAsk
	}
}

// OnlyContains reports whether a call just holds other calls, each of which is
// judged by itself. Code that names a file, host or program of its own does more.
func OnlyContains(call *score.Result) bool {
	return call.Tags.Has(effect.Container) && !effect.Any(call.Effects, func(e *effect.Effect) bool {
		return (e.Verb.OnPath() || e.Verb.OnNetwork()) && !strings.Contains(e.Target, effect.Hole) || e.Verb == effect.Run && e.Program != call.Tool
	})
}

// NeedsStep reports whether a call must be part of a plan: everything but
// housekeeping and reads inside the workspace.
func NeedsStep(call *score.Result) bool {
	if isHousekeeping(call) {
		return false
	}
	return call.Class != rules.ClassRead || call.Tags.Has(effect.Web) || effect.Any(call.Effects, func(e *effect.Effect) bool {
		return e.Verb.OnNetwork() || e.Verb.OnPath() && !e.Tags.Has(effect.Workspace)
	})
}

// isHousekeeping reports whether an unscored call is a reply, a poll or an added note.
func isHousekeeping(call *score.Result) bool {
	if call.Score > 0 || call.Tags.Has(effect.Housekeeping) {
		return call.Score == 0
	}
	return !call.Tags.Has(effect.Shell) && effect.Any(call.Effects, (*effect.Effect).Changes) && !effect.Any(call.Effects, func(e *effect.Effect) bool {
		return e.Changes() && (e.Verb != effect.Write || !e.Tags.Has(effect.Notes) || !e.Tags.Has(effect.Workspace))
	})
}

// acts reports whether a call is an execute call. An unlisted tool is one
// unless its name says that it only reads.
func acts(call *score.Result) bool {
	return call.Class == rules.ClassExecute || call.Class == rules.ClassOther && (!call.Hint.Reads() || effect.Any(call.Effects, func(e *effect.Effect) bool {
		return e.Changes() || e.Executes() || e.Verb.OnNetwork()
	}))
}

func usesNetwork(call *score.Result) bool {
	// A web tool that names no address, such as a search, reaches its own service.
	return effect.Any(call.Effects, func(e *effect.Effect) bool { return e.Leaves() || e.Verb == effect.Run && e.Tags.Has(effect.Online) }) || sends(call) ||
		call.Tags.Has(effect.Web) && !effect.Any(call.Effects, func(e *effect.Effect) bool { return e.Verb.OnNetwork() })
}

func sends(call *score.Result) bool {
	return call.Hint == rules.RoleUpload || effect.Any(call.Effects, func(e *effect.Effect) bool {
		return e.Leaves() && (e.Verb == effect.Send || len(e.From) > 0) || e.Verb == effect.Run && e.Tags.Has(effect.Publishes)
	})
}
