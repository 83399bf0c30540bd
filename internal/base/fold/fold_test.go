package fold

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestFoldingInPiecesIsFoldingTheWhole(t *testing.T) {
	pieces := []string{
		"a", "e", " ", "가", "각", "\u1100", "\u1161", "\u11a8", "ㅇ", "\u0301", "\u0323", "\u200b", "Ａ", "а", "é", "ﬁ",
		"\U000E0041", "\xff", "😀",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		want := strings.Map(toLatin, norm.NFKC.String(strings.Map(toVisible, text.String())))
		if got := Text(text.String()); got != want {
			t.Fatalf("%+q folds to %+q, want %+q", text.String(), got, want)
		}
	}
}
