// Package i18n holds everything a person reads, in English and Korean.
package i18n

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/text/language"
)

// Lang is a supported language.
type Lang string

// The supported languages.
const (
	English Lang = "en"
	Korean  Lang = "ko"
)

// Langs lists the supported languages.
var Langs = []Lang{English, Korean}

// Parse reads a language tag or a POSIX locale name such as ko_KR.UTF-8.
func Parse(name string) (Lang, bool) {
	name, _, _ = strings.Cut(name, ".")
	name, _, _ = strings.Cut(name, "@")
	tag, err := language.Parse(name)
	base, confidence := tag.Base()
	lang := Lang(base.String())
	return lang, err == nil && confidence == language.Exact && (lang == English || lang == Korean)
}

// Choose returns the language of the first setting that is not empty. As with
// POSIX locales, an unsupported one means English, not the next setting.
func Choose(settings ...string) Lang {
	for _, setting := range settings {
		if setting == "" {
			continue
		}
		if lang, ok := Parse(setting); ok {
			return lang
		}
		break
	}
	return English
}

// Text is one message in both languages.
type Text struct {
	En string `toml:"en" json:"en,omitempty"`
	Ko string `toml:"ko" json:"ko,omitempty"`
	// Source is the Stamp of the English text that Ko was written from.
	Source string `toml:"source" json:"-"`
}

// In returns the text in lang, or in the other language if it has only that.
func (t Text) In(lang Lang) string {
	if t.En == "" || lang == Korean && t.Ko != "" {
		return t.Ko
	}
	return t.En
}

// Stamp identifies the current English text.
func (t Text) Stamp() string {
	sum := sha256.Sum256([]byte(t.En))
	return hex.EncodeToString(sum[:3])
}

// T returns the catalog message for key. args are pairs of a placeholder's
// name and its value; values are inserted as they are, never expanded again.
func (l Lang) T(key string, args ...any) string {
	entry := compiled.Find(key)
	if entry == nil {
		return key
	}
	if len(args) == 0 {
		return entry.In(l)
	}
	before, rest, _ := strings.Cut(entry.In(l), "{")
	var text strings.Builder
	text.WriteString(before)
	for part := range strings.SplitSeq(rest, "{") {
		name, after, _ := strings.Cut(part, "}")
		i := 0
		for i < len(args) && args[i] != any(name) {
			i += 2
		}
		if i+1 < len(args) {
			text.WriteString(l.value(args[i+1]) + after)
		} else if rest != "" {
			text.WriteString("{" + part)
		}
	}
	return text.String()
}

func (l Lang) value(v any) string {
	if err, ok := v.(error); ok {
		return l.Error(err)
	}
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice {
		items := make([]string, list.Len())
		for i := range items {
			items[i] = fmt.Sprint(list.Index(i))
		}
		return strings.Join(items, ", ")
	}
	return fmt.Sprint(v)
}
