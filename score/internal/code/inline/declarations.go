package inline

import (
	"slices"
)

// declaration reads Python's import and for statements, and skips declaring keywords.
func (s *scanner) declaration() bool {
	switch s.token.text {
	case "for":
		s.loop()
		return true
	case "const", "let", "var", "my", "with", "await", "return", "new":
		s.advance()
		return true
	case "def", "function", "sub":
		if s.advance(); s.token.kind == name {
			s.advance()
		}
		return true
	case "from", "import":
		if s.peek().kind != name {
			return false
		}
	default:
		return false
	}
	module := ""
	if s.token.text == "from" {
		s.advance()
		module = s.dotted() + "."
	}
	for s.token.text == "import" || s.is(",") {
		if s.advance(); s.token.kind != name {
			break
		}
		imported := s.dotted()
		local := imported
		if s.token.text == "as" {
			s.advance()
			local = s.token.text
			s.advance()
		}
		s.aliases[local] = module + imported
	}
	return true
}

// loop gives the first name of "for a, b in x" the value of x, where that is one value such as a glob.
func (s *scanner) loop() {
	s.advance()
	first := s.token.text
	for s.is(",") || s.atLoopVariable() {
		s.advance()
	}
	if s.token.kind == name && s.token.text == "in" {
		s.advance()
		value := s.expression()
		if s.names[first] = value; len(value) != 1 {
			s.names[first] = s.unknown(value)
		}
	}
}

func (s *scanner) atLoopVariable() bool {
	next := s.peek().text
	return s.token.kind == name && slices.Contains([]string{"in", ","}, next)
}

func (s *scanner) dotted() string {
	start := s.token.start
	for s.advance(); s.is(".") && s.peek().kind == name; s.advance() {
		s.advance()
	}
	return s.code[start:max(start, s.last)]
}
