package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manCommand prints the man page, for the release build.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man",
		Hidden: true,
		Args:   argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := os.Stdout.Write(md2man.Render([]byte(manPage(cmd.Root()))))
			return failed(err)
		},
	}
}

func manPage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "flowgate 1 \"\" \"flowgate %s\" \"User Commands\"\n===\n\n", root.Version)
	fmt.Fprintf(&page, "# NAME\n\nflowgate - %s\n\n", root.Short)
	fmt.Fprintf(&page, "# SYNOPSIS\n\n**flowgate** [*command*] [*arguments*] [*flags*]\n\n")
	fmt.Fprintf(&page, "# DESCRIPTION\n\n%s\n\n# COMMANDS\n\n", root.Long)
	for _, cmd := range documented(root) {
		page.WriteString(manualEntry(cmd))
	}
	fmt.Fprintf(&page, "# EXIT STATUS\n\n```\n%s```\n", exitCodes)
	return page.String()
}

// documented lists the commands that people use, in the order of the help.
func documented(root *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			commands = append(commands, cmd)
		}
	}
	return commands
}

// manualEntry is a command's help as Markdown.
func manualEntry(cmd *cobra.Command) string {
	var entry strings.Builder
	fmt.Fprintf(&entry, "### %s\n\n`flowgate %s`\n\n%s\n\n", cmd.Name(), cmd.Use, strings.ReplaceAll(cmd.Long, "_", `\_`))
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		spelt := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			spelt = "-" + f.Shorthand + ", " + spelt
		}
		fmt.Fprintf(&entry, "- `%s`: %s\n", spelt, usage)
	})
	if cmd.HasAvailableFlags() {
		entry.WriteString("\n")
	}
	examples := strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n")
	fmt.Fprintf(&entry, "```sh\n%s\n```\n\n", examples)
	return entry.String()
}
