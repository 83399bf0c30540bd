package keyring

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRandomWordsLookGeneratedAndNamesDoNot(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 2))
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	const mixed = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits
	for _, kind := range []struct {
		alphabet      string
		size, percent int
	}{{mixed, 14, 93}, {mixed, 24, 97}, {mixed, 40, 99}, {lower + digits, 24, 90}, {digits + "abcdef", 32, 99}} {
		found := 0
		for range 1000 {
			word := make([]byte, kind.size)
			for i := range word {
				word[i] = kind.alphabet[random.IntN(len(kind.alphabet))]
			}
			if LooksGenerated(string(word)) {
				found++
			}
		}
		if found < 10*kind.percent {
			t.Errorf("%d of 1000 words of %d from %s look generated", found, kind.size, kind.alphabet)
		}
	}
	for _, name := range []string{
		"getElementsByTagName", "XMLHttpRequest", "x86_64-unknown-linux-gnu", "test_utf8_to_base64", "fetchOAuth2AccessToken",
		"DescribeDBInstances", "python3.12-venv", "AmazonS3ReadOnlyAccess", "k8s-prod-eu-west-1", "toBeInTheDocument",
	} {
		if LooksGenerated(name) {
			t.Errorf("%s looks generated", name)
		}
	}
}

func TestOnlyUncommonValuesAreSecrets(t *testing.T) {
	for value, want := range map[string][]string{
		"short1":                                  nil,
		"development":                             nil,
		"password123":                             nil,
		"86400000":                                nil,
		"${OTHER_KEY}":                            nil,
		"/etc/keys/app.json":                      nil,
		"https://login.corp.test/oauth":           nil,
		"postgres://app:postgres@db/app":          nil,
		"tigerlily42":                             {"tigerlily42"},
		"four plain words together":               {"four plain words together"},
		"mysql://app:tiger%40lily42@db/app":       {"tiger%40lily42", "tiger@lily42"},
		"https://chat.test/hook/q7Zk2Vx9Lm4Rt8Wn": {"q7Zk2Vx9Lm4Rt8Wn"},
	} {
		if got := Secrets(value, true); !slices.Equal(got, want) {
			t.Errorf("%s has the secrets %q, want %q", value, got, want)
		}
	}
}

func TestAssignments(t *testing.T) {
	const file = "\uFEFFA=1\r\n# B=2\rexport C = 'x # y' # note\nD=\"two\nlines\"\nE=\"a\\\"b\"\nF=open'quote\n\nG=\nno value"
	want := map[string]string{"A": "1", "C": "x # y", "D": "two\nlines", "E": `a"b`, "F": "open'quote", "G": ""}
	if got := maps.Collect(Assignments(file)); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
