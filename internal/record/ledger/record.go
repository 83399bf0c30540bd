// Package ledger keeps the signed, hash-chained record of decisions, in GEF 1.0.
package ledger

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

const (
	gefVersion = "1.0"
	timeLayout = "2006-01-02T15:04:05.000Z"
	// MaxPayload keeps a record's signed bytes within what any signer takes.
	MaxPayload = signer.MaxMessage - 448
)

// The record types that OASIS writes.
const (
	Intent    = "intent"
	Execution = "execution"
	Result    = "result"
	Failure   = "failure"
)

var (
	recordTypes = []string{
		Intent, Execution, Result, Failure,
		"genesis", "tool_call", "agent_registration", "delegation", "heartbeat", "tombstone", "admin_action",
	}
	noHash = strings.Repeat("0", 64)
)

// Record is one line of a ledger.
type Record struct {
	Agent     string         `json:"agent_id"`
	Previous  string         `json:"causal_hash"`
	Version   string         `json:"gef_version"`
	Nonce     string         `json:"nonce"`
	Payload   jsontext.Value `json:"payload"` // canonical
	ID        string         `json:"record_id"`
	Type      string         `json:"record_type"`
	Sequence  *int64         `json:"sequence"`
	Key       string         `json:"signer_public_key"`
	Timestamp string         `json:"timestamp"`
	Signature string         `json:"signature"`
}

// Signed returns the RFC 8785 form of every field but the signature.
func (r *Record) Signed() []byte {
	b := make([]byte, 0, len(r.Payload)+576)
	text := func(name, value string) {
		b, _ = jsontext.AppendQuote(append(b, name...), value) // decoding has refused invalid UTF-8
	}
	text(`{"agent_id":`, r.Agent)
	text(`,"causal_hash":`, r.Previous)
	text(`,"gef_version":`, r.Version)
	text(`,"nonce":`, r.Nonce)
	b = append(append(b, `,"payload":`...), r.Payload...)
	text(`,"record_id":`, r.ID)
	text(`,"record_type":`, r.Type)
	b = strconv.AppendInt(append(b, `,"sequence":`...), *r.Sequence, 10)
	text(`,"signer_public_key":`, r.Key)
	text(`,"timestamp":`, r.Timestamp)
	return append(b, '}')
}

func hashOf(signed []byte) string {
	sum := sha256.Sum256(signed)
	return hex.EncodeToString(sum[:])
}

// Time returns when the record was written.
func (r *Record) Time() time.Time {
	t, _ := time.Parse(timeLayout, r.Timestamp) // checked by Parse
	return t
}

// ShortID returns the start of the record's id, which commands accept for it.
func (r *Record) ShortID() string { return ShortID(r.ID) }

// ShortID is [Record.ShortID] for an id alone.
func ShortID(id string) string {
	id = strings.TrimPrefix(id, "gef-")
	return id[:min(len(id), 8)]
}

// Encode returns a payload in canonical form.
func Encode(payload any) (jsontext.Value, error) {
	data, err := json.Marshal(payload, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return canonical(data)
}

// seal signs a new record and returns it with its line and its hash.
func seal(
	s signer.Signer, kind string, payload jsontext.Value, sequence int64, previous string,
) (r *Record, line []byte, hash string, err error) {
	if len(payload) > MaxPayload {
		return nil, nil, "", i18n.Msg("ledger.too_large", "size", len(payload), "max", MaxPayload)
	}
	var random [32]byte
	_, _ = rand.Read(random[:]) // never fails
	id := random[16:]
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // a version 4 UUID
	r = &Record{
		Agent: "oasis", Version: gefVersion, Type: kind, Payload: payload,
		ID:    fmt.Sprintf("gef-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		Nonce: hex.EncodeToString(random[:16]), Previous: previous, Sequence: &sequence,
		Key: hex.EncodeToString(s.Public()), Timestamp: time.Now().UTC().Format(timeLayout),
	}
	signed := r.Signed()
	signature, err := s.Sign(signed)
	r.Signature = base64.RawURLEncoding.EncodeToString(signature)
	line = slices.Concat(signed[:len(signed)-1], []byte(`,"signature":"`+r.Signature+"\"}\n"))
	return r, line, hashOf(signed), err
}

// Parse reads a line and checks its schema, but not its signature.
func Parse(line []byte) (*Record, error) {
	var r Record
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &r); err != nil {
		return nil, i18n.Msg("ledger.not_json")
	}
	_, badTime := time.Parse(timeLayout, r.Timestamp)
	for _, field := range [...]struct {
		name  string
		valid bool
	}{
		{"gef_version", r.Version == gefVersion},
		{"record_id", r.ID != ""},
		{"record_type", slices.Contains(recordTypes, r.Type)},
		{"agent_id", r.Agent != ""},
		{"signer_public_key", IsHex(r.Key, 64)},
		{"sequence", r.Sequence != nil && *r.Sequence >= 0},
		{"nonce", IsHex(r.Nonce, 32)},
		{"timestamp", badTime == nil && len(r.Timestamp) == len(timeLayout)},
		{"causal_hash", IsHex(r.Previous, 64)},
		{"signature", r.Signature != ""},
	} {
		if !field.valid {
			return nil, i18n.Msg("ledger.bad_field", "field", field.name)
		}
	}
	var err error
	r.Payload, err = canonical(r.Payload)
	return &r, err
}

// IsHex reports whether text is so many lower-case hex digits.
func IsHex(text string, digits int) bool {
	for i := range len(text) {
		c := text[i]
		isDigit, isLetter := '0' <= c && c <= '9', 'a' <= c && c <= 'f'
		if !isDigit && !isLetter {
			return false
		}
	}
	return len(text) == digits
}

// canonical refuses a large number that RFC 8785 would round: the signature
// could not tell it from its neighbours.
func canonical(raw jsontext.Value) (jsontext.Value, error) {
	payload := raw.Clone()
	if payload.Kind() != '{' || payload.Canonicalize() != nil {
		return nil, i18n.Msg("ledger.bad_field", "field", "payload")
	}
	if bytes.Equal(payload, raw) {
		return payload, nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(raw)); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return payload, nil //nolint:nilerr // the end: raw is known to be valid
		}
		if token.Kind() == '0' && !survivesRounding(token.String()) {
			return nil, i18n.Msg("ledger.rounded", "number", token.String()[:min(len(token.String()), 40)])
		}
	}
}

func survivesRounding(number string) bool {
	f, err := strconv.ParseFloat(number, 64)
	if math.Abs(f) < 1<<53 {
		return true
	}
	if errors.Is(err, strconv.ErrRange) || len(number) > 400 {
		return false
	}
	written, _ := new(big.Rat).SetString(number)
	shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	if written == nil {
		return false
	}
	return written.Cmp(shortest) == 0 || written.Cmp(new(big.Rat).SetFloat64(f)) == 0
}

// validSignature checks the record's signature over its signed bytes.
func (r *Record) validSignature(signed []byte) bool {
	key, _ := hex.DecodeString(r.Key) // checked by Parse
	signature, err := base64.RawURLEncoding.Strict().DecodeString(r.Signature)
	return err == nil && len(r.Signature) == 86 && ed25519.Verify(key, signed, signature)
}
