// Package cli is flowgate's command line: one function for each command, and the
// two ways to show a run, the TUI and the headless printer.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"flowgate/state/config"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is set by the release build: -ldflags "-X flowgate/ui/cli.version=1.2.3".
var version string

// Run runs a command line, and returns its exit code.
func Run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := newRoot()
	refuseUnknownTopics(root)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	end, chosen := errors.AsType[*exit](err)
	if !chosen {
		end = &exit{exitBadInput, err}
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if end.cause != nil {
		warn(end.cause.Error())
	}
	return end.code
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	var flags config.Flags
	root := &cobra.Command{
		Use:   "flowgate",
		Short: "Take a goal to verified commits, built by coding agents",
		Long: `flowgate takes a goal through an interview and four documents that you approve,
then has coding agents build it. It runs each task's check itself, and only
proven work lands on the branch.

With no command it opens the home screen, where you find a spec or start one.
Its flags apply to each spec that you start or resume there.`,
		Example: `  flowgate demo
  flowgate start "Add a --json flag to the export command"
  flowgate run PLAN.md
  flowgate status`,
		Version:       buildVersion(),
		RunE:          func(cmd *cobra.Command, _ []string) error { return home(cmd.Context(), flags) },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	agentFlags(root, &flags)
	root.SetVersionTemplate("flowgate {{.Version}}\n")
	root.SetFlagErrorFunc(badFlag)
	root.SetUsageTemplate(root.UsageTemplate() + "{{if not .HasParent}}\nExit codes:\n" + exitCodes + "{{end}}")
	group(root, "Build", startCommand(), runCommand(), changeCommand(), followCommand(), triageCommand(), attachCommand(), demoCommand())
	group(root, "Steer", approveCommand(), amendCommand(), reviseCommand(), answerCommand(), pauseCommand(), cancelCommand(),
		noteCommand(), retryCommand(), skipCommand(), doneCommand(), undoCommand())
	group(root, "Look", statusCommand(), askCommand(), lintCommand(), reportCommand(), analyzeCommand(), contextCommand())
	group(root, "Set up", switchCommand(), setupCommand(), doctorCommand(), completionCommand())
	root.SetHelpCommandGroupID("Set up")
	root.AddCommand(coordinateCommand(), manCommand())
	return root
}

// refuseUnknownTopics makes `help NAME` fail for an unknown command. By default cobra exits with 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			_, _, err := root.Find(topic)
			return err
		}
	}
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		command.Flags().SortFlags = false
		if command.ValidArgsFunction == nil && command.ValidArgs == nil {
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
		root.AddCommand(command)
	}
}

// argCount accepts between least and most arguments, inclusive.
func argCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, errors.New("an argument is missing"))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

func badFlag(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown {
		err = fmt.Errorf("%w (if that is your own text, put -- before it)", err)
	}
	return usageError(cmd, err)
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\n`%s --help` has the flags and examples", err, cmd.UseLine(), cmd.CommandPath())
}

// optional returns the first argument, or "" if there is none.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
