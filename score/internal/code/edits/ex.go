package edits

import (
	"strings"
	"unicode"

	"github.com/oasis-rules/oasis/rules"
)

// Ex reads the commands of ed, ex and vi by their table. In it the role "text"
// starts lines of text up to a ".", "line" takes another command, and "code" is an expression.
func Ex(script string, commands map[string]rules.Action, found Found) {
	inText := false
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if inText {
			inText = line != "."
			continue
		}
		for line != "" {
			line, inText = exCommand(line, commands, found)
		}
	}
}

// exCommand reads the first command of a line, and returns the rest.
func exCommand(line string, commands map[string]rules.Action, found Found) (rest string, startsText bool) {
	line = strings.TrimLeft(line, " \t:%.,;$+-0123456789")
	if pattern, ok := strings.CutPrefix(line, "/"); ok {
		_, rest = delimited(pattern, '/', true)
		return rest, false
	}
	if command, ok := strings.CutPrefix(line, "!"); ok {
		found(rules.RoleScript, command)
		return "", false
	}
	rest = strings.TrimLeftFunc(line, unicode.IsLetter)
	name := line[:len(line)-len(rest)]
	role := commands[name].Role
	if name != "r" && name != "read" { // only there does it start a shell command
		rest = strings.TrimPrefix(rest, "!")
	}
	rest = strings.TrimLeft(rest, " \t")
	if command, ok := strings.CutPrefix(rest, "!"); ok && role != "" {
		role, rest = rules.RoleScript, command
	}
	if file, ok := strings.CutPrefix(rest, ">>"); ok && role == rules.RoleWrite {
		role, rest = rules.RoleAppend, file
	}
	switch role {
	case rules.RoleLine:
		return strings.Trim(rest, `"'`), false
	case rules.RoleText:
		return "", rest == ""
	case rules.RoleScript, rules.RoleCode:
		found(role, rest)
		return "", false
	}
	argument, rest := delimited(rest, '|', false)
	if argument = strings.TrimSpace(argument); role != "" && argument != "" {
		found(role, argument)
	}
	return rest, false
}
