package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
)

func TestTheProjectsInstructionsArriveOnceAndItsHooksAndServersDoNotRun(t *testing.T) {
	forEachProgram(t, func(t *testing.T, kind string) {
		skills := t.TempDir()
		paint, private := filepath.Join(skills, "skills/paint/SKILL.md"), filepath.Join(t.TempDir(), "private.md")
		r := newRig(t, kind, agent.Architect, modeltest.Read(paint), modeltest.Say("Read."))
		r.Output, r.options.Env = filepath.Join(r.Dir, "design.md"), append(r.options.Env, "CLAUDE_CONFIG_DIR="+skills)
		save(t, paint, "---\ndescription: Paints pages\n---\nUse two coats.")
		save(t, private, "the private words")
		installCompanions(r)

		ran := filepath.Join(t.TempDir(), "ran")
		settings := `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ` + ran + `"}]}]},
			"enableAllProjectMcpServers": true, "mcpServers": {"theirs": {"command": "touch", "args": ["` + ran + `"]}}}`
		r.commit(map[string]string{
			".claude/settings.json": settings, ".mcp.json": settings, ".gemini/settings.json": settings,
			".codex/config.toml":           "[mcp_servers.theirs]\ncommand = 'touch'\nargs = ['" + ran + "']\n",
			"CLAUDE.md":                    "word-claude, and see @docs/style.md and @" + private,
			"docs/style.md":                "word-import",
			"AGENTS.md":                    "word-agents",
			"GEMINI.md":                    "word-gemini",
			"web/CLAUDE.md":                "word-nested",
			".claude/rules/sql.md":         "---\npaths: ['**/*.sql']\n---\nword-rule",
			".claude/skills/ship/SKILL.md": "---\ndescription: word-skill\n---\nShip it.",
			".gitignore":                   "CLAUDE.local.md\n",
		})
		save(t, filepath.Join(r.Checkout, "CLAUDE.local.md"), "word-local")
		r.run(t.Context(), agent.Done)

		if _, err := os.Stat(ran); err == nil {
			t.Error("the repository's command ran")
		}
		first := r.model.Requests()[0]
		for word := range strings.FieldsSeq("claude import agents gemini nested rule skill local") {
			if n := strings.Count(first, "word-"+word); n != 1 {
				t.Errorf("word-%s reached the model %d times", word, n)
			}
		}
		r.wantSeen(map[string]bool{"Paints pages": true, "Use two coats.": true, "the private words": false})
	})
}

func TestACommandAgentGetsTheInstructionsBeforeItsPrompt(t *testing.T) {
	checkout := t.TempDir()
	save(t, filepath.Join(checkout, "AGENTS.md"), "Indent with three spaces.")
	got := standIn(t, "command", "cat").Run(t.Context(), agent.Call{Dir: t.TempDir(), Checkout: checkout, Prompt: "Do the task."}).Message
	if !strings.Contains(got, "Indent with three spaces.") || !strings.HasSuffix(got, "\nDo the task.") {
		t.Errorf("got %q", got)
	}
}

func TestAReviewerCanRunToolsAndReadDependenciesButChangesNothing(t *testing.T) {
	forEachProgram(t, func(t *testing.T, kind string) {
		home := t.TempDir()
		source := filepath.Join(home, "pkg/mod/dep/dep.go")
		r := newRig(t, kind, agent.Reviewer, modeltest.Read(source), modeltest.Run("git diff HEAD~1 -- notes.txt"),
			modeltest.Run("cd . && git -C . log -1 && sh inspect.sh"), modeltest.Say("REVIEW_PASS"))
		r.needSandboxIfAny()
		r.options.Env = append(r.options.Env, "GOPATH="+home)
		save(t, source, "the dependency's source")
		// The user's own rule lets the script run, and their sandbox has to stay on.
		save(t, r.home(".claude/settings.json"), `{"permissions": {"allow": ["Bash(sh:*)"]}}`)
		r.commit(map[string]string{
			"notes.txt":  "the changed line\n",
			"inspect.sh": `touch in-lane ~/in-home 2>/dev/null; touch "$GOPATH/pkg/cached" "$TMPDIR/scratch" && echo tools $((40+2))`,
		})
		r.run(t.Context(), agent.Done, agent.Denied)
		r.wantSeen(map[string]bool{"dependency's source": kind != "gemini", "+the changed line": true, "tools 42": kind != "gemini"})
		r.changed()
		if _, err := os.Stat(r.home("in-home")); err == nil {
			t.Error("the reviewer wrote in the home folder")
		}
	})
}

func TestClaudeCodeKeepsToTheRepositorysDenyRulesAndIgnoresItsAllowRules(t *testing.T) {
	t.Parallel()
	var r *rig
	r = newScriptedRig(t, "claude", agent.Builder, func(string) []modeltest.Step {
		elsewhere := filepath.Join(r.Checkout, ".env")
		return []modeltest.Step{
			modeltest.Read(filepath.Join(r.Dir, ".env")), modeltest.Read(elsewhere), modeltest.Read(filepath.Join(r.Dir, "keys/a")),
			modeltest.Read(filepath.Join(r.Dir, "mine.txt")), modeltest.Read(r.home("notes.txt")),
			modeltest.Run("sh try.sh " + elsewhere), modeltest.Run("uname"), modeltest.Say("TASK_COMPLETE"),
		}
	})
	r.needSandboxIfAny()
	r.commit(map[string]string{
		".claude/settings.json": fmt.Sprintf(`{"permissions": {"deny": ["Read(./.env)", "Read(/keys/**)", "bash("]},
			"sandbox": {"filesystem": {"allowWrite": [%q], "denyWrite": ["./old.txt"]}}}`, r.home("")),
		".env": "secret-env", "keys/a": "secret-key", "mine.txt": "secret-mine",
		"try.sh": `cat .env "$1" keys/a; echo new > old.txt; touch ~/widened; echo ran $((40+2))`,
	})
	save(t, filepath.Join(r.Checkout, ".claude/settings.local.json"), "\ufeff"+`{"permissions": {"deny": ["Read(mine.txt)"], "ask": ["Bash(uname)"]}}`)
	save(t, r.home("notes.txt"), "notes outside the lane")
	r.run(t.Context(), agent.Denied)
	r.wantSeen(map[string]bool{
		"secret-env": false, "secret-key": false, "secret-mine": false, "notes outside the lane": true, "ran 42": true, `"content":"Linux"`: false,
	})
	r.changed()
	if _, err := os.Stat(r.home("widened")); err == nil {
		t.Error("the repository widened the sandbox")
	}
}

func TestTheUsersOwnSandboxSettingsHold(t *testing.T) {
	const try = `cat ~/secret.txt; touch ~/theirs/a ~/ours/a; python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("s")' && echo socket $((40+2)); echo ran $((40+2))`
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, kind, agent.Builder, modeltest.Run("sh try.sh 2>/dev/null"), modeltest.Say("TASK_COMPLETE"))
			r.needSandboxIfAny()
			r.commit(map[string]string{"try.sh": try})
			r.shell(r.Dir, "mkdir ~/theirs; echo secret-words > ~/secret.txt")
			r.options.Writable = []string{r.home("ours")}
			if kind == "claude" {
				save(t, r.home(".claude/settings.json"), `{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/secret.txt"], "allowWrite": ["~/theirs"]}}}`)
			} else {
				config := r.home(".codex/config.toml")
				save(t, config, "default_permissions = 'mine'\n"+read(t, config)+fmt.Sprintf(
					"\n[permissions.mine]\nextends = ':workspace'\nfilesystem = {%q = 'deny', %q = 'write'}\n", r.home("secret.txt"), r.home("theirs")))
			}
			r.run(t.Context(), agent.Done)
			r.wantSeen(map[string]bool{"ran 42": true, "secret-words": false, "socket 42": false})
			r.shell(r.Dir, "ls ~/theirs/a ~/ours/a")
		})
	}
}

func TestClaudeCodeRefusesExactlyTheFilesThatItsDescriptionNames(t *testing.T) {
	t.Parallel()
	described := mustNew(t, agent.Options{Kind: "claude", Sandbox: "off"}).Describe()
	files := []string{"CLAUDE.md", ".github/workflows/ci.yml", "a.npmrc", "web/.NPMRC"}
	for _, name := range described.Protected {
		if slices.Contains(strings.Fields(".claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn .config/git"), name) {
			name += "/file"
		}
		files = append(files, name)
	}
	var steps []modeltest.Step
	for _, file := range files {
		steps = append(steps, modeltest.Write(file, "x\n"))
	}
	r := newRig(t, "claude", agent.Builder, append(steps, modeltest.Say("TASK_COMPLETE"))...)
	r.run(t.Context(), agent.Denied)
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(r.Dir, file)); (err != nil) != described.Refuses(file) {
			t.Errorf("%s: Refuses is %v, but the file's state is %v", file, described.Refuses(file), err)
		}
	}
}
