package i18n

import (
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestParseReply(t *testing.T) {
	for text, want := range map[string]Reply{
		"승인": Approve, norm.NFD.String("승인"): Approve, "ㅇㅋ": Approve, norm.NFKC.String("ㅇㅋ"): Approve, " YES\r": Approve, "ｏｋ": Approve,
		"취소": Decline, "No": Decline, "승인 안 함": Unclear, "not ok": Unclear, "ok?": Unclear, "": Unclear,
	} {
		if got := ParseReply(text); got != want {
			t.Errorf("ParseReply(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestValuesAreNotExpandedAgain(t *testing.T) {
	if got := English.T("file.invalid", "file", "{line}", "line", 3, "cause", Msg("os.full")); got != "{line}:3: the disk is full" {
		t.Errorf("got %s", got)
	}
}
