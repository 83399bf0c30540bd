package document

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// A line that could open more quotes and lists than this is not given to the
// Markdown parser, whose time grows with the square of their depth.
const maxIndent = 200

var parsers = sync.Pool{New: func() any { return parser.New() }}

// page reads front matter and Markdown.
func (r *reader) page(at spot, source string) {
	if rest, opened := strings.CutPrefix(source, "---\n"); opened {
		if matter, body, closed := strings.Cut(rest, "\n---"); closed {
			r.prose(at.below(1).with(Prose, Summary), matter)
			at, source = at.below(2+strings.Count(matter, "\n")), body
		}
	}
	r.markdown(at, source)
}

// markdown is a text that is being walked, block by block.
type markdown struct {
	*reader
	top     spot
	source  string
	bytes   []byte
	breaks  []int // the offsets of its line ends
	heading string
}

func (r *reader) markdown(at spot, source string) {
	m := markdown{reader: r, top: at, source: source, bytes: []byte(source), heading: at.heading}
	offset := 0
	for line := range strings.Lines(source) {
		if len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789")) > maxIndent && !isRule(line) {
			r.lines(at.with(Prose), source)
			return
		}
		offset += len(line)
		m.breaks = append(m.breaks, offset-1)
	}
	blocks, _ := parsers.Get().(parser.Parser)
	defer parsers.Put(blocks)
	m.blocks(blocks.Parse(m.bytes), at.lead)
}

func isRule(line string) bool { return strings.Trim(line, "-\n") == "" }

func (m *markdown) at(offset int, lead string) spot {
	line, _ := slices.BinarySearch(m.breaks, offset)
	at := m.top.below(line)
	at.heading, at.lead = m.heading, lead
	return at
}

// blocks reads the children of a node. A paragraph introduces the lists and code that follow it.
func (m *markdown) blocks(parent ast.Node, outerLead string) {
	lead := outerLead
	for node := range parent.Children() {
		switch block := node.(type) {
		case *ast.Heading:
			m.heading, lead = "", outerLead
			m.heading = m.paragraph(block, "")
		case *ast.Paragraph:
			lead = outerLead + m.paragraph(block, outerLead) + "\n"
		case *ast.CodeBlock:
			m.codeBlock(block, lead)
		case *ast.HTMLBlock:
			if lines := block.Value.Segments(); len(lines) > 0 {
				m.html(m.at(lines[0].Start, lead), m.join(lines))
			}
		case *ast.LinkReferenceDefinition:
			m.definition(block)
		default:
			m.blocks(node, tail(lead))
		}
	}
}

func (m *markdown) join(lines []text.Segment) string {
	if len(lines) == 1 {
		return m.source[lines[0].Start:lines[0].Stop]
	}
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(strings.TrimSuffix(m.source[line.Start:line.Stop], "\n"))
		joined.WriteByte('\n')
	}
	return joined.String()
}

// paragraph reads a block of running text and returns its end.
func (m *markdown) paragraph(block ast.BlockNode, lead string) string {
	lines := block.Source()
	if len(lines) == 0 {
		return ""
	}
	source := strings.TrimSpace(m.join(lines))
	m.sentences(m.at(lines[0].Start, lead).with(Prose), source)
	m.inlines(block, lead)
	return tail(source)
}

func (m *markdown) inlines(parent ast.Node, lead string) {
	for node := range parent.Children() {
		switch inline := node.(type) {
		case *ast.CodeSpan:
			m.command(m.at(inline.Pos(), lead), inline.Value.Value(m.bytes))
		case *ast.RawHTML:
			m.comments(m.at(inline.Pos(), lead), inline.Value.Str(m.bytes))
		default:
			m.inlines(node, lead)
		}
	}
}

// definition reads a link's definition. One that leads nowhere is Markdown's way to write a comment.
func (m *markdown) definition(link *ast.LinkReferenceDefinition) {
	at, destination := m.at(link.Pos(), ""), link.Destination.Str(m.bytes)
	words := link.Label.Str(m.bytes) + " " + destination + " " + link.Title.Str(m.bytes)
	if destination == "#" || destination == "" {
		at = at.with(Comment)
	}
	m.prose(at.with(Prose), words)
}

func (m *markdown) codeBlock(block *ast.CodeBlock, lead string) {
	lines := block.Value.Segments()
	if len(lines) == 0 {
		return
	}
	at, code := m.at(lines[0].Start, lead), m.join(lines)
	label, more, _ := strings.Cut(block.Info.Str(m.bytes), " ")
	m.prose(at.below(-1).with(Prose), more)
	label = strings.ToLower(label)
	switch language := m.language(label); {
	case language != nil:
		m.code(at, language, code)
	case label == "":
		m.code(at.with(Prose), m.language(Shell), code)
	default:
		m.lines(at.with(Prose, Code), code)
	}
}

func (r *reader) html(at spot, source string) {
	r.prose(at.with(Prose), source)
	r.comments(at, source)
	if hidesItself(source) {
		r.prose(at.with(Prose, Comment), source)
	}
}

// hidesItself reports whether HTML is styled so as not to be seen.
func hidesItself(html string) bool {
	html = strings.ReplaceAll(strings.ToLower(html), " ", "")
	signs := []string{"display:none", "visibility:hidden", "font-size:0;", `font-size:0"`, `opacity:0"`, "<divhidden"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(html, sign) })
}

// comments reads the inside of each HTML comment as a page of its own.
func (r *reader) comments(at spot, html string) {
	if at.depth++; at.depth > maxDepth {
		return
	}
	for {
		before, rest, opened := strings.Cut(html, "<!--")
		if !opened {
			return
		}
		inside, after, _ := strings.Cut(rest, "-->")
		at = at.below(strings.Count(before, "\n"))
		r.markdown(at.with(Comment), inside)
		at, html = at.below(strings.Count(inside, "\n")), after
	}
}

// tail returns as much of the end of a text as can introduce what follows.
func tail(words string) string {
	const size = 200
	return strings.ToValidUTF8(words[max(0, len(words)-size):], "")
}
