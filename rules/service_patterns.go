package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// RecipientOperand stands in a pattern for an operand that says who receives.
const RecipientOperand = "TO"

// Pattern picks calls of a service, as in "drive share|unshare" or "reorder --confirm".
type Pattern struct {
	// Operands are the call's first operands, each as its alternatives, which may hold wildcards.
	Operands [][]string
	// Flags must all be given, each in one of its alternatives: --name or --name=value.
	Flags   [][]string
	Outcome Outcome

	weight int
}

func parsePatterns(acts map[string]string) []Pattern {
	var parsed []Pattern
	for _, patterns := range slices.Sorted(maps.Keys(acts)) {
		for text := range strings.SplitSeq(patterns, ",") {
			parsed = append(parsed, parsePattern(text, strings.Fields(acts[patterns])))
		}
	}
	slices.SortStableFunc(parsed, func(a, b Pattern) int { return cmp.Compare(b.weight, a.weight) })
	return parsed
}

// parsePattern weighs a pattern by its words. One with a wildcard counts for less, and a lone * for nothing.
func parsePattern(text string, outcome Outcome) Pattern {
	p := Pattern{Outcome: outcome}
	if strings.TrimSpace(text) == "*" {
		return p
	}
	for word := range strings.FieldsSeq(text) {
		if word[0] == '-' {
			p.Flags = append(p.Flags, strings.Split(word, "|"))
		} else {
			p.Operands = append(p.Operands, strings.Split(word, "|"))
		}
		if p.weight++; !strings.Contains(word, "*") && word != RecipientOperand {
			p.weight += 2
		}
	}
	return p
}
