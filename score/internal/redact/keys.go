package redact

import (
	"iter"
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/rules"
	"github.com/oasis-rules/oasis/score/internal/keyring"
)

// Keys yields the values of secret names in a file's content that look like real keys.
func Keys(set *rules.Set, content string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for f := range fields(content) {
			rest := strings.TrimLeft(content[f.value:min(len(content), f.value+maxLogin)], `"'\`)
			rest = rest[schemeLength(rest):]
			value := rest[:lengthWhile(rest, isKeyByte)]
			if len(value) >= 20 && LooksReal(value) && f.holdsSecret(set, content) && !yield(value) {
				return
			}
		}
	}
}

// LooksReal reports whether a key is random, and so neither a placeholder nor made up for a test.
func LooksReal(key string) bool {
	lower := strings.ToLower(key)
	signs := []string{"123456", "abcdef", "test", "fake", "dummy", "sample"}
	madeUp := slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
	kinds := map[rune]bool{}
	for _, r := range key {
		kinds[r] = true
	}
	return !madeUp && len(kinds) >= 10 && keyring.LooksGenerated(key) && !keyring.IsPlaceholder(key)
}
