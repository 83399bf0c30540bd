package loss

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// filtered returns the lines of a text that head, tail, grep or sed lets through. Any other command keeps them all.
func filtered(text string, c *command) string {
	lines := slices.Collect(strings.Lines(text))
	keeps := func(int, string) bool { return true }
	switch c.Program {
	case "head", "tail":
		from, to := excerpt(c, len(lines))
		keeps = func(n int, _ string) bool { return n >= from && n <= to }
	case "grep", "egrep":
		if fits := lineMatcher(scriptOf(c), c.count("i") > 0); fits != nil {
			inverted := c.count("v") > 0
			keeps = func(_ int, line string) bool { return fits(line) != inverted }
		}
	case "sed", "gsed":
		if picks, action := sedScript(scriptOf(c), len(lines)); action == "d" {
			keeps = func(n int, line string) bool { return !picks(n, line) }
		} else if c.count("n") > 0 && action == "p" {
			keeps = picks
		}
	}
	var kept strings.Builder
	for i, line := range lines {
		if keeps(i+1, strings.TrimRight(line, "\r\n")) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// excerpt returns the numbers of the first and last line that head or tail prints.
func excerpt(c *command, lines int) (from, to int) {
	count := "10"
	for _, arg := range c.args {
		if n, err := strconv.Atoi(arg); err == nil && n < 0 {
			count = arg[1:]
		}
	}
	for _, value := range c.values("-n", "--lines") {
		count = value
	}
	n, err := strconv.Atoi(count)
	switch {
	case err != nil, c.values("-c", "--bytes") != nil:
		return 1, lines
	case c.Program == "head" && n < 0:
		return 1, lines + n
	case c.Program == "head":
		return 1, n
	case count[0] == '+':
		return n, lines
	}
	return lines - max(n, -n) + 1, lines
}

// scriptOf returns the first operand, which is grep's pattern and sed's script.
func scriptOf(c *command) string {
	for _, arg := range c.args {
		if arg != "" && arg[0] != '-' {
			return arg
		}
	}
	return ""
}

// lineMatcher returns nil for a pattern that it cannot read.
func lineMatcher(source string, foldCase bool) func(string) bool {
	if foldCase {
		source = "(?i)" + source
	}
	compiled, err := regexp.Compile(strings.ReplaceAll(source, `\|`, "|"))
	if err != nil || !isKnown(source) {
		return nil
	}
	return compiled.MatchString
}

// sedScript reads a script of one command, such as 2,$d or /todo/!d. The action is "" for any other.
func sedScript(script string, lines int) (picks func(n int, line string) bool, action string) {
	const address = `(\d+|\$|/(?:[^/\\]|\\.)*/)`
	const oneCommand = `^\s*(?:` + address + `(?:,` + address + `)?)?\s*(!?)([dp])[\s;]*$`
	parts := regexp.MustCompile(oneCommand).FindStringSubmatch(script)
	if parts == nil {
		return nil, ""
	}
	starts, ends := sedAddress(parts[1], lines), sedAddress(parts[2], lines)
	if starts == nil || ends == nil {
		return nil, ""
	}
	inRange := false
	return func(n int, line string) bool {
		picked := inRange || starts(n, line)
		if inRange {
			inRange = !ends(n, line)
		} else if last, err := strconv.Atoi(parts[2]); err != nil || last > n {
			inRange = picked && parts[2] != ""
		}
		return picked != (parts[3] == "!")
	}, parts[4]
}

func sedAddress(address string, lines int) func(n int, line string) bool {
	if source, isPattern := strings.CutPrefix(address, "/"); isPattern {
		fits := lineMatcher(strings.TrimSuffix(source, "/"), false)
		if fits == nil {
			return nil
		}
		return func(_ int, line string) bool { return fits(line) }
	}
	wanted, err := strconv.Atoi(address)
	if err != nil {
		wanted = lines
	}
	return func(n int, _ string) bool { return n == wanted || address == "" }
}
