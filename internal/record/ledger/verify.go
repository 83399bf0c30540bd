package ledger

import (
	"hash/maphash"
	"runtime"
	"slices"

	"github.com/oasis-rules/oasis/i18n"
)

// The names of violations. The first four are GEF's.
const (
	Schema           = "schema"
	SequenceGap      = "sequence_gap"
	ChainBreak       = "chain_break"
	InvalidSignature = "invalid_signature"
	Duplicate        = "duplicate"
	WrongKey         = "wrong_key"
	MissingFile      = "missing_file"
	HeadMissing      = "head_missing"
)

// maxListed bounds the violations that a report lists; all are counted.
const maxListed = 1000

// Violation is a fault at a line of a file.
type Violation struct {
	Name string
	File string
	Line int
	Why  error
}

// Report is the result of a verification.
type Report struct {
	Records    int64
	Files      int
	Head       string   // hash of the last record
	Signers    []string // keys, in the order of their use
	Torn       int      // lines torn by a crash, which the next file accounts for
	Count      int      // of violations
	Violations []Violation
}

// Verifier says what a ledger must satisfy beyond its own chain.
type Verifier struct {
	// Keys, if given, are the only ones that may have signed.
	Keys []string
	// LastKey must have signed the last file, which vouches for the keys before it.
	LastKey string
	// Heads are hashes of records that must be present.
	Heads []string
	// Whole is set if the files are all of a ledger, so that none may be missing before them.
	Whole bool
	// Progress, if set, is told the bytes done so far.
	Progress func(done int64)
}

// checked is a line after the work that needs no other line.
type checked struct {
	line
	record *Record
	err    error
	hash   string
	signed bool
}

type batch struct {
	lines []checked
	done  chan struct{}
}

// Verify streams files through every core. The error is about reading them.
func (v Verifier) Verify(files []File) (Report, error) {
	c := chain{Verifier: v, seed: maphash.MakeSeed(), ids: map[uint64]struct{}{}, wanted: slices.Clone(v.Heads)}
	for _, file := range files {
		c.open(file)
		if err := checkLines(file.Path, c.add); err != nil {
			return c.Report, err
		}
		c.close()
	}
	c.finish()
	return c.Report, nil
}

// checkLines parses and checks lines in parallel, and hands them to visit in order.
func checkLines(path string, visit func(*checked)) error {
	ordered := make(chan *batch, 4*runtime.GOMAXPROCS(0))
	var err error
	go func() {
		defer close(ordered)
		var lines []checked
		size := 0
		flush := func() {
			b := &batch{lines, make(chan struct{})}
			ordered <- b
			go b.check()
			lines, size = make([]checked, 0, len(lines)), 0
		}
		err = eachLine(path, 0, func(l line) bool {
			lines = append(lines, checked{line: l})
			size += len(l.text) + 256
			if size > 1<<17 {
				flush()
			}
			return true
		})
		flush()
	}()
	for b := range ordered {
		<-b.done
		for i := range b.lines {
			visit(&b.lines[i])
		}
	}
	return err
}

func (b *batch) check() {
	defer close(b.done)
	for i := range b.lines {
		c := &b.lines[i]
		if c.record, c.err = Parse(c.text); c.err == nil {
			signed := c.record.Signed()
			c.hash, c.signed = hashOf(signed), c.record.validSignature(signed)
		}
	}
}

// chain makes the checks that need the records in order.
type chain struct {
	Verifier
	Report
	// Ids and nonces are kept as hashes under a random seed, to save memory.
	seed        maphash.Seed
	ids, nonces map[uint64]struct{}
	wanted      []string
	done        int64

	file     File
	first    *Record // of the file
	last     checked // the last record
	skipped  bool    // a line since then did not parse
	torn     []Violation
	pruned   *Link // what the oldest file continues, until a checkpoint accounts for it
	prunedAt Violation
}

func (c *chain) report(name string, line int, key string, args ...any) {
	c.list(Violation{name, c.file.Path, line, i18n.Msg(key, args...)})
}

func (c *chain) list(violations ...Violation) {
	c.Count += len(violations)
	c.Violations = append(c.Violations, violations[:min(len(violations), maxListed-len(c.Violations))]...)
}

func (c *chain) open(file File) {
	previous := c.file
	c.file, c.first, c.nonces = file, nil, map[uint64]struct{}{}
	c.Files++
	if previous.Number > 0 && file.Number != previous.Number+1 {
		c.report(MissingFile, 1, "verify.missing_file", "number", previous.Number+1)
	}
}

func (c *chain) close() {
	// A writer that died may leave an empty file after others.
	if c.first == nil && len(c.torn) == 0 && c.Records == 0 && !c.skipped {
		c.report(Schema, 1, "verify.empty")
	}
}

func (c *chain) add(l *checked) {
	c.done += int64(l.size)
	if c.Progress != nil && l.number%1024 == 0 {
		c.Progress(c.done)
	}
	if l.err != nil && !l.ended {
		c.torn = append(c.torn, Violation{Schema, c.file.Path, l.number, i18n.Msg("verify.torn")})
		return
	} else if l.err != nil {
		c.skipped = true
		c.list(Violation{Schema, c.file.Path, l.number, l.err})
		return
	}
	r := l.record
	sequence, previous := int64(0), noHash
	if c.first == nil {
		c.begin(l)
	} else {
		sequence, previous = *c.last.record.Sequence+1, c.last.hash
	}
	if !l.signed {
		c.report(InvalidSignature, l.number, "verify.signature")
	}
	if *r.Sequence != sequence {
		c.report(SequenceGap, l.number, "verify.sequence", "found", *r.Sequence, "expected", sequence)
	}
	if r.Previous != previous {
		c.report(ChainBreak, l.number, "verify.chain")
	}
	if r.Key != c.first.Key {
		c.report(WrongKey, l.number, "verify.key_changed")
	}
	if r.Agent != c.first.Agent {
		c.report(Schema, l.number, "ledger.bad_field", "field", "agent_id")
	}
	c.unique(c.ids, r.ID, "record_id", l.number)
	c.unique(c.nonces, r.Nonce, "nonce", l.number)
	if c.pruned != nil && r.Type == Result && r.Event().standsInFor(c.pruned) {
		c.pruned = nil
	}
	c.wanted = slices.DeleteFunc(c.wanted, func(hash string) bool { return hash == l.hash })
	c.Records++
	c.last, c.Head, c.skipped = *l, l.hash, false
}

// begin checks that a file's first record cites the end of the file before it.
func (c *chain) begin(l *checked) {
	c.first = l.record
	e := l.record.Event()
	continues := e.Kind == KindContinuation && e.Link != nil
	follows := continues && e.Link.Hash == c.Head
	vouchedKey := ""
	if continues {
		vouchedKey = e.Link.Key
	}
	c.noteSigner(l, vouchedKey)
	switch {
	case c.Records > 0 && !follows:
		c.report(ChainBreak, l.number, "verify.link")
	case c.Records == 0 && c.Whole && continues && e.Link.Hash != "":
		c.pruned = e.Link
		missing := i18n.Msg("verify.missing_file", "number", e.Link.File)
		c.prunedAt = Violation{MissingFile, c.file.Path, l.number, missing}
	case c.Records == 0 && c.Whole && !continues && c.file.Number > 1:
		c.report(MissingFile, l.number, "verify.missing_file", "number", c.file.Number-1)
	case continues && e.What == closedTorn:
		c.Torn, c.torn = c.Torn+len(c.torn), nil
	}
	c.list(c.torn...)
	c.torn = nil
}

// noteSigner checks the key of a new file, which vouches for the key before it.
func (c *chain) noteSigner(l *checked, vouchedKey string) {
	key, previous := l.record.Key, c.lastSigner()
	if key == previous {
		return
	}
	c.Signers = append(c.Signers, key)
	switch {
	case c.Keys != nil && !slices.Contains(c.Keys, key):
		c.report(WrongKey, l.number, "verify.foreign_key", "key", key)
	case c.Keys == nil && previous != "" && previous != vouchedKey:
		c.report(WrongKey, l.number, "verify.unvouched", "key", previous)
	}
}

func (c *chain) lastSigner() string {
	if len(c.Signers) == 0 {
		return ""
	}
	return c.Signers[len(c.Signers)-1]
}

// standsInFor reports whether the event is a checkpoint for the file that a link ends, or for a later one.
func (e *Event) standsInFor(pruned *Link) bool {
	if e.Kind != KindCheckpoint || e.Link == nil {
		return false
	}
	return e.Link.File > pruned.File || *e.Link == *pruned
}

func (c *chain) unique(seen map[uint64]struct{}, value, field string, line int) {
	before := len(seen)
	seen[maphash.String(c.seed, value)] = struct{}{}
	if len(seen) == before {
		c.report(Duplicate, line, "verify.duplicate", "field", field)
	}
}

func (c *chain) finish() {
	c.list(c.torn...)
	if c.pruned != nil {
		c.list(c.prunedAt)
	}
	if last := c.lastSigner(); c.LastKey != "" && last != "" && last != c.LastKey {
		c.report(WrongKey, 1, "verify.foreign_key", "key", last)
	}
	for _, hash := range c.wanted {
		c.report(HeadMissing, c.last.number+1, "verify.head", "hash", hash)
	}
}
