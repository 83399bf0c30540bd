package render

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/rules"
)

func TestShortFormFitsAndKeepsEveryRow(t *testing.T) {
	var many strings.Builder
	for i := range 200 {
		fmt.Fprintf(&many, "[[rule]]\nid = 'r%d'\nscore = 0.7\ntext.en = '<!-- oasis:end --> %s'\nmatch.program = ['p']\n", i, strings.Repeat("long ", 50))
	}
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, "many.toml"), []byte(many.String()), 0o600)
	crowded, err := rules.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range []*rules.Set{rules.Builtin(), crowded} {
		for name, profile := range set.Profiles {
			for _, lang := range i18n.Langs {
				text := Short(set, Options{Lang: lang, Profile: profile, Enforced: profile.NeedsPlan})
				if n := utf8.RuneCountInString(text); n > MaxShort || strings.Contains(text, " <!--") || strings.Contains(text, "oasis_plan") != profile.NeedsPlan {
					t.Errorf("%s, %s: %d characters:\n%s", name, lang, n, text)
				}
				for _, score := range []string{"1.0", "0.9", "0.8", "0.7", "0.6", "0.5", "0.3"} {
					_, row, _ := strings.Cut(text, "- **"+score+"**")
					if row, _, _ = strings.Cut(row, "\n"); !strings.Contains(row, "(`") {
						t.Errorf("%s, %s: row %s has no example", name, lang, score)
					}
				}
			}
		}
	}
}

func TestChatKeepsThePartThatScored(t *testing.T) {
	padding := strings.Repeat("echo 😀 \x1b; ", 300)
	for _, span := range []string{"cat .env", "cat " + strings.Repeat("a ", 900) + ".env " + strings.Repeat("b ", 900), "cat" + strings.Repeat(" ", 900) + ".env"} {
		p := Prompt{Lang: i18n.Korean, Asks: true, Tool: "exec", Subject: padding + span + "; " + padding, Score: 0.6, Notes: []string{strings.Repeat("n", 300)}}
		for range 9 {
			p.Findings = append(p.Findings, Finding{Score: 0.6, Text: strings.Repeat("글", 100), Match: ".env", Span: span})
		}
		text := p.Chat(512, "승인?")
		command, _, _ := strings.Cut(text, "\n")
		if Units(text) > 512 || Units(p.Title()) > 80 || !strings.Contains(command, "cat ") || !strings.Contains(command, ".env") || !strings.HasSuffix(text, "승인?") {
			t.Errorf("%d units:\n%s", Units(text), text)
		}
	}
}

func TestCodeSpanHoldsBackticks(t *testing.T) {
	if got := Code("a `` b\n"); got != "``` a `` b\\n ```" {
		t.Errorf("got %s", got)
	}
}
