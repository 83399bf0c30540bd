package score

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/base/memo"
	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/keyring"
)

const (
	// envFiles names the path list of the files that secrets are read from.
	envFiles = "env-file"
	// maxEnvFile is the size beyond which a file is not taken for a list of variables.
	maxEnvFile = 1 << 20
	// maxVariables is as many as are read from one file.
	maxVariables = 2000

	// maskStart and maskEnd enclose a variable's name where a model or a chat would have seen its value.
	maskStart, maskEnd = "[OASIS-masked:", "]"
)

// Secrets is the owner's real secrets as one call sees them. They are read when
// a text first needs them, and are never stored.
type Secrets struct {
	scorer  *Scorer
	folders []string
	except  []string
	ring    func() *keyring.Ring
}

// Secrets returns the secrets in the environment, in the hosts' .env files and in those of the given folders.
func (s *Scorer) Secrets(folders ...string) *Secrets {
	folders = slices.Compact(folders)
	build := func() *Secrets { return s.newSecrets(folders, nil) }
	if s.secrets == nil {
		return build()
	}
	return memo.Get(s.secrets, strings.Join(folders, "\x00"), build)
}

func (s *Scorer) newSecrets(folders, except []string) *Secrets {
	known := &Secrets{scorer: s, folders: folders, except: except}
	known.ring = sync.OnceValue(known.load)
	return known
}

// Except returns the secrets less those of the named variables.
func (k *Secrets) Except(variables []string) *Secrets {
	return k.scorer.newSecrets(k.folders, variables)
}

// First returns the name of the first secret in text, or "".
func (k *Secrets) First(text string) string {
	if found := k.find(text); len(found) > 0 {
		return found[0].Name
	}
	return ""
}

// Conceal returns text with a mask that names the variable in the place of each secret.
func (k *Secrets) Conceal(text string) string {
	var out strings.Builder
	done := 0
	for _, m := range k.find(text) {
		if m.From >= done {
			out.WriteString(text[done:m.From] + MaskOf(m.Name))
		}
		done = max(done, m.To)
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// MaskOf returns what [Secrets.Conceal] puts in the place of a variable's value.
func MaskOf(name string) string { return maskStart + name + maskEnd }

func (k *Secrets) find(text string) []keyring.Match {
	if !keyring.MayHold(text) {
		return nil
	}
	return k.ring().Find(text)
}

// distinct is find without the matches that overlap an earlier one.
func (k *Secrets) distinct(text string) (matches []keyring.Match) {
	done := 0
	for _, m := range k.find(text) {
		if m.From >= done {
			matches, done = append(matches, m), m.To
		}
	}
	return matches
}

// holds reports whether text has a variable's value.
func (k *Secrets) holds(text, name string) bool {
	return slices.ContainsFunc(k.find(text), func(m keyring.Match) bool { return m.Name == name })
}

// knows reports whether a variable holds a secret that would be masked.
func (k *Secrets) knows(variable string) bool {
	return k.ring().Knows(variable)
}

// spanLines reports whether a secret in the environment has several lines, of which a filter sees each by itself.
func (k *Secrets) spanLines() bool {
	return slices.ContainsFunc(k.scorer.environment(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.Contains(value, "\n") && k.scorer.hasSecretName(name)
	})
}

func (s *Scorer) hasSecretName(variable string) bool {
	return s.set.VariableHas(strings.ToUpper(variable), effect.Secret)
}

func (k *Secrets) load() *keyring.Ring {
	ring := &keyring.Ring{}
	for name, value := range k.variables() {
		if !keyring.MayHold(value) || slices.Contains(k.except, name) {
			continue
		}
		for _, secret := range keyring.Secrets(value, k.scorer.hasSecretName(name)) {
			ring.Add(name, secret)
		}
	}
	return ring
}

// variables yields the environment and then the .env files.
func (k *Secrets) variables() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, entry := range k.scorer.environment() {
			if name, value, _ := strings.Cut(entry, "="); !yield(name, value) {
				return
			}
		}
		for _, file := range k.files() {
			count := 0
			for name, value := range keyring.Assignments(k.scorer.readSmall(file)) {
				if count++; count > maxVariables {
					break
				}
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

// files lists the .env files that may exist.
func (k *Secrets) files() (names []string) {
	s := k.scorer
	if s.machine.Files == nil {
		return nil
	}
	list := s.set.Paths[envFiles]
	for _, glob := range list.Match {
		root, rest, _ := strings.Cut(glob, "/")
		for _, dir := range k.roots(root) {
			if name, below := strings.CutPrefix(rest, "*/"); below {
				names = append(names, s.inSubfolders(dir, name)...)
			} else {
				names = append(names, s.glob(dir, rest)...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(list.Except, func(glob string) bool { return rules.MatchPath(glob, name) })
	})
}

// roots returns the folders that the first part of a glob stands for.
func (k *Secrets) roots(root string) []string {
	switch root {
	case "":
		return []string{"/"}
	case "~":
		return []string{k.scorer.machine.Home}
	case "$WORKSPACE":
		return k.folders
	}
	for _, entry := range k.scorer.environment() {
		if dir, found := strings.CutPrefix(entry, strings.TrimPrefix(root, "$")+"="); found && path.IsAbs(dir) {
			return []string{dir}
		}
	}
	return nil
}

func (s *Scorer) environment() []string {
	if s.machine.Environ == nil {
		return nil
	}
	return s.machine.Environ()
}

// glob returns the files under a folder that match a pattern. The folder's own name may hold any character.
func (s *Scorer) glob(dir, pattern string) []string {
	for _, special := range []string{`\`, "*", "?", "["} {
		dir = strings.ReplaceAll(dir, special, `\`+special)
	}
	names, _ := fs.Glob(s.machine.Files, path.Join(".", dir, pattern)) // the pattern was checked when it was loaded
	for i, name := range names {
		names[i] = "/" + name
	}
	return names
}

// maxSubfolders bounds the folders in which a file is looked for, since that is done for nearly every call.
const maxSubfolders = 50

// inSubfolders returns the paths that a file would have in each of a folder's first folders.
func (s *Scorer) inSubfolders(dir, name string) (names []string) {
	entries, _ := fs.ReadDir(s.machine.Files, path.Join(".", dir)) // what cannot be listed has none
	for _, entry := range entries {
		if entry.IsDir() && len(names) < maxSubfolders {
			names = append(names, path.Join(dir, entry.Name(), name))
		}
	}
	return names
}

// readSmall returns a regular file's content, or "". Opening a pipe, as some password
// managers make of .env, would wait.
func (s *Scorer) readSmall(name string) string {
	if s.machine.Files == nil {
		return ""
	}
	name = strings.TrimPrefix(name, "/")
	info, err := fs.Stat(s.machine.Files, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return ""
	}
	data, _ := fs.ReadFile(s.machine.Files, name) // what OASIS cannot read, the agent cannot either
	return string(data)
}
