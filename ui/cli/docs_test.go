package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/state/config"
	"flowgate/ui/tui"
)

var update = flag.Bool("update", false, "rewrite the generated pages in docs/")

const regenerate = "go test ./ui/cli -run TestGeneratedDocs -update"

func TestGeneratedDocsAreCurrent(t *testing.T) {
	for name, page := range map[string]string{"commands.md": commandsPage(), "settings.md": settingsPage(), "keys.md": keysPage()} {
		path := filepath.Join("..", "..", "docs", name)
		page = "<!-- Generated from the code by `" + regenerate + "`. -->\n\n" + strings.TrimSpace(page) + "\n"
		if *update {
			if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if have, err := os.ReadFile(path); err != nil || string(have) != page {
			t.Errorf("docs/%s is stale: run %s", name, regenerate)
		}
	}
}

func TestHelpIsCompleteAndNarrow(t *testing.T) {
	for _, cmd := range documented(newRoot()) {
		if cmd.Short == "" || cmd.Long == "" || !strings.Contains(cmd.Example, "flowgate "+cmd.Name()) {
			t.Errorf("%s lacks a summary, a description or an example", cmd.Name())
		}
		for line := range strings.SplitSeq(cmd.Long+"\n"+cmd.Example, "\n") {
			if len([]rune(line)) > 80 {
				t.Errorf("the help of %s is wider than 80 columns: %q", cmd.Name(), line)
			}
		}
	}
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func header(cells ...string) string {
	return row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func commandsPage() string {
	root := newRoot()
	var index, entries strings.Builder
	for _, group := range root.Groups() {
		fmt.Fprintf(&entries, "## %s\n\n", group.ID)
		for _, cmd := range documented(root) {
			if cmd.GroupID == group.ID {
				index.WriteString(row(fmt.Sprintf("[`%s`](#%[1]s)", cmd.Name()), cmd.Short))
				entries.WriteString(manualEntry(cmd))
			}
		}
	}
	var codes strings.Builder
	for line := range strings.Lines(exitCodes) {
		code, meaning, _ := strings.Cut(strings.TrimSpace(line), " ")
		codes.WriteString(row(code, strings.ReplaceAll(strings.TrimSpace(meaning), allDone, "`"+allDone+"`")))
	}
	return "# Commands\n\n" + root.Long + "\n\n" + header("Command", "Does") + index.String() + `
## Exit codes

These are the codes of a headless run. Other commands, and the TUI when you leave it, exit with 0
once they have done what you asked, 2 if they refuse it, and 1 if they fail.

` + header("Code", "Meaning") + codes.String() + "\n" + entries.String()
}

func settingsPage() string {
	var rows strings.Builder
	for _, s := range config.Reference() {
		rows.WriteString(row("`"+s.Key+"`", s.Default, s.Meaning, s.Where))
	}
	return strings.ReplaceAll(`# Settings

flowgate needs no settings. Each one comes from the first of these that has it:

1. a flag of ´start´ or ´run´, which also holds when that spec is resumed;
2. ´.flowgate.toml´ at the repository's root;
3. your own ´flowgate/config.toml´, under ´$XDG_CONFIG_HOME´ or ´~/.config´.

A repository may be a stranger's. Its file cannot name an agent program or a hook, or widen what an
agent may do: flowgate ignores such a line, and says so. A mistyped setting is named with its line.

´´´toml
# ~/.config/flowgate/config.toml
agent = "claude"
max_parallel = 3

[roles.evaluator]
agent = "codex"

[[hooks]]
on = ["gate", "blocked", "ended"]
run = "notify-send flowgate 'needs you'"
´´´

`, "´", "`") + header("Setting", "Default", "Meaning", "May be set in") + rows.String()
}

func keysPage() string {
	var page strings.Builder
	page.WriteString("# Keys\n\n`?` lists the keys that apply now, and `ctrl+p` finds any action by name. " +
		"A read-only viewer is refused the actions marked ✎.\n")
	for _, table := range tui.KeyTables() {
		page.WriteString("\n## " + table.Screen + "\n\n" + header("Keys", "Action"))
		for _, action := range table.Actions {
			keys, help := "from the palette", action.Help
			if names := action.KeyNames(); len(names) > 0 {
				keys = "`" + strings.Join(names, "` `") + "`"
			}
			if action.Changes {
				help += " ✎"
			}
			page.WriteString(row(keys, help))
		}
	}
	return page.String()
}
