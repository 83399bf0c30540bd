package state

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// hashSize is the length of one hash: a dot, which keeps a search aligned, and 9 bytes in base64.
const hashSize = 1 + 12

// Hashes is a set of keyed hashes, oldest first. As one string it loads at no cost.
type Hashes string

// Has reports whether the set holds a single hash.
func (h Hashes) Has(one Hashes) bool { return one != "" && strings.Contains(string(h), string(one)) }

// Len returns the number of hashes.
func (h Hashes) Len() int { return len(h) / hashSize }

func (h Hashes) each() iter.Seq[Hashes] {
	return func(yield func(Hashes) bool) {
		for rest := h; len(rest) >= hashSize && yield(rest[:hashSize]); {
			rest = rest[hashSize:]
		}
	}
}

// without returns the hashes that none of the other sets has.
func (h Hashes) without(others ...Hashes) Hashes {
	seen := map[Hashes]bool{}
	for _, other := range others {
		for one := range other.each() {
			seen[one] = true
		}
	}
	var kept strings.Builder
	for one := range h.each() {
		if !seen[one] {
			kept.WriteString(string(one))
		}
		seen[one] = true
	}
	return Hashes(kept.String())
}

// with adds hashes and keeps the newest limit of them.
func (h Hashes) with(more Hashes, limit int) Hashes {
	all := h + more.without(h)
	return all[max(0, len(all)-limit*hashSize):]
}

// Hasher is the key under which addresses are stored. Without one nothing has been stored.
type Hasher []byte

// Hash returns the set of the keys' hashes, in an order that says nothing of theirs.
func (key Hasher) Hash(keys ...string) Hashes {
	if key == nil {
		return ""
	}
	mac, sums := hmac.New(sha256.New, key), make([]string, len(keys))
	for i, text := range keys {
		mac.Reset()
		mac.Write([]byte(text))
		sums[i] = "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:9])
	}
	slices.Sort(sums)
	return Hashes(strings.Join(slices.Compact(sums), ""))
}

func (s *Store) hasherFile() string { return filepath.Join(s.home, "addresses.key") }

// Hasher returns the key, or nil if there is none yet.
func (s *Store) Hasher() (Hasher, error) { return load[Hasher](s, s.hasherFile()) }

// EnsureHasher returns the key, making it on first use.
func (s *Store) EnsureHasher() (key Hasher, err error) {
	if key, err = s.Hasher(); key != nil || err != nil {
		return key, err
	}
	err = s.locked(conversations, func() error {
		if key, err = s.Hasher(); key != nil || err != nil {
			return err
		}
		key = Hasher(rand.Text())
		return save(s, s.hasherFile(), key, durably)
	})
	return key, err
}
