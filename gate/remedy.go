package gate

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/address"
	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/record/ledger"
	"github.com/oasis-rules/oasis/internal/verdict"
	"github.com/oasis-rules/oasis/score"
)

// noteRemedies records what the owner could come to trust, so that a stopped call passes next time.
func (j *judgement) noteRemedies(e *ledger.Event) {
	if j.ruling.Verdict == verdict.Allow {
		return
	}
	unfit := func(name string) bool { return len(name) > maxRemedyName || !j.result.MayStore(name) }
	e.Strangers = slices.DeleteFunc(strangers(&j.result), unfit)
	if variable, host := strayKey(&j.result); variable != "" && !unfit(host) {
		e.StrayKeys = map[string]string{variable: host}
	}
}

// maxRemedyName leaves a record room for the call itself.
const maxRemedyName = 100

// strayKey returns the first secret variable that a call uses, if the call reaches exactly one host.
func strayKey(result *score.Result) (variable, host string) {
	var hosts []string
	for i := range result.Effects {
		switch e := &result.Effects[i]; {
		case e.Leaves():
			hosts = append(hosts, address.Hosts(e.Target)...)
		case variable == "" && e.Verb == effect.Getenv && e.Tags.Has(effect.Secret):
			variable = e.Target
		}
	}
	hosts = slices.Compact(hosts)
	if len(hosts) != 1 || strings.Contains(hosts[0], effect.Hole) || variable == "" {
		return "", ""
	}
	if !isVariableName(variable) {
		return "", ""
	}
	return variable, hosts[0]
}

// permitAsked approves the call of a recorded question by the record's id.
func (o Owner) permitAsked(id string, terms Terms) (*Approval, error) {
	files, err := o.g.ledger.Files()
	if err != nil {
		return nil, err
	}
	entry, err := ledger.Find(files, id)
	if err != nil || len(id) < len(entry.ShortID()) || !entry.Event().IsQuestion() {
		return nil, i18n.Msg("allow.unknown_id", "id", id)
	}
	e := entry.Event()
	if !e.IsWhole() {
		return nil, i18n.Msg("remedy.not_whole", "id", id)
	}
	call := Call{
		Tool: e.Tool, Params: e.Params, Dir: e.Dir, Workspace: e.Workspace, Annotations: e.Annotations,
		Agent: e.Agent, OwnChats: e.OwnChats,
	}
	return o.Approve(call, terms)
}
