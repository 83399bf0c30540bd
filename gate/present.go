package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/policy"
	"github.com/oasis-rules/oasis/internal/tools"
	"github.com/oasis-rules/oasis/render"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score"
)

// maxShown bounds the text that is masked for a prompt, far above what one shows.
const maxShown = 64 << 10

var refusals = map[Reason]string{
	policy.RuleBlocked:       "reason.rule_blocked",
	policy.CannotAsk:         "reason.cannot_ask",
	policy.ToolRefused:       "reason.tool_denied",
	policy.ShellDenied:       "reason.shell_denied",
	policy.CredentialsDenied: "reason.credentials_denied",
	policy.PathDenied:        "reason.path_denied",
	policy.DomainDenied:      "reason.domain_denied",
	policy.UntrustedToSink:   "reason.untrusted_to_critical_sink",
	policy.SenderUntrusted:   "reason.sender_untrusted",
	policy.PlanMissing:       "reason.plan_missing",
	policy.IntentDrift:       "reason.intent_drift",
	policy.PlanExpired:       "reason.plan_expired",
	policy.PlanInvalid:       "reason.plan_invalid",
}

var markTexts = map[string]string{
	policy.MarkOutside: "mark.outside", policy.MarkInjected: "mark.injected", policy.MarkSecret: "mark.secret",
}

// Fault returns the refusal for a call that could not be judged.
func Fault(lang i18n.Lang, err error) Decision {
	cause := lang.Error(err)
	d := Decision{Score: rules.Blocked, Level: rules.Blocked.Level(), Verdict: Block, Reason: policy.Fault, Error: cause}
	d.Refusal = lang.T("fault.refusal", "cause", cause)
	d.View = render.Prompt{Lang: lang, Decision: Block, Score: rules.Blocked, Notes: []string{d.Refusal}}
	d.Prompt = d.Refusal
	return d
}

// present words a judgement for the owner and for the model.
func (g *Gate) present(j *judgement) Decision {
	d := Decision{
		Class: j.result.Class, Score: j.Score, Level: j.Score.Level(), Verdict: j.Decision, Reason: j.Reason, Findings: g.findings(j),
	}
	d.View = render.Prompt{
		Lang: g.lang, Decision: j.Decision, Tool: j.result.Tool, Command: j.result.Tags.Has(effect.Shell), Score: j.Score, Findings: d.Findings,
	}
	if j.proposed == nil && j.result.Tool != "" {
		d.View.Subject = g.masked(tools.Describe(g.Rules().Tool(j.result.Tool), j.result.Params), "")
	}
	if j.Decision == Block {
		why := g.lang.T(refusals[j.Reason], "profile", g.Profile(j.Agent), "trust", j.Trust, "detail", render.Excerpt(g.masked(j.Detail, ""), 400, nil))
		d.View.Notes = []string{why}
		d.Refusal = g.refusal(j, why, d.Findings)
	}
	if j.Decision != Allow && len(j.Marks) > 0 {
		d.View.Notes = append(d.View.Notes, g.howToClear(j.Host))
	}
	if j.Reason == policy.PlanProposed {
		d.View.Notes = g.planLines(j)
	}
	d.Prompt = d.View.Text(render.Style{})
	return d
}

func (g *Gate) howToClear(host string) string {
	switch host {
	case "openclaw":
		return g.lang.T("mark.clear_chat")
	case "mcp":
		return g.lang.T("mark.clear_restart")
	}
	return g.lang.T("mark.clear_new")
}

func (g *Gate) findings(j *judgement) []Finding {
	findings := make([]Finding, 0, len(j.result.Findings)+len(j.Marks))
	for _, mark := range j.Marks {
		findings = append(findings, Finding{Rule: "mark." + mark, Score: policy.MarkScores[mark], Text: g.lang.T(markTexts[mark]), Match: j.facts.Marks[mark]})
	}
	for _, f := range j.result.Findings {
		match := g.masked(f.Match, "")
		if f.Rule.Kind == rules.KindSecret && match == f.Match {
			match = score.Hidden // known as a secret only by what stood around it
		}
		findings = append(findings, Finding{
			Rule: f.Rule.ID, Score: f.Rule.Score, Text: f.Rule.Text.In(g.lang), Advice: f.Rule.Advice.In(g.lang),
			Match: render.Shorten(match, 200), Span: g.masked(f.Span, f.Match),
		})
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Score, a.Score) })
	return findings
}

// masked hides the secrets in text. Of a very long one it keeps the start, the
// end and the part around near.
func (g *Gate) masked(text, near string) string {
	if part := maxShown / 4; len(text) > maxShown {
		at := min(max(strings.Index(text, near)-part/2, part), len(text)-2*part)
		text = strings.ToValidUTF8(text[:part]+" … "+text[at:at+part]+" … "+text[len(text)-part:], "")
	}
	return g.scorer.Mask(text)
}

// refusal is what the model reads. It quotes nothing that scored, which would
// only bring injected wording back into the conversation.
func (g *Gate) refusal(j *judgement, why string, findings []Finding) string {
	parts := []string{g.lang.T("refusal.head", "reason", j.Reason), why}
	for i := range findings[:min(len(findings), 3)] {
		if f := &findings[i]; f.Score >= rules.Risky || strings.HasPrefix(f.Rule, "mark.") {
			parts = append(parts, strings.TrimSpace(f.Text+". "+f.Advice))
		}
	}
	if len(j.Marks) > 0 {
		parts = append(parts, g.howToClear(j.Host))
	}
	switch j.Reason {
	case policy.PlanMissing, policy.IntentDrift, policy.PlanExpired, policy.PlanInvalid:
		if j.Asker != NobodyAsks {
			return strings.Join(append(slices.Compact(parts), g.lang.T("refusal.declare_plan")), " ")
		}
	default:
	}
	return strings.Join(append(slices.Compact(parts), g.lang.T("refusal.no_workaround")), " ")
}
