package loss

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxIgnoreFile = 256 << 10

// ignoreRule is a line of a .gitignore file, or an --exclude, whose syntax is much the same.
type ignoreRule struct {
	dir, glob            string
	negated, foldersOnly bool
}

// ignoreRules is in the order of the files, so the last rule that fits decides.
type ignoreRules []ignoreRule

func (d *disk) ignoreFile(dir, name string) (rules ignoreRules) {
	for line := range strings.Lines(strings.TrimPrefix(d.read(name, maxIgnoreFile), "\uFEFF")) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
			rules = rules.with(dir, line)
		}
	}
	return rules
}

func (rules ignoreRules) with(dir, line string) ignoreRules {
	rule := ignoreRule{dir: strings.TrimSuffix(dir, "/") + "/"}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.foldersOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	rule.glob = strings.ReplaceAll(strings.TrimPrefix(line, "/"), "{", `\{`)
	if strings.HasSuffix(rule.glob, "/**") {
		rule.glob += "/*" // what a folder holds, but not the folder
	}
	return append(rules, rule)
}

func (rules ignoreRules) ignores(name string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		rest, under := strings.CutPrefix(name, rule.dir)
		applies := isFolder || !rule.foldersOnly
		if under && applies && doublestar.MatchUnvalidated(rule.glob, rest) {
			return !rule.negated
		}
	}
	return false
}
