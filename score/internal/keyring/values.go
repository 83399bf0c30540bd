package keyring

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oasis-rules/oasis/internal/base/address"
)

const (
	// minLength is the size below which a value turns up in ordinary text by chance.
	minLength = 8
	// maxLength bounds the work of comparing. It is above the size of a private key.
	maxLength = 8 << 10
	// minPhrase is the same for a value that is only words, or only digits.
	minPhrase = 16
)

// MayHold reports whether text is long enough to hold a secret, so that a short command need not load any.
func MayHold(text string) bool {
	if len(text) >= minPhrase {
		return true
	}
	return len(text) >= minLength && !isWords(text)
}

// Secrets returns the parts of a variable's value that are worth knowing.
// named says that the variable's name is that of a secret. Under any other name only a URL's password is one.
func Secrets(value string, named bool) []string {
	value = strings.TrimSpace(value)
	var parts []string
	switch {
	case isURL(value):
		parts = urlSecrets(value, named)
	case !named, isPath(value):
	case strings.Contains(value, "\n"):
		// A result may hold some lines of a key, or all of them indented.
		parts = append(slices.DeleteFunc(strings.Fields(value), isNotGenerated), value)
	default:
		parts = []string{value}
	}
	return slices.DeleteFunc(parts, isCommon)
}

func isURL(value string) bool {
	scheme, _, found := strings.Cut(value, "://")
	return found && !strings.ContainsAny(scheme, " \n{\"")
}

func isPath(value string) bool {
	if strings.HasPrefix(value, "/") { // one base64 text in 64 starts so
		return strings.Contains(value, ".") || !slices.ContainsFunc(strings.Split(value, "/"), LooksGenerated)
	}
	return strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
}

// urlSecrets returns a URL's password and, as in a webhook, the generated words of its path and query.
func urlSecrets(url string, named bool) (parts []string) {
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		user, password, found := strings.Cut(rest[:at], ":")
		if found && !strings.Contains(user, "/") {
			parts = append(parts, password, address.Unescape(password))
		} else if LooksGenerated(user) {
			parts = append(parts, user)
		}
		rest = rest[at:]
	}
	if _, tail, found := strings.Cut(rest, "/"); found && named {
		words := strings.FieldsFunc(tail, func(r rune) bool { return strings.ContainsRune("/?&=;", r) })
		parts = append(parts, slices.DeleteFunc(words, isNotGenerated)...)
	}
	return parts
}

func isNotGenerated(word string) bool { return len(word) < minPhrase || !LooksGenerated(word) }

// isCommon reports whether a value would be found where it is not the secret.
func isCommon(value string) bool {
	if !CanFind(value) || IsPlaceholder(value) {
		return true
	}
	onlyDigits := strings.Trim(value, "0123456789.") == ""
	return len(value) < minPhrase && (isWords(value) || onlyDigits)
}

// isWords reports whether text is only words in one case, as a name or a setting is.
func isWords(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz -_.") == "" ||
		strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ -_.") == ""
}

// stockWords are what defaults and examples are made of.
const stockWords = " a access admin api app auth bar change changeit changeme client database db default demo dev" +
	" development django dummy example fake foo goes guest here id in insecure insert is it jwt key letmein live" +
	" local localhost me minio minioadmin my mysecretpassword mysql none not null p pass passw password placeholder" +
	" please postgres prod production qwerty rd real redacted redis replace root sample secret sk ssw super" +
	" supersecret test testing the this todo token undefined user value welcome with your "

// IsPlaceholder reports whether a value only stands where a secret would: a
// reference, a default that everyone knows, or an example.
func IsPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	for sign := range strings.FieldsSeq("xxxxx ***** ... … 00000000 example your- your_ placeholder changeme") {
		if strings.Contains(lower, sign) {
			return true
		}
	}
	if isReference(value) {
		return true
	}
	words := strings.FieldsFunc(lower, func(r rune) bool { return r < 'a' || r > 'z' })
	isOwn := func(word string) bool { return !strings.Contains(stockWords, " "+word+" ") }
	digits := len(lower) - len(strings.Map(dropDigit, lower))
	return len(words) > 0 && digits <= 6 && !slices.ContainsFunc(words, isOwn)
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

// isReference reports whether a value is one of ${NAME}, $(command), {{name}}, <name> and $NAME.
func isReference(value string) bool {
	for _, ends := range [][2]string{{"${", "}"}, {"$(", ")"}, {"{{", "}}"}, {"<", ">"}} {
		if strings.HasPrefix(value, ends[0]) && strings.HasSuffix(value, ends[1]) {
			return true
		}
	}
	name, found := strings.CutPrefix(value, "$")
	return found && isWords(name)
}

// LooksGenerated reports whether a word reads like random characters and not
// like a name: its letters and digits come in runs too short to be syllables,
// or numbers keep breaking in.
func LooksGenerated(word string) bool {
	size, runs, numbers, inWords := 0, 0, 0, 0
	for rest := word; rest != ""; {
		run := leadingRun(rest)
		rest = rest[max(len(run), 1):]
		if run == "" {
			continue
		}
		size += len(run)
		runs++
		if isDigit(run[0]) {
			numbers++
		} else if isSyllables(run) {
			inWords += len(run)
		}
	}
	pieces := len(strings.FieldsFunc(word, isSeparator))
	if size < 10 || runs-pieces < 3 {
		return false
	}
	return inWords*5 < size*3 || numbers-pieces >= 2
}

func isSeparator(r rune) bool { return r > 'z' || !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// leadingRun returns the digits, the capitals, or the word with at most one capital that text starts with.
func leadingRun(text string) string {
	end := func(from int, test func(byte) bool) int {
		for from < len(text) && test(text[from]) {
			from++
		}
		return from
	}
	if digits := end(0, isDigit); digits > 0 {
		return text[:digits]
	}
	capitals := end(0, isUpper)
	if capitals <= 1 {
		return text[:end(capitals, isLower)]
	}
	if end(capitals, isLower) > capitals {
		capitals-- // the last one starts a word
	}
	return text[:capitals]
}

// isSyllables reports whether a run of letters could be said aloud.
func isSyllables(run string) bool {
	vowels := 0
	for _, r := range run {
		if strings.ContainsRune("aeiouyAEIOUY", r) {
			vowels++
		}
	}
	return len(run) >= 3 && vowels*6 >= len(run)
}

func isDigit(b byte) bool  { return b >= '0' && b <= '9' }
func isUpper(b byte) bool  { return b >= 'A' && b <= 'Z' }
func isLower(b byte) bool  { return b >= 'a' && b <= 'z' }
func isLetter(b byte) bool { return isUpper(b) || isLower(b) }
