package ledger

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oasis-rules/oasis/internal/base/store"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// DefaultMaxFile is the size at which a new file starts.
const DefaultMaxFile = 16 << 20

// Why a file was closed, as its successor's first record states it.
const (
	closedFull    = "size"
	closedTorn    = "torn"
	closedKey     = "key"
	closedAltered = "altered"
	closedPruning = "pruning"
)

// Ledger is the numbered files in $OASIS_HOME/ledger.
type Ledger struct {
	Dir     string
	MaxFile int64
	// headFile is the lock, and notes where the ledger ended after the last
	// append. It lies outside Dir so that it outlives the removal of records.
	headFile string
}

// Open returns the ledger of an OASIS home.
func Open(home string) *Ledger {
	return &Ledger{filepath.Join(home, "ledger"), DefaultMaxFile, filepath.Join(home, "ledger.head")}
}

// File is one file of a ledger. Number is 0 if its name has none.
type File struct {
	Path   string
	Number int
}

func (l *Ledger) path(number int) string {
	return filepath.Join(l.Dir, fmt.Sprintf("%06d.jsonl", number))
}

// Files lists the ledger's files in order.
func (l *Ledger) Files() ([]File, error) {
	entries, err := os.ReadDir(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []File
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".jsonl")
		if n, err := strconv.Atoi(name); ok && err == nil && n > 0 {
			files = append(files, File{filepath.Join(l.Dir, entry.Name()), n})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return a.Number - b.Number })
	return files, err
}

// head is the end of the chain: its last whole record, and the size of that record's file.
type head struct {
	Link
	size int64
}

// fallsShortOf reports whether a chain that ends here lacks the noted record.
func (h head) fallsShortOf(noted head) bool {
	if h.File != noted.File {
		return h.File < noted.File
	}
	return h.Records <= noted.Records && h.Hash != noted.Hash
}

const headFormat = "1 %9d %19d %19d %64s %64s\n" // the first number is the format's version

func (l *Ledger) readHead() (h head) {
	data, _ := os.ReadFile(l.headFile) // without it, the files themselves are read
	_, err := fmt.Sscanf(string(data), "1 %d %d %d %s %s", &h.File, &h.size, &h.Records, &h.Hash, &h.Key)
	if err != nil || !IsHex(h.Hash, 64) {
		return head{}
	}
	return h
}

// writeHead overwrites in place, because the file is also the lock.
func (l *Ledger) writeHead(h head) error {
	file, err := os.OpenFile(l.headFile, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, headFormat, h.File, h.size, h.Records, h.Hash, h.Key)
	return errors.Join(err, file.Close())
}

// Head returns the hash of the last record that an append acknowledged, or "".
func (l *Ledger) Head() string { return l.readHead().Hash }

// Append signs events, writes them to disk and returns the last one's record.
// It is safe across processes, and its cost does not depend on the ledger's length.
func (l *Ledger) Append(s signer.Signer, events ...*Event) (*Record, error) {
	return l.appendLocked(s, false, events)
}

func (l *Ledger) appendLocked(s signer.Signer, newFile bool, events []*Event) (record *Record, err error) {
	err = store.Locked(l.headFile, func() error {
		record, err = l.extend(s, newFile, events)
		if errors.Is(err, signer.ErrKeyChanged) {
			record, err = l.extend(s, newFile, events)
		}
		return err
	})
	return record, err
}

// extend writes nothing unless every event was signed, and returns once they are on disk.
func (l *Ledger) extend(s signer.Signer, newFile bool, events []*Event) (record *Record, err error) {
	h, target, closed, err := l.findEnd(hex.EncodeToString(s.Public()))
	if err != nil {
		return nil, err
	}
	if newFile && target == h.File {
		target, closed = target+1, closedPruning
	}
	if closed != "" {
		events = append([]*Event{{Kind: KindContinuation, What: closed, Link: new(h.Link)}}, events...)
	}
	if target != h.File {
		h = head{Link: Link{File: target, Hash: noHash}}
	}
	var lines []byte
	for _, e := range events {
		payload, err := e.encode()
		if err != nil {
			return nil, err
		}
		var line []byte
		if record, line, h.Hash, err = seal(s, e.recordType(), payload, h.Records, h.Hash); err != nil {
			return nil, err
		}
		lines = append(lines, line...)
		h.Records, h.Key = h.Records+1, record.Key
	}
	if err := l.write(target, lines, h.size == 0); err != nil {
		return nil, err
	}
	h.size += int64(len(lines))
	return record, l.writeHead(h)
}

func (l *Ledger) write(number int, lines []byte, isNew bool) error {
	if isNew {
		if err := os.MkdirAll(l.Dir, 0o700); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(l.path(number), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(lines); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil || !isNew {
		return err
	}
	dir, err := os.Open(l.Dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// findEnd returns the end of the chain and the file to append to. If that is a
// new file after others, closed says why.
func (l *Ledger) findEnd(key string) (h head, target int, closed string, err error) {
	files, err := l.Files()
	if err != nil {
		return h, 0, "", err
	}
	noted, target := l.readHead(), 1
	for _, file := range slices.Backward(files) {
		info, err := os.Stat(file.Path)
		if err != nil {
			return h, 0, "", err
		}
		if info.Size() == 0 { // left by a writer that died, and still free
			target = max(target, file.Number)
			continue
		}
		target = max(target, file.Number+1)
		if file.Number == noted.File && info.Size() == noted.size {
			h = noted
			break
		}
		torn := false
		if h, torn, err = readEnd(file, info.Size()); err != nil {
			return h, 0, "", err
		}
		if torn {
			closed = closedTorn
		}
		if h.Hash != "" {
			break
		}
	}
	isLast := target == h.File+1 && len(files) > 0 && files[len(files)-1].Number == h.File
	switch {
	case h.fallsShortOf(noted):
		// Acknowledged records are gone. Citing them keeps that on record.
		return noted, max(target, noted.File+1), closedAltered, nil
	case h.Key != key && h.Key != noted.Key && h.Hash != "":
		h.Key, closed = "", closedAltered // someone else's records, which are not vouched for
	case closed != "" || h.Hash == "":
	case h.Key != key:
		closed = closedKey
	case h.size >= l.MaxFile || !isLast:
		closed = closedFull
	default:
		target = h.File
	}
	return h, target, closed, nil
}

// readEnd finds a file's last whole record, and whether anything torn follows it.
func readEnd(f File, size int64) (h head, torn bool, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return h, false, err
	}
	defer file.Close()
	const window = 16 * signer.MaxMessage
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, size-window), window))
	if err != nil {
		return h, false, err
	}
	torn = !bytes.HasSuffix(tail, []byte("\n"))
	for _, line := range slices.Backward(bytes.Split(bytes.TrimSuffix(tail, []byte("\n")), []byte("\n"))) {
		if r, err := Parse(line); err == nil {
			return head{Link{f.Number, hashOf(r.Signed()), *r.Sequence + 1, r.Key}, size}, torn, nil
		}
		torn = true
	}
	return h, true, nil
}
