package backend

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	vault "github.com/hashicorp/vault/api"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// The least and the most time between two tries to renew the token.
const minRenewal, maxRenewal = time.Second / 2, 10 * time.Minute

type transitKey struct {
	client      *vault.Client
	mount, name string
	inUse       atomic.Pointer[keyVersion]
}

type keyVersion struct {
	number string
	public ed25519.PublicKey
}

// Vault signs with a key of the transit engine. It keeps to the key's present
// version until Vault refuses that, and then goes over to the latest. It renews
// its token for as long as the process runs, and tells warn of trouble ahead.
func Vault(mount, name string, warn func(error)) (signer.Signer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	client, err := vault.NewClient(nil)
	if err != nil {
		return nil, err
	}
	// Its retries wait for longer than a hook does.
	client.SetMinRetryWait(50 * time.Millisecond)
	client.SetMaxRetryWait(200 * time.Millisecond)
	k := &transitKey{client: client, mount: mount, name: name}
	latest, err := k.latest(ctx)
	if err != nil {
		return nil, err
	}
	k.inUse.Store(latest)
	keepToken(ctx, client.Auth().Token(), warn)
	return k, nil
}

func (k *transitKey) latest(ctx context.Context) (*keyVersion, error) {
	secret, err := k.client.Logical().ReadWithContext(ctx, k.mount+"/keys/"+k.name)
	if err != nil {
		return nil, err
	}
	if secret == nil || secret.Data["type"] != "ed25519" {
		return nil, i18n.Msg("signer.not_ed", "name", k.name)
	}
	number := fmt.Sprint(secret.Data["latest_version"])
	versions, _ := secret.Data["keys"].(map[string]any)
	version, _ := versions[number].(map[string]any)
	public, err := base64.StdEncoding.DecodeString(fmt.Sprint(version["public_key"]))
	if err != nil || len(public) != ed25519.PublicKeySize {
		return nil, i18n.Msg("signer.not_ed", "name", k.name)
	}
	return &keyVersion{number, public}, nil
}

func (k *transitKey) Public() ed25519.PublicKey { return k.inUse.Load().public }

func (k *transitKey) Sign(message []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), signTimeout)
	defer cancel()
	version := k.inUse.Load().number
	request := map[string]any{"input": message, "key_version": version}
	answer, err := k.client.Logical().WriteWithContext(ctx, k.mount+"/sign/"+k.name, request)
	if err != nil {
		if latest, unread := k.latest(ctx); unread == nil && latest.number != version {
			k.inUse.Store(latest)
			return nil, signer.ErrKeyChanged
		}
		return nil, err
	}
	if answer == nil {
		return nil, i18n.Msg("signer.not_ed", "name", k.name)
	}
	signature := fmt.Sprint(answer.Data["signature"]) // vault:v1:BASE64
	return base64.StdEncoding.DecodeString(signature[strings.LastIndexByte(signature, ':')+1:])
}

// keepToken starts renewing a token that expires.
func keepToken(ctx context.Context, token *vault.TokenAuth, warn func(error)) {
	self, err := token.LookupSelfWithContext(ctx)
	if err != nil {
		warn(i18n.Msg("signer.not_renewed", "cause", err))
		return
	}
	left, _ := self.TokenTTL() // without one it never expires
	if left == 0 {
		return
	}
	renewable, _ := self.TokenIsRenewable()
	hasLimit := fmt.Sprint(self.Data["explicit_max_ttl"]) != "0"
	if !renewable || hasLimit || self.Data["period"] == nil {
		warn(i18n.Msg("signer.token_ends"))
	}
	if renewable {
		go renew(token, left, warn) //nolint:gosec // it outlasts the start-up that ctx bounds
	}
}

// renew goes on after a failure, because Vault may be back before the token ends.
func renew(token *vault.TokenAuth, left time.Duration, warn func(error)) {
	for {
		time.Sleep(min(max(left/3, minRenewal), maxRenewal))
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
		renewed, err := token.RenewSelfWithContext(ctx, 0)
		cancel()
		if err != nil {
			warn(i18n.Msg("signer.not_renewed", "cause", err))
			continue
		}
		left, _ = renewed.TokenTTL()
	}
}
