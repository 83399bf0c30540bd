package trace

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/oasis-rules/oasis/internal/effect"
	"github.com/oasis-rules/oasis/internal/fold"
)

// lookAlike marks a host that only appears to be written in Latin letters.
const lookAlike = "look-alike"

// Connect records a fetch from or a send to an address, which is a URL or a
// host, and returns the answer. A file: URL is a read or a write.
func (t *Trace) Connect(at Site, verb effect.Verb, address effect.Value, tags ...string) effect.Value {
	// Browsers drop tabs and line ends anywhere in a URL.
	text := strings.TrimSpace(strings.Map(dropBreaks, address.Text))
	text = strings.TrimPrefix(text, "view-source:")
	if file, ok := FilePath(text); ok {
		name := address.WithText(t.ExpandHome(file))
		if verb == effect.Send {
			t.Write(at, name, effect.Unknown(address.From...))
			return effect.Value{}
		}
		return t.Read(at, name)
	}
	var answer effect.Value
	for _, host := range hosts(text) {
		answer.From = append(answer.From, t.Add(at, verb, host, address.From, t.hostTags(host).With(tags...)...))
	}
	if verb == effect.Fetch {
		t.Add(at, effect.Text, unescape(text), nil, effect.Outgoing, effect.FromURL)
	}
	answer.Text = effect.Hole
	return answer
}

func dropBreaks(r rune) rune {
	if r == '\t' || r == '\n' || r == '\r' {
		return -1
	}
	return r
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// FilePath returns the path that a file: URL names.
func FilePath(address string) (string, bool) {
	scheme, rest, _ := strings.Cut(address, ":")
	if !strings.EqualFold(scheme, "file") || rest == "" {
		return "", false
	}
	if after, ok := strings.CutPrefix(rest, "//"); ok && !strings.HasPrefix(after, "~") {
		_, after, _ = strings.Cut(after, "/")
		rest = "/" + after
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest = rest[:i]
	}
	return unescape(rest), true
}

// IsURL reports whether text starts with a scheme and "://".
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text[:min(len(text), 24)], "://")
	return ok && scheme != "" && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-") == ""
}

// hosts returns the host of an address. net/url refuses much that curl and
// browsers accept, and those two read a backslash differently, so an address
// can have two hosts.
func hosts(address string) []string {
	scheme, rest, _ := strings.Cut(address, ":")
	if IsURL(address) || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https") {
		address = strings.TrimLeft(rest, `/\`)
	}
	if i := strings.IndexAny(address, "/?#"); i >= 0 {
		address = address[:i]
	}
	found := []string{hostOf(address)}
	if before, _, ok := strings.Cut(address, `\`); ok {
		found = append(found, hostOf(before))
	}
	return found
}

func hostOf(authority string) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if inner, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(inner, "]")
	} else if _, err := netip.ParseAddr(host); err != nil {
		host, _, _ = strings.Cut(host, ":")
	}
	host = strings.ToLower(unescape(host))
	if (!fold.IsASCII(host) || strings.Contains(host, "xn--")) && len(host) < maxPath && !strings.Contains(host, effect.Hole) {
		host, _ = idna.Lookup.ToUnicode(host) // on error the host is still mapped as far as possible
	}
	host = strings.TrimRight(host, ".")
	if ip, ok := parseIP(host); ok {
		return ip.String()
	}
	return host
}

// parseIP also reads the short, octal and hexadecimal forms that inet_aton takes.
func parseIP(host string) (netip.Addr, bool) {
	if host == "" || host[0] > '9' && !strings.Contains(host, ":") {
		return netip.Addr{}, false
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap(), true
	}
	parts := strings.SplitN(host, ".", 4)
	var value uint64
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 {
			bits, shift = 32-8*i, 0
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil || strings.ContainsAny(part, "_o") || strings.HasPrefix(part, "0b") {
			return netip.Addr{}, false
		}
		value |= n << shift
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

func (t *Trace) hostTags(host string) effect.Tags {
	ip, isIP := parseIP(host)
	tags := t.Rules.DomainTags(host)
	if isIP && (ip.IsLoopback() || ip.IsUnspecified()) || tags.Has(effect.Loopback) {
		return tags.With(effect.Loopback)
	}
	if strings.Contains(host, effect.Hole) {
		return tags.With(effect.External, effect.Unresolved)
	}
	if seen := strings.ToLower(fold.Text(host)); seen != host && fold.IsASCII(seen) {
		tags = tags.With(t.Rules.DomainTags(seen).Without(effect.Loopback)...).With(lookAlike)
	}
	return tags.With(effect.External)
}
