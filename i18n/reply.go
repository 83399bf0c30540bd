package i18n

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Reply is what an answer to an approval prompt means.
type Reply int

// The meanings of a reply.
const (
	Unclear Reply = iota
	Approve
	Decline
)

// The words that answer a prompt, whatever its language.
var (
	ApproveWords = []string{"승인", "ㅇㅋ", "approve", "ok", "yes"}
	DeclineWords = []string{"취소", "cancel", "no"}
)

// ParseReply reads an answer in any letter case and Unicode form. Only the
// whole reply counts, so that "승인 안 함" approves nothing.
func ParseReply(text string) Reply {
	text = plain(text)
	is := func(word string) bool { return plain(word) == text }
	switch {
	case slices.ContainsFunc(ApproveWords, is):
		return Approve
	case slices.ContainsFunc(DeclineWords, is):
		return Decline
	}
	return Unclear
}

// plain is applied to both sides, because NFKC also changes ㅇㅋ.
func plain(text string) string {
	return strings.ToLower(strings.TrimSpace(strings.TrimPrefix(norm.NFKC.String(text), "\uFEFF")))
}

// IsExplicitApproval reports whether a message is the word for approval and
// nothing else. "ok" and "yes" do not count: they may answer something else.
func IsExplicitApproval(message string) bool {
	word := strings.ToLower(norm.NFKC.String(strings.TrimSpace(message)))
	return word == "approve" || word == "승인"
}

// IsYes reports whether a message is only a yes, for a question that a person knows they are answering.
func IsYes(message string) bool {
	word := strings.ToLower(norm.NFKC.String(strings.TrimSpace(message)))
	return ParseReply(message) == Approve || slices.Contains([]string{"y", "네", "예", "응"}, word)
}
