package tomlfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Set returns a valid TOML document with the key at path set to a string or
// boolean. Comments and layout stay. The result is invalid if a new key belongs
// to an inline table, so the caller decodes it before keeping it.
func Set(data []byte, path []string, value any) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, newline...)
	}
	parent, name := path[:len(path)-1], path[len(path)-1]
	line, text, err := assignment(name, value)
	if err != nil {
		return nil, err
	}
	lineAfter := func(r unstable.Range) int {
		end := int(r.Offset + r.Length)
		return end + bytes.IndexByte(data[end:], '\n') + 1
	}
	var (
		parser   unstable.Parser
		table    []string
		insertAt = -1
	)
	if len(parent) == 0 {
		insertAt = 0
	}
	for parser.Reset(data); parser.NextExpression(); {
		node := parser.Expression()
		keys, last := keysOf(node)
		if node.Kind != unstable.KeyValue {
			table = keys
		} else if old := find(node, table, path); old != nil {
			return slices.Concat(data[:old.Raw.Offset], []byte(text), data[old.Raw.Offset+old.Raw.Length:]), nil
		} else {
			last = node.Raw
		}
		if slices.Equal(table, parent) {
			insertAt = lineAfter(last)
		}
	}
	if insertAt < 0 {
		header := make([]string, len(parent))
		for i, key := range parent {
			header[i], _, _ = assignment(key, true)
			header[i] = strings.TrimSuffix(header[i], " = true")
		}
		insertAt, line = len(data), newline+"["+strings.Join(header, ".")+"]"+newline+line
	}
	return slices.Concat(data[:insertAt], []byte(line+newline), data[insertAt:]), parser.Error()
}

// assignment returns "name = value" and the value alone, both quoted as TOML needs.
func assignment(name string, value any) (line, text string, err error) {
	whole, err := toml.Marshal(map[string]any{name: value})
	alone, _ := toml.Marshal(map[string]any{"v": value})
	return strings.TrimSpace(string(whole)), strings.TrimSpace(strings.TrimPrefix(string(alone), "v = ")), err
}

func keysOf(node *unstable.Node) (keys []string, last unstable.Range) {
	for key := node.Key(); key.Next(); {
		keys, last = append(keys, string(key.Node().Data)), key.Node().Raw
	}
	return keys, last
}

// find returns the value at path in a key-value node that stands under table.
func find(node *unstable.Node, table, path []string) *unstable.Node {
	keys, _ := keysOf(node)
	keys = slices.Concat(table, keys)
	if slices.Equal(keys, path) {
		return node.Value()
	}
	if node.Value().Kind == unstable.InlineTable {
		for child := node.Value().Children(); child.Next(); {
			if found := find(child.Node(), keys, path); found != nil {
				return found
			}
		}
	}
	return nil
}
