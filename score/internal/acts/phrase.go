package acts

import (
	"slices"
	"strings"

	"github.com/oasis-rules/oasis/rules"
)

// Classes of the general reading that the grammar of a name depends on.
const (
	classRead        = "READ"
	classConjunction = "CONJUNCTION"
	classPreposition = "PREPOSITION"
	classFiller      = "FILLER"
	// anyNoun, as a phrase's verb, fits a verb that is also a noun, such as order or post.
	anyNoun = "NOUN"
	// absent fits a name that has no verb, or no object.
	absent = "-"
)

// clause is a name, or one part of a name such as find_and_delete.
type clause struct {
	verb, object rules.Word // with no Text if there is none
	about        []rules.Word
}

// readName returns the outcome of the first clause that is an act, or else of the last that has one.
func (c *Call) readName(name []string) (outcome rules.Outcome) {
	words, context := c.lookUpWords(name), c.lookUpWords(c.context)
	about := slices.Concat(words, context)
	for len(words) > 0 {
		end := indexOf(words, classConjunction)
		part := parseClause(words[:end], slices.Concat(words[end:], context))
		part.about = about
		if outcome = c.readClause(&part); kindOf(outcome) != "" {
			break
		}
		words = words[min(end+1, len(words)):]
	}
	return outcome
}

func (c *Call) lookUpWords(texts []string) []rules.Word {
	general, words := c.general(), make([]rules.Word, 0, len(texts))
	for i := 0; i < len(texts); i++ {
		word := general.Word(texts[i])
		if i+1 < len(texts) { // two words may be one term, as pull request is
			if pair := general.Word(texts[i] + "-" + texts[i+1]); pair.Verb || pair.Noun {
				word = pair
				i++
			}
		}
		if !word.Is(classFiller) {
			words = append(words, word)
		}
	}
	return words
}

// indexOf returns the place of the first word of a class, or the number of words.
func indexOf(words []rules.Word, class string) int {
	if i := slices.IndexFunc(words, func(w rules.Word) bool { return w.Is(class) }); i >= 0 {
		return i
	}
	return len(words)
}

// parseClause finds the verb and its object. The object is the last noun before any preposition, as
// label is in remove_issue_label_from_project. A clause that has none borrows one from what follows.
func parseClause(words, around []rules.Word) clause {
	end := indexOf(words, classPreposition)
	main, rest := slices.Clone(words[:end]), words[min(end+1, len(words)):]
	var part clause
	if i := findVerb(main); i >= 0 {
		part.verb = main[i]
		// An unknown word before the verb is the service's name, and after it the object.
		if object, found := lastNoun(main[i+1:]); found {
			part.object = object
			return part
		}
		if i+1 < len(main) {
			part.object = main[len(main)-1]
		}
		main = main[:i]
	}
	if object, found := lastNoun(main); found {
		part.object = object
	} else if part.object.Text == "" {
		part.object, _ = lastNoun(slices.Concat(around, rest))
	}
	return part
}

// findVerb prefers a word that can only be a verb: delete in post_delete, and get in get_post.
// Among those that are also nouns, one that reads wins: order_list lists.
func findVerb(words []rules.Word) int {
	tests := [...]func(rules.Word) bool{
		func(w rules.Word) bool { return w.Verb && !w.Noun },
		func(w rules.Word) bool { return w.Verb && w.Is(classRead) },
		func(w rules.Word) bool { return w.Verb },
	}
	for _, test := range tests {
		if i := slices.IndexFunc(words, test); i >= 0 {
			return i
		}
	}
	return -1
}

func lastNoun(words []rules.Word) (rules.Word, bool) {
	for _, word := range slices.Backward(words) {
		if word.Noun && !word.Is(classPreposition) && !word.Is(classConjunction) {
			return word, true
		}
	}
	return rules.Word{}, false
}

func (c *Call) readClause(part *clause) rules.Outcome {
	for _, phrase := range c.general().Phrases {
		if c.fitsPhrase(&phrase, part) {
			return strings.Fields(phrase.Act)
		}
	}
	return nil
}

func (c *Call) fitsPhrase(phrase *rules.Phrase, part *clause) bool {
	if phrase.In != "" && phrase.In != c.form {
		return false
	}
	isAbout := func(term string) bool { return indexOf(part.about, term) < len(part.about) }
	return anyTerm(phrase.Verb, fits(part.verb)) && anyTerm(phrase.Object, fits(part.object)) &&
		anyTerm(phrase.About, isAbout) && anyTerm(phrase.With, c.isWith)
}

func anyTerm(terms string, test func(string) bool) bool {
	for term := range strings.FieldsSeq(terms) {
		if test(term) {
			return true
		}
	}
	return terms == ""
}

func fits(word rules.Word) func(string) bool {
	return func(term string) bool {
		switch term {
		case absent:
			return word.Text == ""
		case anyNoun:
			return word.Noun
		}
		return word.Is(term)
	}
}

// isWith tests a term such as "recipient+!amount".
func (c *Call) isWith(term string) bool {
	for part := range strings.SplitSeq(term, "+") {
		name, negated := strings.CutPrefix(part, "!")
		if c.isGiven(name) == negated {
			return false
		}
	}
	return true
}

// Terms for arguments that are known by their shape.
const (
	withAddress = "address" // a mail address, phone number or wallet
	withID      = "id"      // an operand with a digit in it, or a parameter named so
)

func (c *Call) isGiven(name string) bool {
	if name == withAddress {
		return len(c.strayAddresses()) > 0 || slices.ContainsFunc(c.values(rules.MeansRecipient), isAddress)
	}
	isID := func(o operand) bool { return o.after == "" && isName(o.text) && hasDigit(o.text) }
	if name == withID && slices.ContainsFunc(c.operands, isID) {
		return true
	}
	hasMeaning := func(p param) bool { return string(p.meaning) == name && p.value != "" }
	return slices.ContainsFunc(c.params, hasMeaning) || c.has(name)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
