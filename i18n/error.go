package i18n

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/base/tomlfile"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// Message is a catalog message whose language is chosen when it is shown.
// It is also an error, which reads in English.
type Message struct {
	Key  string
	Args []any
}

// Msg returns the message for key; args are as for [Lang.T].
func Msg(key string, args ...any) *Message { return &Message{key, args} }

// In returns the message in lang.
func (m *Message) In(lang Lang) string { return lang.T(m.Key, m.Args...) }

func (m *Message) Error() string { return m.In(English) }

// Unwrap returns the errors among the message's arguments.
func (m *Message) Unwrap() []error {
	var causes []error
	for _, arg := range m.Args {
		if err, ok := arg.(error); ok {
			causes = append(causes, err)
		}
	}
	return causes
}

var systemErrors = map[syscall.Errno]string{
	syscall.ENOENT:  "os.not_found",
	syscall.EACCES:  "os.denied",
	syscall.EPERM:   "os.denied",
	syscall.EROFS:   "os.read_only",
	syscall.ENOSPC:  "os.full",
	syscall.ENOTDIR: "os.not_folder",
	syscall.EISDIR:  "os.is_folder",
}

// Error describes err in l, as far as its causes are known to the catalog.
func (l Lang) Error(err error) string {
	if message := baseMessage(err); message != nil {
		return message.In(l)
	}
	switch e := err.(type) { //nolint:errorlint // each layer words itself; a wrapped one keeps its context
	case *Message:
		return e.In(l)
	case *tomlfile.Error:
		return l.T("file.invalid", "file", e.File, "line", e.Line, "cause", tomlCause(e))
	case *fs.PathError:
		return e.Path + ": " + l.Error(e.Err)
	case interface{ Unwrap() []error }:
		var lines []string
		for _, each := range e.Unwrap() {
			lines = append(lines, l.Error(each))
		}
		return strings.Join(lines, "\n")
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && systemErrors[errno] != "" {
		return strings.Replace(err.Error(), errno.Error(), l.T(systemErrors[errno]), 1)
	}
	return err.Error()
}

// baseMessage words an error of the packages below the catalog. It returns nil for any other.
func baseMessage(err error) *Message {
	switch e := err.(type) { //nolint:errorlint // as in Error
	case *store.Error:
		if e.Writing {
			return Msg("file.unwritable", "file", e.File, "cause", e.Err)
		}
		return Msg("file.unreadable", "file", e.File, "cause", e.Err)
	case store.TooNewError:
		return Msg("file.too_new", "version", int(e), "known", store.Version)
	case wire.SyntaxError:
		return Msg("input.not_json", "offset", int64(e))
	case wire.DuplicateError:
		return Msg("input.duplicate", "key", string(e))
	case wire.TypeError:
		return Msg("input.wrong_type", "key", string(e))
	case wire.LimitError:
		if e == wire.ErrTooLarge {
			return Msg("input.too_large", "max", wire.MaxMessage>>20)
		}
		return Msg("input.too_many", "max", wire.MaxValues)
	}
	return nil
}

func tomlCause(e *tomlfile.Error) error {
	_, own := errors.AsType[*Message](e.Err)
	switch {
	case own:
		return e.Err
	case strings.HasPrefix(e.UnknownKey, "override."):
		return Msg("file.unknown_override", "key", e.UnknownKey)
	case e.UnknownKey != "":
		return Msg("file.unknown_key", "key", e.UnknownKey)
	case e.Expected != "":
		return Msg("file.wrong_form", "form", e.Expected)
	case e.Typographic:
		return Msg("file.typographic")
	}
	return Msg("file.syntax", "cause", strings.TrimPrefix(e.Err.Error(), "toml: "))
}
