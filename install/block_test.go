package install

import (
	"strings"
	"testing"
)

const fenced = "```\n" + beginMarker + "\nx\n" + endMarker + "\n```\n"

func FuzzBlock(f *testing.F) {
	for _, text := range []string{"", "a", "\n\n# A\n", bom + "a\r\nb\r\n", "a\r\nb\n", fenced, "    " + beginMarker + "\n", "> " + endMarker, "caf\xe9", "```\nunclosed"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, original []byte) {
		m, err := parseMarkdown(original)
		if err != nil || m.blocks != nil {
			return
		}
		installed, err := parseMarkdown(m.with("- rule\n"))
		if err != nil || !installed.holdsOnly("- rule\n") || string(installed.without()) != string(original) {
			t.Errorf("%q does not come back: %v %+v", original, err, installed)
		}
	})
}

func TestBlockKeepsMarkAndLineEnds(t *testing.T) {
	m, _ := parseMarkdown([]byte(bom + "mine\r\n"))
	if got, want := string(m.with("rule\n")), bom+beginMarker+"\r\nrule\r\n"+endMarker+"\r\n\r\nmine\r\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestMovedBlockReturnsToTheTop(t *testing.T) {
	m, err := parseMarkdown([]byte("above\n" + beginMarker + "\nold\n" + endMarker + "\n\nbelow\n" + fenced))
	if err != nil || m.holdsOnly("old\n") || !strings.HasSuffix(string(m.with("new\n")), "new\n"+endMarker+"\n\nabove\nbelow\n"+fenced) {
		t.Errorf("%v %+v", err, m)
	}
}

func TestDoubtfulFilesAreRefused(t *testing.T) {
	for _, text := range []string{beginMarker + "\nmine", "mine\n" + endMarker, beginMarker + "\n" + beginMarker + "\n" + endMarker, "\xff\xfea\x00"} {
		if _, err := parseMarkdown([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
