package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/rules"
)

// profileRefusal returns why the profile refuses the call, and what about it.
func (f *Facts) profileRefusal() (Reason, string) {
	call, p := f.Call, &f.Profile
	names := func(glob string) bool {
		glob = strings.ToLower(glob)
		return rules.MatchWildcard(glob, strings.ToLower(call.Tool)) || rules.MatchWildcard(glob, call.Canonical)
	}
	switch {
	case f.Tool == ToolDenied:
		return ToolRefused, call.Tool
	case f.Tool == ToolAllowed:
	case !permits(p.Tools, names):
		return ToolRefused, call.Tool
	case p.NoShell && call.Class != rules.ClassRead && (call.Tags.Has(effect.Shell) || effect.Any(call.Effects, (*effect.Effect).Executes)):
		return ShellDenied, call.Tool
	}
	networked := false
	for i := range call.Effects {
		e := &call.Effects[i]
		if reason := f.effectRefusal(e); reason != "" {
			return reason, cmp.Or(e.Target, call.Tool)
		}
		networked = networked || e.Verb.OnNetwork()
	}
	switch {
	case p.NoCredentials && f.SweptSecret != "":
		return CredentialsDenied, f.SweptSecret
	case call.Tags.Has(effect.Web) && !networked && !permits(p.Domains, func(domain string) bool { return domain == "*" }):
		return DomainDenied, call.Tool
	case p.GuardSinks && f.Marks.Has(MarkOutside) && (sends(call) || call.Hint != "" && !call.Hint.Reads()):
		return UntrustedToSink, call.Tool
	}
	return "", ""
}

func (f *Facts) effectRefusal(e *effect.Effect) Reason {
	p := &f.Profile
	switch {
	case p.NoCredentials && (e.TakesSecret() || e.Verb.OnPath() && e.Tags.Has(effect.Secret)):
		return CredentialsDenied
	case e.Verb.OnPath() && !e.Tags.Has(effect.Harmless) && !f.permitsPath(e):
		return PathDenied
	case e.Verb.OnNetwork() && !e.Tags.Has(effect.Reply) && !permits(p.Domains, func(domain string) bool { return rules.MatchDomain(domain, e.Target) }):
		return DomainDenied
	case len(p.Domains.Deny) > 0 && e.Verb.OnNetwork() && e.Tags.Has(effect.Unresolved):
		return DomainDenied
	case p.GuardSinks && f.Marks.Has(MarkOutside) && (e.Changes() || e.Verb == effect.Send && !e.Tags.Has(effect.Reply)):
		return UntrustedToSink
	}
	return ""
}

func (f *Facts) permitsPath(e *effect.Effect) bool {
	paths := f.Profile.Paths
	// A search from the top of a tree would pass through the denied parts.
	if len(paths.Deny) > 0 && e.Tags.Has(effect.Recursive) && e.Tags.HasAny(effect.SystemRoot, effect.HomeRoot) {
		return false
	}
	return permits(paths, func(glob string) bool { return f.Call.MatchPath(glob, e.Target) })
}

func permits(access rules.Access, matches func(entry string) bool) bool {
	return !slices.ContainsFunc(access.Deny, matches) && (len(access.Allow) == 0 || slices.ContainsFunc(access.Allow, matches))
}

// senderRefusal reports whether the call is beyond a sender who is not the owner, and where.
func (f *Facts) senderRefusal() (string, bool) {
	call := f.Call
	if f.Trust == Operator {
		return "", false
	}
	if !call.Known || f.SweptSecret != "" || call.Tags.HasAny(effect.Shell, effect.Web, effect.OwnerOnly, effect.Delegates, effect.Publishes) {
		return call.Tool, true
	}
	for i := range call.Effects {
		if e := &call.Effects[i]; !f.guestMay(e) {
			return cmp.Or(e.Target, call.Tool), true
		}
	}
	understood := call.Class == rules.ClassRead || call.Tags.Has(effect.Reply) || effect.Any(call.Effects, (*effect.Effect).Changes)
	return call.Tool, !understood
}

func (f *Facts) guestMay(e *effect.Effect) bool {
	open := e.Tags.Has(effect.Workspace) && !e.Tags.HasAny(effect.Secret, effect.Memory, effect.Private)
	switch e.Verb {
	case effect.Run, effect.Text:
		return true
	case effect.Read:
		// A search of the whole workspace would show the memory too.
		sweeps := e.Tags.Has(effect.WorkspaceRoot) && e.Tags.HasAny(effect.Recursive, effect.Wildcard) && !e.Tags.Has(effect.NamesOnly)
		return open && !sweeps
	case effect.Write:
		return f.Trust == Direct && open && !e.Tags.HasAny(effect.Exists, effect.Instructions, effect.HostConfig, effect.Persistence)
	case effect.Send:
		return e.Tags.Has(effect.Reply)
	}
	return false
}
