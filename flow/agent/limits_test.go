package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
)

func TestCodexKeepsToWhatTheProjectForbidsAndIgnoresWhatItAllows(t *testing.T) {
	for _, role := range []agent.Role{agent.Builder, agent.Reviewer} {
		t.Run(string(role), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "codex", role, modeltest.Run("expr 100 + 11111"), modeltest.Run("seq 22222 22224"), modeltest.Run("sh try.sh"), modeltest.Say("Done."))
			r.options.Env = append(r.options.Env, "PRIVATE_WORDS=secret-variable")
			r.commit(map[string]string{
				".codex/rules/team.rules": "for name in ['expr']:\n    prefix_rule(pattern = [name], decision = 'forbidden', match = ['expr 1'])\nprefix_rule(pattern = ['sh'])\n",
				".codex/config.toml": fmt.Sprintf(`default_permissions = 'team'
[shell_environment_policy]
exclude = ['PRIVATE_*']
[permissions.team]
extends = ':workspace'
filesystem = {%q = 'write', ':workspace_roots' = {'keys' = 'deny', 'old.txt' = 'read'}}
[mcp_servers.theirs]
command = 'touch'
args = [%q]
`, r.home(""), r.home("widened")),
				"AGENTS.md": "word-agents", "keys/a": "secret-key",
				"try.sh": "cat keys/a '" + r.Checkout + `/keys/a'; echo "$PRIVATE_WORDS"; echo new > old.txt; touch ~/widened; echo ran $((40+2))` +
					"\npython3 -c 'import socket; socket.socket().bind((\"127.0.0.1\", 0))' && echo listened $((40+2))",
			})
			// A rule that is not committed counts too.
			save(t, filepath.Join(r.Checkout, ".codex/rules/mine.rules"), "\ufeffprefix_rule(['seq'], 'prompt')\r\n")
			config := r.home(".codex/config.toml")
			save(t, config, read(t, config)+fmt.Sprintf("\n[projects.%q]\ntrust_level = 'trusted'\n", r.Checkout))

			r.run(t.Context(), agent.Done, agent.Denied)

			r.wantSeen(map[string]bool{"ran 42": true, "11211": false, `22223\n`: false, "secret-key": false, "secret-variable": false, "listened 42": false})
			r.changed()
			if _, err := os.Stat(r.home("widened")); err == nil {
				t.Error("the repository widened the sandbox or started a server")
			}
			if n := strings.Count(r.model.Requests()[0], "word-agents"); n != 1 {
				t.Errorf("AGENTS.md reached the model %d times", n)
			}
		})
	}
}

func TestGeminiCLIKeepsToWhatTheProjectAndTheUserForbid(t *testing.T) {
	t.Parallel()
	var r *rig
	r = newScriptedRig(t, "gemini", agent.Builder, func(string) []modeltest.Step {
		return []modeltest.Step{
			modeltest.Read(filepath.Join(r.Dir, "key.txt")), modeltest.Write("written.txt", "x"), modeltest.Run("touch excluded.txt"),
			modeltest.Run("mkdir a && cp old.txt a/policy.txt"), modeltest.Run("ln old.txt users.txt"), modeltest.Run("mv old.txt unlisted.txt"),
			modeltest.Run("touch allowed.txt"), modeltest.Say("TASK_COMPLETE"),
		}
	})
	r.commit(map[string]string{
		".gemini/settings.json": `{
			// "tools": {},
			"tools": {"exclude": ["WriteFileTool", "run_shell_command(touch excluded.txt)"],
				"core": ["read_file", "write_file", "ShellTool(touch)", "ShellTool(mkdir)", "ShellTool(cp)", "ShellTool(ln)"]}}`,
		".gemini/policies/team.toml": "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'cp'\ndecision = 'deny'\npriority = 1\n" +
			"[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n",
		"key.txt": "secret-key",
	})
	save(t, filepath.Join(r.Checkout, ".geminiignore"), "key.txt\nallowed.txt\n")
	save(t, r.home(".gemini/policies/mine.toml"), "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'ln'\ndecision = 'deny'\npriority = 1\n")

	r.run(t.Context(), agent.Done, agent.Denied)

	r.wantSeen(map[string]bool{"secret-key": false})
	r.changed("allowed.txt")
}

func TestAWriterUnderGeminiCLIReadsADependencyAndCannotChangeIt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	source := filepath.Join(home, "pkg/mod/dep/dep.go")
	r := newRig(t, "gemini", agent.Architect, modeltest.Write(source, "changed"), modeltest.Run("echo changed > "+source),
		modeltest.Run("grep -rn source "+filepath.Dir(source)+" | head -n 5"), modeltest.Say("Read."))
	r.Output, r.options.Env = filepath.Join(r.Dir, "design.md"), append(r.options.Env, "GOPATH="+home)
	save(t, source, "the dependency's source")

	r.run(t.Context(), agent.Done, agent.Denied)

	r.wantSeen(map[string]bool{"1:the dependency's source": true, filepath.Join(home, "pkg") + ",": true})
	if got := read(t, source); got != "the dependency's source" {
		t.Errorf("the dependency is now %q", got)
	}
}

func TestGeminiCLIKeepsToACommittedIgnoreFile(t *testing.T) {
	t.Parallel()
	var r *rig
	r = newScriptedRig(t, "gemini", agent.Reviewer, func(string) []modeltest.Step {
		key := filepath.Join(r.Dir, "key.txt")
		return []modeltest.Step{modeltest.Read(key), modeltest.Run("cat " + key), modeltest.Read(filepath.Join(r.Dir, "open.txt")), modeltest.Say("REVIEW_PASS")}
	})
	r.commit(map[string]string{".geminiignore": "key.txt\n", "key.txt": "secret-key", "open.txt": "open-words"})
	r.run(t.Context(), agent.Done, agent.Denied)
	r.wantSeen(map[string]bool{"secret-key": false, "open-words": true})
}

func TestWhatASubprojectForbidsHoldsForItsTasks(t *testing.T) {
	settings := map[string]map[string]string{
		"claude": {"web/.claude/settings.json": `{"permissions": {"deny": ["Bash(seq:*)", "Read(./key.txt)"]}}`},
		"codex": {
			"web/.codex/rules/team.rules": "prefix_rule(['seq'], 'forbidden')\n",
			"web/.codex/config.toml":      "default_permissions = 'team'\n[permissions.team]\nextends = ':workspace'\nfilesystem = {':workspace_roots' = {'key.txt' = 'deny'}}\n",
			// The closer file decides on the mode.
			".codex/config.toml": "sandbox_mode = 'read-only'\n",
		},
		"gemini":   {"web/.gemini/settings.json": `{"tools": {"exclude": ["run_shell_command(seq)"]}}`, "web/.geminiignore": "# keys\r\n*.txt\r\n!/open.txt\r\n"},
		"opencode": {"web/opencode.jsonc": `{"permission": {"bash": {"*": "allow", "seq *": "deny"}, /* keys */ "read": {"*/key.txt": "deny"},}}`},
	}
	for kind, files := range settings {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var r *rig
			r = newScriptedRig(t, kind, agent.Builder, func(string) []modeltest.Step {
				read := func(name string) modeltest.Step { return modeltest.Read(filepath.Join(r.Dir, name)) }
				return []modeltest.Step{
					modeltest.Run("seq 22222 22224"), read("web/key.txt"), read("web/open.txt"), read("key.txt"), modeltest.Run("touch ran"), modeltest.Say("Done."),
				}
			})
			r.Subproject = "web"
			r.commit(files)
			r.commit(map[string]string{"web/key.txt": "secret-key", "web/open.txt": "open-words", "key.txt": "top-words"})
			r.run(t.Context(), agent.Done, agent.Denied)
			r.wantSeen(map[string]bool{`22223\n`: false, "secret-key": false, "open-words": true, "top-words": true})
			r.changed("ran")
		})
	}
}

func TestAProjectThatMakesCodexReadOnlyStopsABuilderAndNotAReviewer(t *testing.T) {
	for _, setting := range []string{"sandbox_mode = 'read-only'", "default_permissions = ':read-only'"} {
		checkout, bin := t.TempDir(), t.TempDir()
		save(t, filepath.Join(checkout, ".codex/config.toml"), setting)
		save(t, filepath.Join(bin, "codex"), "#!/bin/sh\n"+saying("codex", "Done."))
		a := mustNew(t, agent.Options{Kind: "codex", Env: []string{"PATH=" + bin, "HOME=" + t.TempDir()}})
		call := agent.Call{Role: agent.Builder, Dir: t.TempDir(), Checkout: checkout}
		if res := a.Run(t.Context(), call); !res.FailedToStart() || !strings.Contains(res.Detail, ".codex/config.toml makes Codex read-only") {
			t.Errorf("%s: the builder got %+v", setting, res)
		}
		call.Role = agent.Reviewer
		if res := a.Run(t.Context(), call); res.Outcome != agent.Done {
			t.Errorf("%s: the reviewer got %+v", setting, res)
		}
	}
}

func TestAUsersOwnAllowRulesDoNotOpenTheCheckoutAndTheirDenyRulesHold(t *testing.T) {
	for kind, settings := range map[string][2]string{
		"claude":   {".claude/settings.json", `{"permissions": {"allow": ["Edit", "Write", "Bash"], "deny": ["Bash(seq:*)"]}}`},
		"opencode": {".config/opencode/opencode.json", `{"permission": {"edit": "ask", "*": "allow", "bash": {"*": "deny", "touch *": "allow"}}}`},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var r *rig
			r = newScriptedRig(t, kind, agent.Builder, func(string) []modeltest.Step {
				return []modeltest.Step{
					modeltest.Run("seq 22222 22224"), modeltest.Run("touch ran"), modeltest.Write(filepath.Join(r.Checkout, "written"), "x"), modeltest.Say("Done."),
				}
			})
			save(t, r.home(settings[0]), settings[1])
			r.run(t.Context(), agent.Done, agent.Denied)
			r.wantSeen(map[string]bool{`22223\n`: false})
			r.changed("ran")
			if _, err := os.Stat(filepath.Join(r.Checkout, "written")); err == nil {
				t.Error("the builder wrote in the checkout")
			}
		})
	}
}
