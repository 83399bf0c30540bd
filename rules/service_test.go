package rules

import (
	"strings"
	"testing"
)

func TestSplitName(t *testing.T) {
	for name, want := range map[string]string{
		"sendSMSMessage": "send sms message", "GMAIL_SEND_EMAIL": "gmail send email", "mergePDFs": "merge pdfs",
		"API-delete-a-block": "api delete a block", "chat.postMessage": "chat post message", "__": "",
	} {
		if got := strings.Join(SplitName(name), " "); got != want {
			t.Errorf("%s splits as %q, want %q", name, got, want)
		}
	}
}

// A misspelt word or class in a phrase would match nothing, and so silently let an act pass.
func TestPhrasesUseListedWords(t *testing.T) {
	general, table := Builtin().Service(AnyService), Builtin().Services.Get(AnyService)
	for _, phrase := range table.Phrases {
		for term := range strings.FieldsSeq(phrase.Verb) {
			isListed := table.Verbs[term] != "" || general.Word(term).Verb
			if !isListed && term != "-" && term != "NOUN" {
				t.Errorf("%+v: %s is no verb", phrase, term)
			}
		}
		for term := range strings.FieldsSeq(phrase.Object + " " + phrase.About) {
			if isClass := term != strings.ToLower(term); isClass && table.Nouns[term] == "" {
				t.Errorf("%+v: %s is no class of nouns", phrase, term)
			}
		}
	}
}
