// Package backend signs with keys that stay in HashiCorp Vault or AWS KMS.
// Their SDKs are slow to start, so only oasis-signer imports it.
package backend

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	vault "github.com/hashicorp/vault/api"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

const (
	startTimeout = 30 * time.Second
	// signTimeout is within the time that a hook waits for the signer.
	signTimeout = 3 * time.Second
)

type service struct {
	key  ed25519.PublicKey
	sign func(ctx context.Context, message []byte) ([]byte, error)
}

func (s *service) Public() ed25519.PublicKey { return s.key }

func (s *service) Sign(message []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), signTimeout)
	defer cancel()
	return s.sign(ctx, message)
}

// Vault signs with a key of the transit engine. It keeps to the key's present
// version, so a rotation takes effect when the signer is restarted.
func Vault(mount, name string) (signer.Signer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	client, err := vault.NewClient(nil)
	if err != nil {
		return nil, err
	}
	secret, err := client.Logical().ReadWithContext(ctx, mount+"/keys/"+name)
	if err != nil {
		return nil, err
	}
	if secret == nil || secret.Data["type"] != "ed25519" {
		return nil, i18n.Msg("signer.not_ed", "name", name)
	}
	version := secret.Data["latest_version"]
	versions, _ := secret.Data["keys"].(map[string]any)
	latest, _ := versions[fmt.Sprint(version)].(map[string]any)
	key, err := base64.StdEncoding.DecodeString(fmt.Sprint(latest["public_key"]))
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, i18n.Msg("signer.not_ed", "name", name)
	}
	return &service{key, func(ctx context.Context, message []byte) ([]byte, error) {
		answer, err := client.Logical().WriteWithContext(ctx, mount+"/sign/"+name, map[string]any{"input": message, "key_version": version})
		if err != nil || answer == nil {
			return nil, err
		}
		signature := fmt.Sprint(answer.Data["signature"]) // vault:v1:BASE64
		return base64.StdEncoding.DecodeString(signature[strings.LastIndexByte(signature, ':')+1:])
	}}, nil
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
	return &service{key, func(ctx context.Context, message []byte) ([]byte, error) {
		// The key's ARN, not id, which may be an alias that is moved later.
		answer, err := client.Sign(ctx, &kms.SignInput{
			KeyId: public.KeyId, Message: message, MessageType: types.MessageTypeRaw, SigningAlgorithm: types.SigningAlgorithmSpecEd25519Sha512,
		})
		if err != nil {
			return nil, err
		}
		return answer.Signature, nil
	}}, nil
}
