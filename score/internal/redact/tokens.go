package redact

import (
	"iter"
	"path"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/score/internal/keyring"
)

// tokens yields each longest run of bytes that pass the test, with its offset.
func tokens(text string, test func(byte) bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && test(text[i]) {
				i++
			}
			if i > start && !yield(start, text[start:i]) {
				return
			}
		}
	}
}

func isAlphanumeric(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }
func isNameByte(b byte) bool     { return isAlphanumeric(b) || b == '_' || b == '-' || b == '.' }
func isKeyByte(b byte) bool      { return isAlphanumeric(b) || strings.IndexByte("_-+/", b) >= 0 }
func isAddressByte(b byte) bool {
	return isNameByte(b) || b >= 0x80 || strings.IndexByte("@+#", b) >= 0
}
func isWordByte(b byte) bool { return strings.IndexByte(" \t\r\n;&|()`", b) < 0 }

// isValueByte reports whether b can be in a password that stands among code or prose.
func isValueByte(b byte) bool {
	return b < 0x80 && isWordByte(b) && strings.IndexByte(`"'<>{}[],=:?\`, b) < 0
}

// isPath reports whether a word is plainly a file's name.
func isPath(word string) bool {
	word = strings.TrimPrefix(word, effect.Hole)
	for _, start := range []string{"~/", "./", "../"} {
		if strings.HasPrefix(word, start) {
			return true
		}
	}
	if top, _, _ := strings.Cut(strings.TrimPrefix(word, "/"), "/"); strings.HasPrefix(word, "/") {
		return strings.Trim(top, lowerCase+".") == "" || top == "Users" || top == "Volumes"
	}
	return false
}

// hasExtension reports whether a word ends as a file's name does.
func hasExtension(word string) bool {
	extension := path.Ext(word)
	return len(extension) > 1 && len(extension) <= 6 && strings.Trim(extension[1:], lowerCase+"34") == ""
}

// maxPageID is the length up to which a part of a URL's path is a short link's id, and too short for a key.
const maxPageID = 11

// hideGenerated covers the parts of a word that look generated, but for paths, hashes and ids.
func (s *sheet) hideGenerated(v view) {
	for at, token := range tokens(v.text, isValueByte) {
		if !strings.HasPrefix(token, "//") { // not the rest of a URL
			s.hideIfGenerated(v, at, token)
			continue
		}
		for offset, segment := range tokens(token, func(b byte) bool { return b != '/' }) {
			if len(segment) > maxPageID {
				s.hideIfGenerated(v, at+offset, segment)
			}
		}
	}
}

func (s *sheet) hideIfGenerated(v view, at int, token string) {
	if len(token) < minChosen || isPath(token) || hasExtension(token) || s.operands[token] {
		return
	}
	if looksChosen(token) {
		s.cover(v, at, at+len(token), asGenerated)
		return
	}
	generated := isGenerated(token) && !strings.Contains(token, "/")
	for _, part := range tokens(token, isAlphanumeric) {
		generated = generated || isGenerated(part)
	}
	if generated && !isID(token) {
		s.cover(v, at, at+len(token), asGenerated)
	}
}

// minChosen is the size that most sites ask of a password.
const minChosen = 8

// looksChosen reports whether a token reads like a password that a person made up: a long word with a capital
// and a number, or anything with both cases, a digit and a symbol.
func looksChosen(token string) bool {
	const symbols = "!#$%^*@"
	hasBothCases := token != strings.ToLower(token) && token != strings.ToUpper(token)
	isMixed := hasBothCases && strings.ContainsAny(token, "0123456789") && strings.ContainsAny(token[1:], symbols)
	word := strings.TrimRight(token, "0123456789")
	if len(token)-len(word) >= 2 && len(word) >= minChosen && isCapitalised(word) {
		return true
	}
	isPattern := token[0] == '%' || strings.Count(token, "*") > 1
	isAddress := strings.ContainsAny(token, "./+"+effect.Hole)
	return isMixed && !isPattern && !isAddress
}

func isCapitalised(word string) bool {
	return word[0] >= 'A' && word[0] <= 'Z' && strings.Trim(word[1:], lowerCase) == ""
}

func isGenerated(token string) bool { return keyring.LooksGenerated(token) && !isID(token) }

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	hexDigits = "0123456789abcdefABCDEF"
)

// isID reports whether a token is plainly a hash or an id: a commit, a digest, a UUID, a time, or a cloud's i-0abc….
func isID(token string) bool {
	if strings.Trim(token, "0123456789-+.TZ_") == "" {
		return true
	}
	if strings.Trim(token, hexDigits+"-") == "" && len(token) == 36 && strings.Count(token, "-") == 4 {
		return true
	}
	for _, part := range tokens(token, isAlphanumeric) {
		isName := strings.Trim(part, lowerCase) == "" || len(part) <= 5
		if !isName && !isHash(part) {
			return false
		}
	}
	return strings.Trim(token, lowerCase+"0123456789-./@^~") == ""
}

// isHash leaves out 32 digits, which is also the commonest form of a key.
func isHash(part string) bool {
	hasSize := len(part) <= 17 || len(part) == 40 || len(part) == 64
	return hasSize && strings.Trim(part, hexDigits) == ""
}
