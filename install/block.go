package install

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/oasis-rules/oasis/i18n"
)

const (
	beginMarker = "<!-- oasis:begin -->"
	endMarker   = "<!-- oasis:end -->"
	bom         = "\uFEFF"
)

// markdown is an instruction file, split into our blocks and the user's text.
type markdown struct {
	bom    string
	blocks []string // with plain line ends, without their markers
	atTop  bool     // the first block starts the file
	rest   string
	crlf   bool
}

// parseMarkdown finds the blocks as a Markdown reader would, so markers inside
// a code fence, a quote or a sentence are the user's text.
func parseMarkdown(data []byte) (*markdown, error) {
	if bytes.IndexByte(data, 0) >= 0 { // valid as UTF-8, but no text has it
		return nil, i18n.Msg("install.not_utf")
	}
	m := &markdown{}
	text, marked := strings.CutPrefix(string(data), bom)
	if marked {
		m.bom = bom
	}
	firstLine, _, ended := strings.Cut(text, "\n")
	m.crlf = ended && strings.HasSuffix(firstLine, "\r")
	if !strings.Contains(text, "<!-- oasis:") {
		m.rest = text
		return m, nil
	}
	kept, opened, body := 0, -1, 0
	for node := range parser.New().Parse([]byte(text)).Children() {
		if _, ok := node.(*ast.HTMLBlock); !ok {
			continue
		}
		start := strings.LastIndexByte(text[:node.Pos()], '\n') + 1
		line, after, _ := strings.Cut(text[start:], "\n")
		switch marker := strings.TrimSpace(line); {
		case marker == beginMarker && opened < 0:
			opened, body = start, len(text)-len(after)
		case marker == endMarker && opened >= 0:
			m.atTop = m.atTop || opened == 0
			m.blocks, m.rest = append(m.blocks, plain(text[body:start])), m.rest+text[kept:opened]
			if gap, _, ok := strings.Cut(after, "\n"); ok && strings.TrimSuffix(gap, "\r") == "" {
				after = after[len(gap)+1:] // the blank line that was put in with the block
			}
			kept, opened = len(text)-len(after), -1
		case marker == beginMarker || marker == endMarker:
			return nil, i18n.Msg("install.unpaired", "line", 1+strings.Count(text[:start], "\n"))
		}
	}
	if opened >= 0 {
		return nil, i18n.Msg("install.unpaired", "line", 1+strings.Count(text[:opened], "\n"))
	}
	m.rest += text[kept:]
	return m, nil
}

// with returns the file with one block, at its very top.
func (m *markdown) with(block string) []byte {
	text := beginMarker + "\n" + block + endMarker + "\n"
	if m.rest != "" {
		text += "\n"
	}
	if m.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(m.bom + text + m.rest)
}

// without returns the user's own bytes.
func (m *markdown) without() []byte { return []byte(m.bom + m.rest) }

// holdsOnly reports whether the file's one block is this one, in its place.
func (m *markdown) holdsOnly(block string) bool {
	return m.atTop && slices.Equal(m.blocks, []string{block})
}

// plain undoes what an editor or git may do to a file that nobody has edited.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, bom), "\r\n", "\n")
}
