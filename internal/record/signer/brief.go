package signer

import (
	"crypto/ed25519"
	"crypto/sha512"
	"slices"

	"filippo.io/edwards25519"
)

// briefKey is for a process that signs once or twice. It makes the same
// signatures as [Key], by RFC 8032 section 5.1.6 and in constant time, but
// without the table of multiples that crypto/ed25519 builds on first use,
// which takes longer than judging a call does.
type briefKey struct {
	secret *edwards25519.Scalar
	prefix []byte
	public ed25519.PublicKey
}

func newBriefKey(seed []byte) *briefKey {
	digest := sha512.Sum512(seed)
	secret, _ := edwards25519.NewScalar().SetBytesWithClamping(digest[:32]) // fails only on another length
	return &briefKey{secret, digest[32:], timesBase(secret)}
}

func (k *briefKey) Public() ed25519.PublicKey { return k.public }

func (k *briefKey) Sign(message []byte) ([]byte, error) {
	nonce := hashToScalar(k.prefix, message)
	commitment := timesBase(nonce)
	challenge := hashToScalar(commitment, k.public, message)
	response := edwards25519.NewScalar().MultiplyAdd(challenge, k.secret, nonce)
	return slices.Concat(commitment, response.Bytes()), nil
}

func timesBase(s *edwards25519.Scalar) []byte {
	return new(edwards25519.Point).ScalarMult(s, edwards25519.NewGeneratorPoint()).Bytes()
}

func hashToScalar(parts ...[]byte) *edwards25519.Scalar {
	digest := sha512.Sum512(slices.Concat(parts...))
	s, _ := edwards25519.NewScalar().SetUniformBytes(digest[:]) // fails only on another length
	return s
}
