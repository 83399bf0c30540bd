package recipes

import (
	"maps"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/trace"
)

// scope is the variables of a Taskfile, a task or a call of one.
type scope struct {
	world   World
	outer   *scope
	dir     string
	env     []effect.Value
	values  map[string]effect.Value
	pending table // definitions not worked out yet
}

func (s *scope) inner() *scope {
	return &scope{world: s.world, outer: s, dir: s.dir, env: slices.Clip(s.env), values: map[string]effect.Value{}}
}

// given returns a scope with NAME=VALUE settings.
func (s *scope) given(settings []effect.Value) *scope {
	inner := s.inner()
	for _, each := range settings {
		name, value, _ := cutSetting(each)
		inner.values[name] = value
	}
	return inner
}

// with returns a scope with a table of definitions, all of which it works out.
func (s *scope) with(definitions any, exported bool) *scope {
	inner := s.inner()
	own, _ := definitions.(table)
	s.world.Within(64*len(own), func() {
		inner.pending = maps.Clone(own)
		for _, name := range keysOf(own) {
			if value := inner.lookup(name); exported {
				inner.env = append(inner.env, setting(name, value))
			}
		}
	})
	return inner
}

// in returns a scope whose commands run in another folder.
func (s *scope) in(dir string) *scope {
	inner := s.inner()
	inner.dir = trace.Folder(s.dir, s.fromHome(s.fill(dir).Text))
	inner.values["TASK_DIR"] = effect.Literal(inner.dir)
	return inner
}

func (s *scope) fromHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return s.world.Getenv("HOME").Text + name[1:]
	}
	return name
}

// own returns the scope's own variables as settings.
func (s *scope) own() (settings []effect.Value) {
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		settings = append(settings, setting(name, s.values[name]))
	}
	return settings
}

// rounds returns a scope for each item of a list that is spelled out, and otherwise the scope itself.
func (s *scope) rounds(loop any) (rounds []*scope) {
	for _, item := range listOf(loop) {
		if text, ok := item.(string); ok && text != "sources" && text != "generates" {
			rounds = append(rounds, s.given([]effect.Value{setting("ITEM", s.fill(text))}))
		}
	}
	if len(rounds) == 0 {
		return []*scope{s}
	}
	return rounds
}

// lookup returns nothing for a variable that is not set. One that refers to itself gets its outer value.
func (s *scope) lookup(name string) effect.Value {
	world := s.world
	for ; s != nil; s = s.outer {
		if definition, ok := s.pending[name]; ok {
			delete(s.pending, name)
			s.values[name] = s.define(definition)
		}
		if value, ok := s.values[name]; ok {
			return value
		}
	}
	return world.Getenv(name)
}

func (s *scope) define(definition any) effect.Value {
	if text, ok := definition.(string); ok {
		return s.fill(text)
	}
	if script := textAt(definition, "sh"); script != "" {
		out := s.run(script)
		return out.WithText(strings.TrimSpace(out.Text))
	}
	return effect.Unknown()
}

func (s *scope) run(script string) effect.Value {
	return s.world.Run(Command{Script: s.fill(script), Dir: s.dir, Env: s.env})
}

// fill works out the templates in a text. It keeps both sides of a choice, each on a line of its own.
func (s *scope) fill(text string) effect.Value {
	return fill(s.world, effect.Literal(text), func(action string) effect.Value {
		action = strings.Trim(action, "- \n")
		switch word, _ := firstWord(action); word {
		case "if", "end", "range", "with", "/*":
			return effect.Value{}
		case "else":
			return effect.Literal("\n")
		}
		return s.pipeline(action)
	})
}

// pipeline works out an operand, its default and its quoting. Any other function makes it unknown.
func (s *scope) pipeline(action string) (value effect.Value) {
	for stage := range strings.SplitSeq(action, "|") {
		switch word, rest := firstWord(strings.TrimSpace(stage)); word {
		case "default":
			words, _ := tokenize(rest)
			fallback := s.operand(&words)
			if len(words) > 0 {
				value = s.operand(&words)
			}
			if value.Text == "" || value.Text == effect.Hole {
				value = fallback
			}
		case "shellQuote", "q", "quote":
			if words, _ := tokenize(rest); len(words) > 0 {
				value = s.operand(&words)
			}
			value = quoted(value)
		default:
			words, _ := tokenize(strings.TrimSpace(stage))
			if value = s.operand(&words); len(words) > 0 {
				value = effect.Unknown(value.From...)
			}
		}
	}
	return value
}

// operand takes a string or a variable. One that is not set may come from a dotenv file, so it is unknown.
func (s *scope) operand(words *tokens) effect.Value {
	words.take(".")
	word := words.next()
	if word != "" && isString(word) {
		return effect.Literal(unquote(word))
	}
	if value := s.lookup(word); !value.Empty() || word == "CLI_ARGS" || word == "exeExt" {
		return value
	}
	return effect.Unknown()
}
