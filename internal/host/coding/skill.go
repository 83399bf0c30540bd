package coding

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// inlineShell returns the commands that the host runs while it loads a skill, for which it calls
// no hook: those written !`like this`, or in a fence marked with an exclamation mark.
func (h *Host) inlineShell(call *gate.Call) (string, error) {
	name, _ := call.Params["skill"].(string)
	arguments, _ := call.Params["args"].(string)
	inline := regexp.MustCompile("(?s)```!\\s*(.*?)```|(?:^|\\s)!`([^`]+)`")
	var commands []string
	for _, path := range h.skillFiles(call, strings.TrimPrefix(strings.TrimSpace(name), "/")) {
		text, err := readSkill(path)
		if err != nil {
			return "", i18n.Msg("file.unreadable", "file", path, "cause", store.Cause(err))
		}
		for _, match := range inline.FindAllStringSubmatch(text, -1) {
			commands = append(commands, fillIn(strings.TrimSpace(match[1]+match[2]), arguments, filepath.Dir(path)))
		}
	}
	if len(commands) < 2 {
		return strings.Join(commands, ""), nil
	}
	return "(\n" + strings.Join(commands, "\n)\n(\n") + "\n)", nil // each has a shell of its own
}

func readSkill(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := wire.ReadAll(file)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// skillFiles returns every file that a skill's name may stand for: the user's, a plugin's, and
// the project's in the current folder and those above it.
func (h *Host) skillFiles(call *gate.Call, name string) (files []string) {
	find := func(folder, pattern string) {
		matches, _ := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly()) // no folder, no skill
		for _, match := range matches {
			files = append(files, filepath.Join(folder, match))
		}
	}
	named := func(name string) string {
		path := strings.ReplaceAll(regexp.QuoteMeta(name), ":", "/")
		return "{skills/" + path + "/SKILL.md,commands/" + path + ".md}"
	}
	find(h.UserFolder(), named(name))
	if plugin, skill, ok := strings.Cut(name, ":"); ok {
		find(h.UserFolder(), "plugins/cache/*/"+regexp.QuoteMeta(plugin)+"/*/"+named(skill))
	}
	for _, dir := range []string{call.Dir, cmp.Or(call.Workspace, call.Dir)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			find(filepath.Join(dir, h.Folder), named(name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// fillIn replaces a command's placeholders, as the host does before any shell reads it.
func fillIn(command, arguments, folder string) string {
	pairs := []string{"${CLAUDE_SKILL_DIR}", folder}
	for i, word := range slices.Backward(strings.Fields(arguments)) { // $10 before $1
		pairs = append(pairs, "$ARGUMENTS["+strconv.Itoa(i)+"]", word, "$"+strconv.Itoa(i), word)
	}
	return strings.NewReplacer(append(pairs, "$ARGUMENTS", arguments)...).Replace(command)
}
