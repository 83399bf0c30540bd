// Package signer provides the ledger's Ed25519 key: from a file, or from an
// oasis-signer process behind a Unix socket.
package signer

import (
	"crypto/ed25519"
	"crypto/rand"
	"path/filepath"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/base/store"
)

// MaxMessage is the most that is signed at once: AWS KMS's limit for a raw message.
const MaxMessage = 4096

// Signer makes pure Ed25519 signatures with one key.
type Signer interface {
	Public() ed25519.PublicKey
	Sign(message []byte) ([]byte, error)
}

// Open returns the signer of an OASIS home: the one at socket if that is set,
// and otherwise the home's key file, which is made if create is set.
func Open(home, socket string, create bool) (Signer, error) {
	if socket != "" {
		return Dial(socket)
	}
	seed, err := readSeed(filepath.Join(home, "keys", "ledger.json"), create)
	if err != nil {
		return nil, err
	}
	return newBriefKey(seed), nil
}

// Key is a signer that holds its key in memory.
type Key ed25519.PrivateKey

// Public implements [Signer].
func (k Key) Public() ed25519.PublicKey { return ed25519.PublicKey(k[ed25519.SeedSize:]) }

// Sign implements [Signer].
func (k Key) Sign(message []byte) ([]byte, error) {
	return ed25519.Sign(ed25519.PrivateKey(k), message), nil
}

type keyFile struct {
	Seed []byte `json:"ed25519_seed"`
}

// File reads a key file, after making it with mode 0600 if create is set.
func File(name string, create bool) (Signer, error) {
	seed, err := readSeed(name, create)
	if err != nil {
		return nil, err
	}
	return Key(ed25519.NewKeyFromSeed(seed)), nil
}

func readSeed(name string, create bool) ([]byte, error) {
	file, err := store.Read[*keyFile](name)
	if file == nil && err == nil && create {
		err = store.Locked(name+".lock", func() error {
			if file, err = store.Read[*keyFile](name); file != nil || err != nil {
				return err
			}
			file = &keyFile{make([]byte, ed25519.SeedSize)}
			_, _ = rand.Read(file.Seed) // never fails
			return store.Write(name, file)
		})
	}
	if err != nil {
		return nil, err
	}
	if file == nil || len(file.Seed) != ed25519.SeedSize {
		return nil, i18n.Msg("signer.no_key", "file", name)
	}
	return file.Seed, nil
}
