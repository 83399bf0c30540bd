package scan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oasis-rules/oasis/internal/scan/document"
)

// readFile examines a file's text, and notes the file as unread if that is not all there is to it.
func (e *examination) readFile(name string, data []byte, whole bool) {
	isData := matchesAny(e.set.Scan.Data, strings.ToLower(path.Base(name))) && !isProgram(data)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	isRead := !isBinary(data) && e.text+len(data) <= maxText && e.readText(name, string(data))
	switch {
	case whole && isRead:
	case isData:
		e.unread(name)
	default:
		e.unread(name, unreadCode)
	}
}

// readText examines a text, and reports whether that took in all of it.
func (e *examination) readText(name, text string) bool {
	e.text += len(text)
	if name == skillFile {
		e.manual = strings.ToLower(text[:min(len(text), maxManual)])
	}
	passages, whole := document.Read(&e.set.Scan, name, strings.ReplaceAll(text, "\x00", ""))
	return e.examine(name, passages) && whole
}

// isBinary lets a stray zero byte pass, as shells and models do.
func isBinary(data []byte) bool {
	zeros := bytes.Count(data, []byte{0})
	if zeros > 0 && isProgram(data) && data[0] != '#' {
		return true
	}
	return zeros > 2+len(data)/1000 || bytes.HasPrefix(data, []byte("%PDF-"))
}

// isProgram reports whether data starts as a script, a compiled program, or an archive that is no office document.
func isProgram(data []byte) bool {
	starts := []string{
		"#!", "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm",
		"\x1f\x8b", "7z\xbc\xaf", "Rar!", "\xfd7zXZ", "BZh9",
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		isOffice := bytes.Contains(data, []byte("[Content_Types].xml"))
		return !isOffice && !bytes.Contains(data, []byte("mimetypeapplication/"))
	}
	return slices.ContainsFunc(starts, func(start string) bool { return bytes.HasPrefix(data, []byte(start)) })
}
