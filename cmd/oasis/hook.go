package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/install"
	"github.com/oasis-rules/oasis/internal/base/wire"
	"github.com/oasis-rules/oasis/internal/host/coding"
	"github.com/oasis-rules/oasis/internal/host/openclaw"
	"github.com/oasis-rules/oasis/internal/record/signer"
)

// hookDeadline is well within every host's timeout, after which most run the call.
const hookDeadline = 8 * time.Second

func (a *app) hookCommand() *cobra.Command {
	return a.command("hook openclaw|claude|codex|gemini", "help.hook", oneArg, func(args []string) error {
		signer.Warm()
		refuse := func(err error) error {
			fmt.Fprintln(a.err, gate.Fault(a.lang, err).Refusal)
			return exitBlocked
		}
		watchdog := time.AfterFunc(hookDeadline, func() {
			_ = refuse(i18n.Msg("hook.timeout"))
			os.Exit(int(exitBlocked))
		})
		defer watchdog.Stop()
		if err := a.hook(args[0]); err != nil {
			return refuse(err)
		}
		return nil
	})
}

func (a *app) hook(name string) error {
	host := coding.Find(name)
	if host == nil && name != openclaw.Host {
		return i18n.Msg("ruleset.unknown_value", "value", name, "known", install.HostNames())
	}
	input, unread := wire.ReadAll(a.in)
	g, err := a.gate(gate.Options{})
	if err != nil {
		return err
	}
	if host != nil {
		output, err := host.Handle(g, input, unread)
		if err != nil || output == nil {
			return err
		}
		return wire.Write(a.out, output)
	}
	var message openclaw.Message
	if err := cmp.Or(unread, wire.DecodeCall(input, &message)); err != nil {
		return err
	}
	answer, err := openclaw.Handle(g, &message, a.rerender)
	if err != nil {
		return err
	}
	return wire.Write(a.out, answer)
}
