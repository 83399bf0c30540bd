package signer

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/oasis-rules/oasis/i18n"
)

// timeout leaves a hook the time to refuse the call when the signer hangs.
const timeout = 4 * time.Second

// One connection carries one request and its answer, each a JSON object.
// A request without a message asks only for the key.
type (
	request struct {
		Message []byte `json:"message,omitempty"`
	}
	answer struct {
		Key       []byte `json:"key,omitempty"`
		Signature []byte `json:"signature,omitempty"`
		Error     string `json:"error,omitempty"`
	}
)

type remote struct {
	socket string
	key    ed25519.PublicKey
}

// Dial returns the signer that listens on a Unix socket.
func Dial(socket string) (Signer, error) {
	r := &remote{socket: socket}
	a, err := r.ask(nil)
	r.key = a.Key
	return r, err
}

func (r *remote) Public() ed25519.PublicKey { return r.key }

// ErrKeyChanged means that a signer has gone over to a new key, which Public
// now returns. The record must be made again, because it names its key.
var ErrKeyChanged = errors.New("the signer's key has changed")

func (r *remote) Sign(message []byte) ([]byte, error) {
	a, err := r.ask(message)
	if len(a.Key) == ed25519.PublicKeySize && !bytes.Equal(a.Key, r.key) {
		r.key = a.Key
		return nil, ErrKeyChanged
	}
	if err == nil && len(a.Signature) != ed25519.SignatureSize {
		err = r.failed(i18n.Msg("signer.wrong_key"))
	}
	return a.Signature, err
}

func (r *remote) failed(cause error) error {
	return i18n.Msg("signer.failed", "socket", r.socket, "cause", cause)
}

func (r *remote) ask(message []byte) (a answer, err error) {
	conn, err := net.DialTimeout("unix", r.socket, timeout)
	if err != nil {
		return a, r.failed(err)
	}
	defer conn.Close()
	err = errors.Join(conn.SetDeadline(time.Now().Add(timeout)), json.MarshalWrite(conn, request{message}))
	if err == nil {
		err = receive(conn, &a)
	}
	switch {
	case err != nil:
		return a, r.failed(err)
	case a.Error != "":
		return a, r.failed(errors.New(a.Error))
	case len(a.Key) != ed25519.PublicKeySize:
		return a, r.failed(i18n.Msg("signer.wrong_key"))
	}
	return a, nil
}

func receive(conn net.Conn, into any) error {
	return json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(conn, 4*MaxMessage)), into)
}

// Serve answers requests until the listener is closed.
func Serve(listener net.Listener, s Signer) error {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		go answerOne(conn, s)
	}
}

func answerOne(conn net.Conn, s Signer) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout)) // a client that is gone needs no answer
	var (
		req request
		a   answer
	)
	err := receive(conn, &req)
	if err == nil && req.Message != nil {
		a.Signature, err = signRecord(s, req.Message)
	}
	if err != nil {
		a.Error = err.Error()
	}
	a.Key = s.Public() // after signing, which may have changed it
	_ = json.MarshalWrite(conn, a)
}

// signRecord signs ledger records only, so that the key serves nothing else.
func signRecord(s Signer, message []byte) ([]byte, error) {
	var record struct {
		Version string `json:"gef_version"`
	}
	if len(message) > MaxMessage || json.Unmarshal(message, &record) != nil || record.Version == "" {
		return nil, i18n.Msg("signer.not_record", "max", MaxMessage)
	}
	signature, err := s.Sign(message)
	if err == nil && !ed25519.Verify(s.Public(), message, signature) {
		return nil, i18n.Msg("signer.wrong_key")
	}
	return signature, err
}
