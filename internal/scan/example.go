package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/wire"
)

// Finds reports whether a rule has a finding in one of its examples: the text of
// a SKILL.md, "@FILE TEXT" with \0 for a zero byte, or "@FILE -> TARGET" for a link that leads out.
func (s *Scanner) Finds(id, example string) (bool, error) {
	name, text := skillFile, example
	if rest, named := strings.CutPrefix(example, "@"); named {
		name, text, _ = strings.Cut(rest, " ")
	}
	e := s.newExamination(Report{Path: name})
	e.manual = skillFile // a script is of a skill that names no host
	switch target, isLink := strings.CutPrefix(text, "-> "); {
	case isLink:
		e.linkOut(name, target)
	case path.Base(name) == ".mcp.json":
		c := config{}
		e.fail(wire.Decode([]byte(text), &c.root))
		for _, entry := range c.servers([]string{"mcpServers.*"}) {
			e.readServer(entry)
		}
	default:
		data := strings.ReplaceAll(text, `\0`, "\x00")
		e.readFile(name, []byte(data), true)
	}
	report := e.conclude()
	return slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Rule == id }), report.Err
}
