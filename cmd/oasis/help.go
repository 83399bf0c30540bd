package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oasis-rules/oasis/gate"
	"github.com/oasis-rules/oasis/i18n"
	"github.com/oasis-rules/oasis/render"
)

// version is set by release builds.
var version string

func (a *app) version() error {
	g, err := a.gate(gate.Options{})
	if err != nil {
		return err
	}
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	fmt.Fprintln(a.out, a.t("usage.version", "version", cmp.Or(version, built), "hash", g.Rules().Hash()))
	return nil
}

// arity is the fewest and the most arguments of a command.
type arity struct{ least, most int }

var (
	noArgs      = arity{0, 0}
	oneArg      = arity{1, 1}
	optionalArg = arity{0, 1}
)

// command makes a command whose help is the catalog text at key: a summary
// line, then details. With a nil run it only holds other commands.
func (a *app) command(use, key string, args arity, run func(args []string) error) *cobra.Command {
	short, long, _ := strings.Cut(a.t(key), "\n")
	return &cobra.Command{
		Use: use, Short: short, Long: long, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, given []string) error {
			switch {
			case len(given) >= args.least && len(given) <= args.most:
				return nil
			case args != noArgs || !cmd.HasSubCommands():
				return i18n.Msg("usage.arguments", "usage", cmd.Parent().CommandPath()+" "+use)
			}
			if near := cmd.SuggestionsFor(given[0]); len(near) > 0 {
				return i18n.Msg("usage.did_you_mean", "name", given[0], "near", near[0])
			}
			return i18n.Msg("usage.unknown_command", "name", given[0], "command", cmd.CommandPath())
		},
		RunE: func(cmd *cobra.Command, given []string) error {
			if run == nil {
				return cmd.Help()
			}
			return run(given)
		},
	}
}

// translate replaces the texts that cobra and pflag have only in English.
func (a *app) translate(root *cobra.Command) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { a.help(cmd) })
	root.SetHelpCommand(a.command("help [COMMAND]", "help.help", arity{0, 3}, func(args []string) error {
		cmd, _, err := root.Find(args)
		if err == nil {
			a.help(cmd)
		}
		return err
	}))
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(a.command("completion bash|zsh|fish", "help.completion", oneArg, func(args []string) error {
		switch args[0] {
		case "bash":
			return root.GenBashCompletionV2(a.out, true)
		case "zsh":
			return root.GenZshCompletion(a.out)
		case "fish":
			return root.GenFishCompletion(a.out, true)
		}
		return i18n.Msg("ruleset.unknown_value", "value", args[0], "known", "bash, zsh, fish")
	}))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if fault, ok := errors.AsType[*pflag.NotExistError](err); ok {
			if cmd.Name() == "check" && fault.GetSpecifiedShortnames() != "" {
				return i18n.Msg("usage.arguments", "usage", "oasis "+cmd.Use)
			}
			return i18n.Msg("usage.unknown_flag", "name", fault.GetSpecifiedName(), "command", cmd.CommandPath())
		}
		if fault, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
			return i18n.Msg("usage.needs_value", "name", fault.GetFlag().Name)
		}
		if fault, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
			return i18n.Msg("usage.bad_value", "name", fault.GetFlag().Name, "value", fault.GetValue())
		}
		return err
	})
}

func (a *app) help(cmd *cobra.Command) {
	a.print("", cmd.Short)
	fmt.Fprintln(a.out)
	usage := cmd.Use
	if cmd.HasParent() {
		usage = cmd.Parent().CommandPath() + " " + usage
	}
	a.print(a.t("usage.usage")+" ", usage)
	if cmd.Long != "" {
		fmt.Fprintln(a.out)
		a.print("", strings.TrimRight(cmd.Long, "\n"))
	}
	var commands, flags [][]string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			commands = append(commands, []string{"  " + sub.Name(), sub.Short})
		}
	}
	list := func(flag *pflag.Flag) {
		value, text := pflag.UnquoteUsage(flag)
		flags = append(flags, []string{strings.TrimRight("  --"+flag.Name+" "+value, " "), text})
	}
	cmd.LocalFlags().VisitAll(list)
	cmd.InheritedFlags().VisitAll(list)
	if commands != nil {
		fmt.Fprint(a.out, "\n", a.t("usage.commands"), "\n", render.Table(commands, a.style().Columns))
	}
	fmt.Fprint(a.out, "\n", a.t("usage.flags"), "\n", render.Table(flags, a.style().Columns))
}
