// Command oasis-signer holds the ledger's key and signs over a Unix socket, so
// that the key can belong to another user than the agent.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"os/user"
	"strconv"
	"syscall"

	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/internal/record/config"
	"github.com/oasis-rules/oasis/internal/record/signer"
	"github.com/oasis-rules/oasis/internal/record/signer/backend"
)

func main() {
	flags := flag.NewFlagSet("oasis-signer", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	option := func(name string) *string { return flags.String(name, "", "") }
	socket, group, lang := option("socket"), option("group"), option("lang")
	file, vault, kms := option("key-file"), option("vault"), option("kms")
	mount := flags.String("vault-mount", "transit", "")
	err := flags.Parse(os.Args[1:])
	language := (&config.Config{}).Language(*lang)
	complain := func(err error) { fmt.Fprintln(os.Stderr, language.Error(err)) }

	var key signer.Signer
	switch given := *file + *vault + *kms; {
	case errors.Is(err, flag.ErrHelp):
		fmt.Println(language.T("signer.usage"))
		return
	case err != nil || *socket == "" || flags.NArg() > 0 || given == "":
		err = i18n.Msg("signer.usage")
	case given == *file:
		key, err = signer.File(*file, true)
	case given == *vault:
		key, err = backend.Vault(*mount, *vault, complain)
	case given == *kms:
		key, err = backend.KMS(*kms)
	default:
		err = i18n.Msg("signer.usage")
	}
	if err == nil {
		err = serve(*socket, *group, key, language)
	}
	if err != nil {
		complain(err)
		os.Exit(3)
	}
}

func serve(socket, group string, key signer.Signer, lang i18n.Lang) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := listen(ctx, socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	if group != "" {
		if err := share(socket, group); err != nil {
			return err
		}
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	fmt.Println(lang.T("signer.ready", "socket", socket, "key", fmt.Sprintf("%x", key.Public())))
	return signer.Serve(listener, key)
}

// listen makes the socket for this user alone, in place of one that a killed signer left.
func listen(ctx context.Context, socket string) (net.Listener, error) {
	if info, err := os.Lstat(socket); err == nil {
		_, err := signer.Dial(socket)
		if info.Mode()&fs.ModeSocket == 0 || !errors.Is(err, syscall.ECONNREFUSED) {
			return nil, i18n.Msg("signer.in_use", "socket", socket)
		}
		if err := os.Remove(socket); err != nil {
			return nil, err
		}
	}
	defer syscall.Umask(syscall.Umask(0o177))
	return new(net.ListenConfig).Listen(ctx, "unix", socket)
}

func share(socket, name string) error {
	group, err := user.LookupGroup(name)
	if err != nil {
		return err
	}
	id, _ := strconv.Atoi(group.Gid)                                      // a number on Linux and macOS
	return errors.Join(os.Chown(socket, -1, id), os.Chmod(socket, 0o660)) //nolint:gosec // the group was asked for
}
