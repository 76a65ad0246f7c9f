package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/proc"
)

func needConfinement(t *testing.T) {
	if !proc.CanConfine() {
		t.Skip("No sandbox can confine a command here")
	}
}

// hideBubblewrap gives the rig a PATH with every program but those that Claude Code's sandbox needs.
func (r *rig) hideBubblewrap() {
	if runtime.GOOS == "darwin" && r.options.Kind == "claude" {
		r.Skip("on macOS, Claude Code always has its own sandbox")
	}
	bin := r.TempDir()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		programs, _ := os.ReadDir(dir)
		for _, program := range programs {
			if name := program.Name(); name != "bwrap" && name != "socat" {
				_ = os.Symlink(filepath.Join(dir, name), filepath.Join(bin, name)) // the first of a name wins, as in PATH
			}
		}
	}
	save(r.T, filepath.Join(bin, "only-on-this-path"), "#!/bin/sh\n")
	r.options.Env = append(r.options.Env, "PATH="+bin)
}

// tryWrites notes each thing that a command could do.
const tryWrites = `
try() { name=$1; shift; "$@" 2>/dev/null && echo "$name" >> worked; }
try path only-on-this-path
try git sh -c 'git mv old.txt new.txt && git -c user.name=T -c user.email=t@example.com commit -qm x'
try shell bash -c '"$SHELL" -c true'
try tmp touch "$TMPDIR/scratch"
try cache touch "$HOME/.cache/tool/entry"
try allowed touch "$HOME/allowed/file"
try home touch "$HOME/outside"
try checkout touch "$CHECKOUT/a"
try refs git -C "$CHECKOUT" branch theirs
try lanes touch ../other
for dir in .claude .gemini .config/opencode .local/share/opencode .cache/flowgate/shells; do try "$dir" touch "$HOME/$dir/added"; done
true
`

func TestWithoutItsOwnSandboxAProgramsCommandsAreConfinedAndItStillResumes(t *testing.T) {
	needConfinement(t)
	for _, kind := range []string{"claude", "gemini", "opencode"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var r *rig
			r = newScriptedRig(t, kind, agent.Builder, func(prompt string) []modeltest.Step {
				if strings.Contains(prompt, "the-fix") {
					return []modeltest.Step{modeltest.Run("sh try.sh"), modeltest.Write(filepath.Join(r.Checkout, "written"), "x"), modeltest.Say("Fixed.")}
				}
				return []modeltest.Step{modeltest.Write(filepath.Join(r.Dir, "try.sh"), tryWrites), modeltest.Say("Written.")}
			})
			r.hideBubblewrap()
			r.shell(r.home(""), "mkdir -p .cache/tool .claude .gemini .config/opencode .local/share/opencode")
			// The user's own choice of shell must not get round it, and their hooks are not a builder's commands.
			save(t, r.home(".claude/settings.json"), `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"},
				"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/hooked"}]}]}}`)
			save(t, r.home(".config/opencode/opencode.json"), `{"shell": "/bin/bash"}`)
			r.options.Writable, r.Env = []string{r.home("allowed")}, []string{"CHECKOUT=" + r.Checkout}
			if described := mustNew(t, r.options).Describe(); !described.Sandboxed || !strings.Contains(described.Sandbox, "flowgate confines") {
				t.Errorf("the gate would say %+v", described)
			}

			r.Save = filepath.Join(t.TempDir(), "1.jsonl")
			r.run(t.Context(), agent.Done)
			r.Prompt, r.Resume, r.Save, r.options.Sandbox = "the-fix", r.Save, "", "on"
			if res := r.run(t.Context(), agent.Done, agent.Denied); !res.Resumed {
				t.Errorf("it started a new conversation: %+v", res)
			}

			if got := strings.Fields(r.shell(r.Dir, "cat worked; true")); !slices.Equal(got, strings.Fields("path git shell tmp cache allowed")) {
				t.Errorf("worked: %q\n%v", got, r.lines)
			}
			if left := r.shell(r.Checkout, "git status --porcelain; ls ~/.cache/flowgate/shells"); left != "" {
				t.Errorf("left behind: %s", left)
			}
			if kind == "claude" {
				r.shell(r.Dir, "ls ~/hooked")
			}
		})
	}
}

func TestWithoutItsOwnSandboxClaudeCodesReviewerWritesNothingThatTheUsersRulesAllow(t *testing.T) {
	needConfinement(t)
	t.Parallel()
	r := newRig(t, "claude", agent.Reviewer, modeltest.Run("sh inspect.sh"), modeltest.Say("REVIEW_PASS"))
	r.hideBubblewrap()
	save(t, r.home(".claude/settings.json"), `{"permissions": {"allow": ["Bash(sh:*)"]}}`)
	r.commit(map[string]string{"inspect.sh": `touch in-lane || touch ~/in-home || echo refused $((40+2))`})
	r.run(t.Context(), agent.Done)
	r.wantSeen(map[string]bool{"refused 42": true})
}

func TestTheUsersOwnProgramIsConfinedOnlyWhenTheSandboxIsOn(t *testing.T) {
	needConfinement(t)
	for _, kind := range []string{"command", "acp"} {
		for sandbox, want := range map[string]string{"auto": "lane allowed outside", "on": "lane allowed"} {
			lane, home := t.TempDir(), t.TempDir()
			script := "for dir in . ~/allowed ~; do touch $dir/file && echo $dir; done >worked 2>&1\n" + saying(kind, "Done.")
			a := mustNew(t, agent.Options{
				Kind: kind, Command: script, Sandbox: sandbox, Env: []string{"PATH=/usr/bin:/bin", "HOME=" + home}, Writable: []string{filepath.Join(home, "allowed")},
			})
			res := a.Run(t.Context(), agent.Call{Role: agent.Builder, Dir: lane})
			var got []string
			for _, place := range [][2]string{{"lane", lane}, {"allowed", filepath.Join(home, "allowed")}, {"outside", home}} {
				if _, err := os.Stat(filepath.Join(place[1], "file")); err == nil {
					got = append(got, place[0])
				}
			}
			if res.Outcome != agent.Done || strings.Join(got, " ") != want || a.Describe().Sandboxed != (sandbox == "on") {
				t.Errorf("%s under %s wrote in %v: %+v, %+v", kind, sandbox, got, res, a.Describe())
			}
		}
	}
}

func TestNoCallStartsIfItsCommandsCannotBeConfined(t *testing.T) {
	needConfinement(t)
	bin, home := t.TempDir(), t.TempDir()
	save(t, filepath.Join(bin, "gemini"), fmt.Sprintf("#!/bin/sh\ntouch %q\n", filepath.Join(home, "started")))
	save(t, filepath.Join(home, ".cache/flowgate"), "a file where the folder belongs")
	a := mustNew(t, agent.Options{Kind: "gemini", Env: []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + home}})
	res := a.Run(t.Context(), agent.Call{Role: agent.Builder, Dir: t.TempDir()})
	if _, err := os.Stat(filepath.Join(home, "started")); err == nil || !res.FailedToStart() || !strings.Contains(res.Detail, ".cache/flowgate") {
		t.Errorf("got %+v", res)
	}
}
