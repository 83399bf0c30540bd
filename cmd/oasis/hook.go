package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/install"
	"github.com/oasis-rules/oasis/internal/hosts/coding"
	"github.com/oasis-rules/oasis/internal/hosts/openclaw"
	"github.com/oasis-rules/oasis/internal/mcp"
	"github.com/oasis-rules/oasis/internal/signer"
	"github.com/oasis-rules/oasis/internal/wire"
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

func (a *app) mcpCommand() *cobra.Command {
	var (
		o       mcp.Options
		profile string
		cmd     *cobra.Command
	)
	cmd = a.command("mcp -- SERVER [ARGS…]", "help.mcp", arity{1, 1 << 20}, func(args []string) error {
		g, err := a.gate(gate.Options{Profile: profile})
		if err != nil {
			return err
		}
		// With SIGPIPE caught, a client that is gone gives an error and the server is still stopped.
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
		defer stop()
		o.Command, o.In, o.Out, o.Log = args, a.in, a.out, a.err
		err = mcp.Run(ctx, g, o)
		if ended, ok := errors.AsType[mcp.ExitError](err); ok {
			return exit(ended)
		}
		return err
	})
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&o.Agent, "agent", "mcp", a.t("flag.call_agent"))
	cmd.Flags().StringVar(&o.Name, "name", "server", a.t("flag.server_name"))
	cmd.Flags().StringVar(&o.Dir, "cwd", "", a.t("flag.cwd"))
	cmd.Flags().StringVar(&profile, "profile", "", a.t("flag.check_profile"))
	return cmd
}
