package mcp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// content is what a model could read in a message: each of its strings once, with blobs decoded.
type content struct {
	texts   []any    // strings, in the form that the gate takes
	written []string // each text as the message has it
	seen    map[[2]string]bool
}

func contentOf(raw jsontext.Value) (*content, error) {
	// JSON has numbers that no float holds.
	dropNumbers := json.UnmarshalFromFunc(func(in *jsontext.Decoder, _ *any) error {
		if in.PeekKind() == '0' {
			return in.SkipValue()
		}
		return errors.ErrUnsupported // decoded as usual
	})
	var value any
	err := json.Unmarshal(raw, &value, jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(dropNumbers))
	c := &content{seen: map[[2]string]bool{}}
	c.collect(value)
	return c, err
}

func (c *content) add(written, text string) {
	if pair := [2]string{written, text}; !c.seen[pair] {
		c.seen[pair] = true
		c.texts, c.written = append(c.texts, text), append(c.written, written)
	}
}

func (c *content) collect(value any) {
	switch v := value.(type) {
	case string:
		c.add(v, v)
	case []any:
		for _, item := range v {
			c.collect(item)
		}
	case map[string]any:
		mimeType, _ := v["mimeType"].(string)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			c.add(name, name)
			isMedia := name == "data" && mimeType != ""
			isBlob := name == "blob" || isMedia
			if encoded, ok := v[name].(string); ok && isBlob {
				c.add(encoded, blobText(encoded, mimeType))
			} else {
				c.collect(v[name])
			}
		}
	}
}

// masked returns the message with other texts in the place of its own. All else keeps its value and its order.
func (c *content) masked(raw jsontext.Value, texts []any) (jsontext.Value, error) {
	changes := map[string]string{}
	for i, written := range c.written {
		text, _ := texts[i].(string)
		switch {
		case texts[i] == c.texts[i]:
		case c.texts[i] == any(written):
			changes[written] = text
		default:
			changes[written] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	var rewritten bytes.Buffer
	lenient := jsontext.AllowInvalidUTF8(true)
	in, out := jsontext.NewDecoder(bytes.NewReader(raw), lenient), jsontext.NewEncoder(&rewritten, lenient)
	for {
		token, err := in.ReadToken()
		if err != nil {
			return nil, err
		}
		if text, ok := changes[token.String()]; ok && token.Kind() == '"' {
			token = jsontext.String(text)
		}
		if err := out.WriteToken(token); err != nil || in.StackDepth() == 0 {
			return bytes.TrimSpace(rewritten.Bytes()), err
		}
	}
}

// blobText returns the text in base64 data: none for a picture or other binary
// data, and the string itself if it is not base64 at all.
func blobText(encoded, mimeType string) string {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(encoded), ""), "="))
	switch {
	case err != nil:
		return encoded
	case utf8.Valid(data) || isTextType(mimeType):
		text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // replaces what is invalid
		return string(text)
	case strings.Contains(encoded, " "): // plain words may happen to be valid base64
		return encoded
	}
	return ""
}

func isTextType(mimeType string) bool {
	return slices.ContainsFunc([]string{"text/", "json", "xml", "yaml"}, func(sign string) bool {
		return strings.Contains(strings.ToLower(mimeType), sign)
	})
}
