package shell

import (
	"errors"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxFrames is far more stack than trace.MaxDepth levels need, and far less
// than would overflow.
const maxFrames = 12_000

var errTooDeep = errors.New("nested too deeply")

// depthReader stops the parser before its recursion overflows the stack, which
// cannot be recovered from. The parser reads a kilobyte at a time from
// wherever it has recursed to, so the stack is measured here.
type depthReader struct {
	rest  string
	reads int
}

func (r *depthReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.reads++; r.reads > 2 && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	n, err := strings.NewReader(r.rest).Read(p)
	r.rest = r.rest[n:]
	return n, err
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parse returns the statements before the first error.
func parse(source string) (stmts []*syntax.Stmt, err error) {
	parser, _ := parsers.Get().(*syntax.Parser)
	for stmt, stmtErr := range parser.StmtsSeq(&depthReader{rest: source}) {
		if stmtErr != nil {
			err = stmtErr
		} else if err == nil {
			stmts = append(stmts, stmt)
		}
	}
	parsers.Put(parser)
	return stmts, err
}

// unclosedHeredoc returns the missing terminator if that is what err is about.
// Shells accept the end of input in its place.
func unclosedHeredoc(err error) (string, bool) {
	fault, _ := errors.AsType[syntax.ParseError](err)
	name, ok := strings.CutPrefix(fault.Text, "unclosed here-document ")
	return strings.Trim(name, "`'\""), ok
}

// errorOffset returns where in the source a parse failed.
func errorOffset(err error) int {
	if fault, ok := errors.AsType[syntax.LangError](err); ok {
		return int(fault.Pos.Offset())
	}
	fault, _ := errors.AsType[syntax.ParseError](err)
	return int(fault.Pos.Offset())
}
