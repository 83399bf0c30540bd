// Package address reads the names of hosts and people.
package address

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/oasis-rules/oasis/internal/base/effect"
	"github.com/oasis-rules/oasis/internal/base/fold"
)

// IsURL reports whether text starts with a scheme and "://".
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text[:min(len(text), 24)], "://")
	return ok && scheme != "" && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-") == ""
}

// Hosts returns the host of an address. net/url refuses much that curl and
// browsers accept, and those two read a backslash differently, so an address
// can have two hosts.
func Hosts(address string) []string {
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
	host = strings.ToLower(Unescape(host))
	isInternational := !fold.IsASCII(host) || strings.Contains(host, "xn--")
	if isInternational && len(host) < maxHost && !strings.Contains(host, effect.Hole) {
		host, _ = idna.Lookup.ToUnicode(host) // on error the host is still mapped as far as possible
	}
	host = strings.TrimRight(host, ".")
	if ip, ok := ParseIP(host); ok {
		return ip.String()
	}
	return host
}

// ParseIP also reads the short, octal and hexadecimal forms that inet_aton takes.
func ParseIP(host string) (netip.Addr, bool) {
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

// Unescape decodes percent signs, if all of them are valid.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// maxHost bounds the names that are worth mapping.
const maxHost = 4096
