// Package wire reads the JSON that hosts and callers send, within a size limit.
package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxMessage leaves room for 16 MiB of parameters written as JSON escapes.
const MaxMessage = 40 << 20

// MaxValues bounds the JSON values in a call.
const MaxValues = 250_000

// The errors for a message beyond MaxMessage, and for a call beyond MaxValues.
const (
	ErrTooLarge LimitError = "the message is too large"
	ErrTooMany  LimitError = "the message has too many JSON values"
)

// LimitError is a limit that a message is beyond.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// SyntaxError is the byte at which a message stops being JSON.
type SyntaxError int64

func (e SyntaxError) Error() string { return fmt.Sprintf("invalid JSON at byte %d", int64(e)) }

// DuplicateError is a key that an object has twice.
type DuplicateError string

func (e DuplicateError) Error() string { return "repeated JSON key " + string(e) }

// TypeError is the JSON pointer of a value of the wrong type.
type TypeError string

func (e TypeError) Error() string { return "JSON value of the wrong type at " + string(e) }

// lenient accepts the lone surrogates that JavaScript hosts write.
var lenient = jsontext.AllowInvalidUTF8(true)

// ReadAll reads one whole message, or returns its start with [ErrTooLarge].
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxMessage+1))
	if len(data) > MaxMessage {
		return data, ErrTooLarge
	}
	return data, err
}

// ReadLine returns the next line with its ending. Of a line longer than limit
// it returns the start and [ErrTooLarge], having skipped the rest.
func ReadLine(r *bufio.Reader, limit int) (line []byte, err error) {
	var parts [][]byte
	size := 0
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		line, err = r.ReadSlice('\n')
		if size += len(line); size <= limit || parts == nil {
			parts = append(parts, bytes.Clone(line))
		}
	}
	if errors.Is(err, io.EOF) && size > 0 {
		err = nil
	}
	if size > limit {
		return parts[0], ErrTooLarge
	}
	if len(parts) == 1 {
		return parts[0], err
	}
	return bytes.Join(parts, nil), err
}

// Decode reads one JSON value. Duplicate keys are an error, because another
// reader might take the other one. The error never quotes a value.
func Decode(data []byte, into any) error {
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), into, lenient)
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return DuplicateError(fault.JSONPointer.LastToken())
		}
		return SyntaxError(fault.ByteOffset)
	}
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return TypeError(cmp.Or(fault.JSONPointer, "/"))
	}
	return err
}

// DecodeCall is [Decode] for a message that holds a call. It refuses one with
// more than MaxValues values, which would take gigabytes to hold.
func DecodeCall(data []byte, into any) error {
	if len(data) > 2*MaxValues {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(data, []byte("\uFEFF"))), lenient)
		for count := 0; ; count++ {
			if _, err := decoder.ReadToken(); err != nil {
				break // the end, or a fault that Decode will name
			} else if count > MaxValues {
				return ErrTooMany
			}
		}
	}
	return Decode(data, into)
}

// Write writes a value as one line of JSON.
func Write(w io.Writer, value any) error {
	data, err := json.Marshal(value, lenient, json.Deterministic(true))
	if err == nil {
		_, err = w.Write(append(data, '\n'))
	}
	return err
}

// Member returns a string or number in an object that may be broken further on, or nil.
func Member(data []byte, key string) jsontext.Value {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient, jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' {
			return nil
		}
		wanted := name.String() == key
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		if wanted && (value.Kind() == '"' || value.Kind() == '0') {
			return value.Clone()
		}
	}
}

// MapStrings returns a copy of a JSON value with each string and name changed.
func MapStrings(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = MapStrings(item, change)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(v))
		for name, item := range v {
			members[change(name)] = MapStrings(item, change)
		}
		return members
	}
	return value
}
