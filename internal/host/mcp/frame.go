package mcp

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/wire"
)

// The error codes: JSON-RPC's, and one outside the range that it and MCP reserve.
const (
	codeParse    = -32700
	codeInvalid  = -32600
	codeInternal = -32603
	codeRefused  = 403
)

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
)

// object is a JSON object whose members are left as they were written.
type object map[string]jsontext.Value

func (o object) text(key string) (text string) {
	_ = wire.Decode(o[key], &text) // anything else reads as ""
	return text
}

func (o object) child(key string) object { return objectOf(o[key]) }

func objectOf(raw jsontext.Value) (o object) {
	_ = wire.Decode(raw, &o) // anything else reads as empty
	return o
}

// unambiguous refuses a key that differs from a known one only in case, which some servers would take for it.
func (o object) unambiguous(known ...string) error {
	for key := range o {
		for _, name := range known {
			if key != name && strings.EqualFold(key, name) {
				return i18n.Msg("input.duplicate", "key", name)
			}
		}
	}
	return nil
}

// frame is one message of a line.
type frame struct {
	object
	raw jsontext.Value
}

// split reads a line as one message or a batch. It refuses whatever another
// reader could take differently.
func split(line []byte) (frames []frame, batch bool, err error) {
	line = trim(line)
	if bytes.IndexByte(line, '\r') >= 0 { // some servers end a line there
		return nil, false, i18n.Msg("mcp.carriage_return")
	}
	raws := []jsontext.Value{line}
	if batch = bytes.HasPrefix(line, []byte("[")); batch {
		raws = nil
		err = wire.Decode(line, &raws)
	}
	for i := 0; i < len(raws) && err == nil; i++ {
		f := frame{raw: raws[i]}
		if err = wire.Decode(f.raw, &f.object); err == nil {
			err = f.unambiguous("id", "method", "params", "result")
		}
		frames = append(frames, f)
	}
	return frames, batch, err
}

func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))) }

func isJSON(line []byte) bool {
	return jsontext.Value(trim(line)).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// key returns one spelling for all the ways to write an id.
func key(id jsontext.Value) string {
	id = id.Clone()
	_ = id.Canonicalize(jsontext.CanonicalizeRawInts(false)) // an absent id stays empty
	return string(id)
}

func encode(value any) jsontext.Value {
	// It is given only JSON's own types.
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return data
}

func message(members map[string]any) []byte {
	members["jsonrpc"] = "2.0"
	return append(encode(members), '\n')
}

func failure(id jsontext.Value, code int, text string) []byte {
	return message(map[string]any{"id": id, "error": map[string]any{"code": code, "message": text}})
}

// offersForms reports whether client capabilities include elicitation by form.
func offersForms(capabilities object) bool {
	modes := capabilities.child("elicitation")
	if len(modes) == 0 {
		return modes != nil // naming no mode means forms
	}
	return modes["form"] != nil
}
