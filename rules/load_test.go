package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/oasis-rules/oasis/i18n"
)

const sample = `[[rule]]
id = "mine"
score = 0.7
text.ko = "내 규칙"
match = { pattern = '''
a+b''', keywords = ["ab"] }

[program."a b"]
operands = "read... write"
flags = { "-x" = "+tag" }

[paths.secret]
match = ["*.x"]

[profile.mine]
extends = "quiet"
`

func load(tb testing.TB, content string) (*Set, error) {
	tb.Helper()
	dir := tb.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.toml"), []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return Load(dir)
}

func TestSavedFormsGiveOneRuleset(t *testing.T) {
	clean, err := load(t, sample)
	if err != nil || clean.Hash() == Builtin().Hash() || Builtin().Rule("mine") != nil || Builtin().Syntax("a b") != nil {
		t.Fatalf("the file was not loaded into a set of its own: %v", err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, saved := range []string{"\uFEFF" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), wide, "# comment\n" + sample} {
		if set, err := load(t, saved); err != nil || set.Hash() != clean.Hash() {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for _, c := range [][3]string{
		{"0.7", "7", "a.toml:2: mine: score must"}, {"0.7", "nan", "score must"}, {"a+b", "a(b", "invalid pattern"}, {"read...", "raed", `unknown role "raed"`},
		{`"mine"`, `"secret.file"`, "already has this id"}, {`"quiet"`, `"mine"`, "unknown profile"}, {"*.x", "[x", "invalid glob"},
		{"[[rule]]", "version = 2\n[[rule]]", "Upgrade OASIS"}, {"score =", "score", "a.toml:3: not valid TOML"},
		{`"mine"`, "“mine”", "curly quote"}, {`text.ko`, "text", `en = "…"`}, {`["*.x"]`, `"*.x"`, `["…"]`},
		{"extends", "domains.deny = ['https://a.example']\nextends", "not a domain"}, {"[paths.secret]", "[override.a.b]", "in quotes"},
	} {
		if _, err := load(t, strings.Replace(sample, c[0], c[1], 1)); err == nil || !strings.Contains(i18n.English.Error(err), c[2]) {
			t.Errorf("with %s: %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	f.Add("[override.'secret.file']\nscore = 0.1\n[tool.x]\nactions = {a = 'read +b'}\n[language.y]\ncalls = {z = 'operands=read,write'}")
	f.Fuzz(func(t *testing.T, content string) {
		set, err := load(t, content)
		if err != nil {
			return
		}
		set.PathTags("/a/b.x")
		set.DomainTags("a.example")
		set.Tool("x").Treatment("a")
		for _, program := range set.Programs {
			if !Builtin().Programs.Has(program.Name) && set.Syntax(program.Name) == nil {
				t.Errorf("%q has no syntax", program.Name)
			}
		}
	})
}
