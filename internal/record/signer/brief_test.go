package signer

import (
	"bytes"
	"crypto/ed25519"
	"math/rand/v2"
	"testing"
)

// Ed25519 is deterministic, so the standard library fixes every byte.
func TestBriefKeySignsAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for size := 0; size <= MaxMessage; size += 16 {
		seed, message := make([]byte, ed25519.SeedSize), make([]byte, size)
		_, _ = random.Read(seed)
		_, _ = random.Read(message)
		brief, standard := newBriefKey(seed), ed25519.NewKeyFromSeed(seed)
		signature, err := brief.Sign(message)
		if err != nil || !brief.Public().Equal(standard.Public()) {
			t.Fatalf("seed %x: key %x, %v", seed, brief.Public(), err)
		}
		if !bytes.Equal(signature, ed25519.Sign(standard, message)) {
			t.Fatalf("seed %x, %d bytes: signature %x", seed, size, signature)
		}
	}
}
