// Package backend signs with keys that stay in HashiCorp Vault or AWS KMS.
// Their SDKs are slow to start, so only oasis-signer imports it.
package backend

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

const (
	startTimeout = 30 * time.Second
	// signTimeout is within the time that a hook waits for the signer.
	signTimeout = 3 * time.Second
)

type kmsKey struct {
	client *kms.Client
	// arn is kept rather than the given id, which may be an alias that is moved later.
	arn    *string
	public ed25519.PublicKey
}

// KMS signs with an ECC_NIST_EDWARDS25519 key. Only a raw message gives pure
// Ed25519, and KMS takes one of at most [signer.MaxMessage] bytes.
func KMS(id string) (signer.Signer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	client := kms.NewFromConfig(settings)
	public, err := client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: &id})
	if err != nil {
		return nil, err
	}
	parsed, _ := x509.ParsePKIXPublicKey(public.PublicKey) // what does not parse is no Ed25519 key
	key, ok := parsed.(ed25519.PublicKey)
	if !ok {
		return nil, i18n.Msg("signer.not_ed", "name", id)
	}
	return &kmsKey{client, public.KeyId, key}, nil
}

func (k *kmsKey) Public() ed25519.PublicKey { return k.public }

func (k *kmsKey) Sign(message []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), signTimeout)
	defer cancel()
	answer, err := k.client.Sign(ctx, &kms.SignInput{
		KeyId: k.arn, Message: message,
		MessageType: types.MessageTypeRaw, SigningAlgorithm: types.SigningAlgorithmSpecEd25519Sha512,
	})
	if err != nil {
		return nil, err
	}
	return answer.Signature, nil
}
