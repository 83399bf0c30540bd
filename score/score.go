// Package score reduces a tool call to effects and scores them against a
// ruleset. It runs nothing and sees files only through a read-only interface.
package score

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/tools"
	"github.com/oasis-rules/oasis/internal/trace"
	"github.com/oasis-rules/oasis/rules"
)

// Limits on what is analysed. A call beyond one is blocked.
const (
	MaxCommand = trace.MaxCommand
	MaxParams  = trace.MaxParams
)

// Call is one use of a tool.
type Call struct {
	Tool   string
	Params map[string]any // as decoded from JSON
	// Dir is the absolute folder that relative paths start from.
	Dir string
	// Workspace is the agent's own folder. It defaults to Dir.
	Workspace string
	// OwnChats names the message recipients that are the owner or the current chat.
	OwnChats []string
}

// Machine is where calls would run.
type Machine struct {
	Home  string
	State string // OASIS's own folder
	// Files is the file system from its root. With nil, no path exists.
	Files fs.FS
}

// Finding is one reason for a score.
type Finding struct {
	Rule *rules.Rule
	// Match is the path, host, name or wording that scored.
	Match string
	// Span is the statement or text that holds it.
	Span string
}

// Result is what a call would do and how risky that is.
type Result struct {
	Tool   string // the tool that was scored, once wrappers are removed
	Params map[string]any
	Class  rules.Class
	Tags   effect.Tags // of the tool and its action
	Known  bool        // the tool is in the ruleset's table
	// Canonical is the tool's name whatever the host.
	Canonical string
	// Hint is what an unlisted tool's name says that it does.
	Hint     rules.Role
	Score    rules.Score // of the highest finding
	Findings []Finding   // highest first
	Effects  []effect.Effect
	// UsedDisk is set if what is on disk shaped the effects.
	UsedDisk bool

	trace *trace.Trace
	mask  func(string) string
}

// MatchPath reports whether an effect's target matches a glob written as in a
// path list, which may start with ~ or $WORKSPACE.
func (r *Result) MatchPath(glob, target string) bool { return r.trace.MatchPath(glob, target) }

// SweptSecret returns a secret file in a folder that the call searches, or "".
// It is looked for only on request, because a search does not score for it.
func (r *Result) SweptSecret() string {
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Verb == effect.Read && e.Tags.Has(effect.Recursive) && !e.Tags.Has(effect.NamesOnly) {
			if name := r.trace.SecretUnder(e.Target); name != "" {
				r.UsedDisk = true
				return name
			}
		}
	}
	return ""
}

// Resolve returns the path that name leads to from dir, with ~ and links followed.
func (r *Result) Resolve(dir, name string) string { return r.trace.Resolve(dir, name) }

// Scorer scores calls. It is safe for concurrent use.
type Scorer struct {
	set     *rules.Set
	machine Machine
	matcher *matcher
}

// New returns a scorer for a ruleset.
func New(set *rules.Set, machine Machine) *Scorer {
	return &Scorer{set, machine, newMatcher(set)}
}

// Rules returns the scorer's ruleset.
func (s *Scorer) Rules() *rules.Set { return s.set }

// Call scores a tool call. After an error the caller must refuse the call.
func (s *Scorer) Call(call Call) (result Result, err error) {
	defer recovered(&err)
	t := s.trace(cmp.Or(call.Workspace, call.Dir), call.OwnChats)
	result.Tool, result.Params = tools.Unwrap(s.set, call.Tool, call.Params)
	result.Known = s.set.Tool(result.Tool).Known
	result.Canonical, result.Hint = s.set.Canonical(result.Tool), tools.NameRole(s.set, result.Tool)
	result.Class, result.Tags = tools.Trace(t, path.Clean(call.Dir), result.Tool, result.Params)
	err = s.finish(t, &result)
	return result, err
}

// Text scores a text that an agent is about to read.
func (s *Scorer) Text(text string) (result Result, err error) {
	defer recovered(&err)
	t := s.trace("/", nil)
	if len(text) > MaxParams {
		t.Refuse(trace.Site{}, "text > 16 MiB")
	} else {
		t.Add(trace.Site{Span: text}, effect.Text, text, nil)
	}
	result.Class = rules.ClassRead
	err = s.finish(t, &result)
	return result, err
}

func (s *Scorer) trace(workspace string, ownChats []string) *trace.Trace {
	return trace.New(s.set, trace.Env{
		Home: path.Clean(s.machine.Home), State: s.machine.State, Files: s.machine.Files,
		Workspace: path.Clean(workspace), OwnChats: ownChats,
	})
}

func (s *Scorer) finish(t *trace.Trace, result *Result) (err error) {
	result.Effects, result.UsedDisk, result.trace, result.mask = t.Effects, t.UsedDisk, t, s.Mask
	if result.Findings, err = s.matcher.findings(t); len(result.Findings) > 0 {
		result.Score = result.Findings[0].Rule.Score
	}
	return err
}

func recovered(err *error) {
	if fault := recover(); fault != nil {
		*err = i18n.Msg("fault.internal", "cause", fmt.Sprint(fault))
	}
}
