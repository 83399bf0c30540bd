package ledger

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oasis-rules/oasis/i18n"
)

// maxLine bounds the memory that one line can take.
const maxLine = 4 << 20

// line is a line of a file. Past maxLine its text is cut, so it does not parse.
type line struct {
	text   []byte
	number int
	size   int
	ended  bool // with a newline
}

// eachLine calls visit with the lines that are not blank, from an offset on.
func eachLine(path string, offset int64, visit func(line) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if offset > 0 {
		if _, err := file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
	}
	reader := bufio.NewReaderSize(file, 1<<18)
	for l := (line{number: 1}); ; {
		part, err := reader.ReadSlice('\n')
		l.size += len(part)
		if len(l.text) < maxLine {
			l.text = append(l.text, part...)
		} else {
			l.text[0] = '!'
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		l.ended = err == nil
		blank := len(bytes.TrimSpace(l.text)) == 0
		goOn := blank || visit(l)
		if !goOn || !l.ended {
			return nil
		}
		l.number, l.text = l.number+1, nil
		if !blank {
			l.size = 0 // a blank line's size counts towards the next
		}
	}
}

// Entry is a record and where it stands.
type Entry struct {
	*Record
	File File
	Line int
}

// Each calls visit with the records of files in order. It checks no signature
// and skips what does not parse: that is for [Verifier].
func Each(files []File, visit func(Entry)) error { return Mentioning(files, "", visit) }

// Last returns the last n records that keep accepts, reading no older files than it must.
func Last(files []File, n int, keep func(Entry) bool) (last []Entry, err error) {
	for i := len(files) - 1; i >= 0 && len(last) < n && err == nil; i-- {
		var found []Entry
		err = Each(files[i:i+1], func(e Entry) {
			if keep(e) {
				found = append(found[max(0, len(found)+len(last)+1-n):], e)
			}
		})
		last = append(found, last...)
	}
	return last, err
}

// Mentioning is [Each] for the records whose line holds a text. It parses no others.
func Mentioning(files []File, text string, visit func(Entry)) error {
	wanted := []byte(text)
	for _, file := range files {
		err := eachLine(file.Path, 0, func(l line) bool {
			if !bytes.Contains(l.text, wanted) {
				return true
			}
			if r, err := Parse(l.text); err == nil {
				visit(Entry{r, file, l.number})
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Find returns the one record whose id starts with prefix, with or without "gef-".
func Find(files []File, prefix string) (Entry, error) {
	short := strings.TrimPrefix(strings.ToLower(prefix), "gef-")
	var found []Entry
	err := Mentioning(files, short, func(entry Entry) {
		if len(found) < 2 && strings.HasPrefix(strings.TrimPrefix(entry.ID, "gef-"), short) {
			found = append(found, entry)
		}
	})
	if err != nil {
		return Entry{}, err
	}
	switch len(found) {
	case 0:
		return Entry{}, i18n.Msg("ledger.no_record", "id", prefix)
	case 1:
		return found[0], nil
	}
	return Entry{}, i18n.Msg("ledger.ambiguous", "id", prefix)
}

// Follower reads the records that are appended after it was made.
type Follower struct {
	ledger *Ledger
	file   int
	offset int64
}

// Follow starts at the ledger's present end.
func (l *Ledger) Follow() *Follower {
	h := l.readHead()
	return &Follower{l, h.File, h.size}
}

// Run calls visit with each new record until ctx ends.
func (f *Follower) Run(ctx context.Context, visit func(Entry)) error {
	for {
		files, err := f.ledger.Files()
		for _, file := range slices.DeleteFunc(files, func(file File) bool { return file.Number < f.file }) {
			if file.Number > f.file {
				f.file, f.offset = file.Number, 0
			}
			err = errors.Join(err, eachLine(file.Path, f.offset, func(l line) bool {
				if !l.ended {
					return false // still being written
				}
				f.offset += int64(l.size)
				if r, err := Parse(l.text); err == nil {
					visit(Entry{Record: r, File: file})
				}
				return true
			}))
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
	}
}
