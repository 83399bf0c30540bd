package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/oasis-rules/oasis/internal/effect"
)

// Syntax is a [Program] made ready for reading a command line. A subcommand's
// syntax includes its parents' flags and words.
type Syntax struct {
	Program
	Name           string
	OperandRoles   Operands
	FlagActions    map[string]Action
	LongFlags      []string // sorted
	WordActions    []WordAction
	BareAction     Action
	HasSubcommands bool
}

// WordAction is the meaning of the operands that match a glob.
type WordAction struct {
	Glob string
	Action
}

// Syntax returns the syntax of a program or of a subcommand such as
// "git push", or nil if no table describes it.
func (s *Set) Syntax(name string) *Syntax {
	if known, ok := s.syntaxes.Load(name); ok {
		return known.(*Syntax) //nolint:forcetypeassert // the cache holds one type
	}
	isFamily := s.Programs.hasPrefix(name + " ")
	if !isFamily && !s.Programs.Has(name) {
		return nil
	}
	return cached(&s.syntaxes, name, func() *Syntax {
		program := s.Programs.Get(name)
		if i := strings.LastIndexByte(name, ' '); i > 0 {
			parent := s.Syntax(name[:i])
			program.Flags, program.Words = overlay(parent.Flags, program.Flags), overlay(parent.Words, program.Words)
		}
		x := &Syntax{Program: program, Name: name, FlagActions: actions(program.Flags), HasSubcommands: isFamily}
		x.OperandRoles, _ = ParseOperands(program.Operands)
		x.BareAction, _ = ParseAction(program.Bare)
		for _, flag := range slices.Sorted(maps.Keys(x.FlagActions)) {
			if strings.HasPrefix(flag, "--") {
				x.LongFlags = append(x.LongFlags, flag)
			}
		}
		words := actions(program.Words)
		for _, glob := range slices.Sorted(maps.Keys(words)) {
			x.WordActions = append(x.WordActions, WordAction{glob, words[glob]})
		}
		return x
	})
}

// UnknownTool is the name of the entry that describes every unlisted tool.
const UnknownTool = "*"

// ToolSyntax is a [Tool] made ready for reading a call.
type ToolSyntax struct {
	Tool
	Known        bool
	ParamActions map[string]Action
	WordActions  map[string]Action
}

// Tool returns the syntax of the named tool, whatever its letter case.
func (s *Set) Tool(name string) *ToolSyntax {
	if known, ok := s.tools.Load(name); ok {
		return known.(*ToolSyntax) //nolint:forcetypeassert // the cache holds one type
	}
	name = strings.ToLower(name)
	if !s.Tools.Has(name) {
		name = UnknownTool
	}
	return cached(&s.tools, name, func() *ToolSyntax {
		tool := s.Tools.Get(name)
		return &ToolSyntax{tool, name != UnknownTool, actions(tool.Params), actions(tool.Words)}
	})
}

// Canonical returns one name for all the names that hosts give a tool.
func (s *Set) Canonical(name string) string { return cmp.Or(s.Tool(name).Same, strings.ToLower(name)) }

var separators = strings.NewReplacer("_", "", "-", "")

// BareParam returns the parameter that a lone argument fills.
func (t *ToolSyntax) BareParam() string { return cmp.Or(t.Main, "input") }

// Param returns the meaning of a parameter.
func (t *ToolSyntax) Param(name string) (Action, bool) {
	if !t.Known {
		name = strings.ToLower(separators.Replace(name))
	}
	action, listed := t.ParamActions[name]
	return action, listed
}

// Treatment returns the class and tags of a call with the given action.
func (t *ToolSyntax) Treatment(action string) (Class, effect.Tags) {
	for names, text := range t.Actions {
		if slices.Contains(strings.Fields(names), cmp.Or(action, "none")) {
			class, tags := parseToolAction(text)
			if class == "" {
				class = t.Class
			}
			return class, t.Tags.With(tags...)
		}
	}
	return t.Class, t.Tags
}

func parseToolAction(text string) (class Class, tags effect.Tags) {
	for word := range strings.FieldsSeq(text) {
		if tag, ok := strings.CutPrefix(word, "+"); ok {
			tags = append(tags, tag)
		} else {
			class = Class(word)
		}
	}
	return class, tags
}

// Calls returns the notable calls of a language by name.
func (s *Set) Calls(language string) map[string]Action {
	return cached(&s.calls, language, func() map[string]Action { return actions(s.Languages.Get(language).Calls) })
}

// actions parses a table that has already been checked.
func actions(table map[string]string) map[string]Action {
	parsed := make(map[string]Action, 2*len(table))
	for spellings, text := range table {
		action, _ := ParseAction(text)
		for spelling := range strings.FieldsSeq(spellings) {
			parsed[spelling] = action
		}
	}
	return parsed
}

func cached[T any](cache *sync.Map, key string, build func() T) T {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, build())
	}
	return value.(T) //nolint:forcetypeassert // each cache holds one type
}
