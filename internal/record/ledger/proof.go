package ledger

import (
	"encoding/hex"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

const proofVersion = 1

// Proof shows, without the ledger, that a record is in it.
type Proof struct {
	Version int `json:"oasis_proof"`
	Inclusion
	// Plan proves the approved plan whose step the record cites.
	Plan *Inclusion `json:"plan,omitempty"`
}

// Inclusion is an RFC 6962 audit path. The leaves are the signed bytes of one
// file's records, so a record's sequence is its index.
type Inclusion struct {
	Record jsontext.Value `json:"record"`
	Path   []string       `json:"path"`
	// Root is a signed record that states the tree's size and hash.
	Root jsontext.Value `json:"root"`
}

// Prove returns the proof for the record with an id.
func Prove(files []File, s signer.Signer, id string) (*Proof, error) {
	entry, err := Find(files, id)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Version: proofVersion}
	if proof.Inclusion, err = include(entry, s); err != nil {
		return nil, err
	}
	if fit := entry.Event().Fit; fit != nil && fit.Step > 0 {
		// A plan whose file has been pruned can no longer be proved, but the call can.
		if intent, missing := Find(files, fit.Record); missing == nil {
			proof.Plan = &Inclusion{}
			*proof.Plan, err = include(intent, s)
		}
	}
	return proof, err
}

func include(entry Entry, s signer.Signer) (in Inclusion, err error) {
	var (
		stored []tlog.Hash
		size   int64
		last   = noHash
		broken bool
	)
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	// Signing the root of an altered file would vouch for it.
	err = checkLines(entry.File.Path, func(l *checked) {
		if l.err != nil && !l.ended {
			return
		}
		follows := l.signed && l.record.Previous == last && l.record.Key == entry.Key
		broken = broken || !follows
		if !broken {
			hashes, _ := tlog.StoredHashes(size, l.record.Signed(), reader)
			stored, size, last = append(stored, hashes...), size+1, l.hash
		}
	})
	if err != nil {
		return in, err
	}
	path, err := tlog.ProveRecord(size, *entry.Sequence, reader)
	if err != nil || broken {
		return in, i18n.Msg("ledger.prove_unverified", "file", entry.File.Path)
	}
	for _, hash := range path {
		in.Path = append(in.Path, hex.EncodeToString(hash[:]))
	}
	root, _ := tlog.TreeHash(size, reader)
	tree := &Link{File: entry.File.Number, Hash: hex.EncodeToString(root[:]), Records: size}
	payload, _ := (&Event{Kind: KindRoot, Link: tree}).encode() // has only plain fields
	if _, in.Root, _, err = seal(s, Result, payload, 0, noHash); err != nil {
		return in, err
	}
	in.Record, err = json.Marshal(entry.Record)
	return in, err
}

// ParseProof reads a proof, and reports false if data is something else.
func ParseProof(data []byte) (*Proof, bool) {
	var proof Proof
	return &proof, json.Unmarshal(data, &proof) == nil && proof.Version == proofVersion
}

// Proven is what a valid proof shows.
type Proven struct {
	Record  *Record
	Signers []string // the keys of its records and roots
	Step    int      // of the approved plan, or 0
}

// Check verifies the proof. keys, if given, are the only ones that may have signed any part of it.
func (p *Proof) Check(keys []string) (Proven, error) {
	record, rootKey, err := p.check()
	if err != nil {
		return Proven{}, err
	}
	proven := Proven{Record: record, Signers: []string{record.Key, rootKey}}
	if p.Plan != nil {
		intent, planKey, err := p.Plan.check()
		if err != nil {
			return Proven{}, err
		}
		fit, plan := record.Event().Fit, intent.Event().Plan
		if fit == nil || plan == nil || fit.Record != intent.ID || fit.Step < 1 || fit.Step > len(plan.Steps) {
			return Proven{}, i18n.Msg("verify.wrong_plan")
		}
		proven.Step, proven.Signers = fit.Step, append(proven.Signers, intent.Key, planKey)
	}
	proven.Signers = slices.Compact(slices.Sorted(slices.Values(proven.Signers)))
	for _, key := range proven.Signers {
		if keys != nil && !slices.Contains(keys, key) {
			return Proven{}, i18n.Msg("verify.foreign_key", "key", key)
		}
	}
	return proven, nil
}

func parseSigned(line []byte) (*Record, error) {
	r, err := Parse(line)
	if err == nil && !r.validSignature(r.Signed()) {
		return nil, i18n.Msg("verify.signature")
	}
	return r, err
}

func (in *Inclusion) check() (record *Record, rootKey string, err error) {
	if record, err = parseSigned(in.Record); err != nil {
		return nil, "", err
	}
	root, err := parseSigned(in.Root)
	if err != nil {
		return nil, "", err
	}
	tree := root.Event()
	if tree.Kind != KindRoot || tree.Link == nil {
		return nil, "", i18n.Msg("verify.not_included")
	}
	var hashes []tlog.Hash
	for _, text := range slices.Concat(in.Path, []string{tree.Link.Hash}) {
		if !IsHex(text, 2*tlog.HashSize) {
			return nil, "", i18n.Msg("verify.not_included")
		}
		data, _ := hex.DecodeString(text)
		hashes = append(hashes, tlog.Hash(data))
	}
	n := len(in.Path)
	leaf := tlog.RecordHash(record.Signed())
	if tlog.CheckRecord(hashes[:n], tree.Link.Records, hashes[n], *record.Sequence, leaf) != nil {
		return nil, "", i18n.Msg("verify.not_included")
	}
	return record, root.Key, nil
}
