package attempt_test

import (
	"os/exec"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestACheckThatOnlyATakenPortTurnsRedIsNoProof(t *testing.T) {
	// Alone, the check always passes. It holds the port for long enough to be met.
	const check = "Verify: `mkdir \"$SCRATCH/port\" && sleep 0.1 && rmdir \"$SCRATCH/port\"`"
	p := newScene(t, "", task("1.1", "Depends: none", check)+task("1.2", "Depends: none", check))

	s := p.run(state.Complete)

	for _, card := range s.Cards {
		flowtest.Equal(t, "the proof of "+card.Key, card.Proof, state.ProofEvaluated)
	}
}

func TestAProjectsFirstLockfileIsInstalledByAnApprovedCommand(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_update_notifier", "false")
	// The builder writes the lockfile and installs nothing, so only the set-up can.
	p := newScene(t, `builder() {
		echo '{"dependencies": {"dep": "file:dep"}}' >package.json
		npm install --package-lock-only --no-audit >/dev/null && idle
	}`, task("1.1", "Files: package.json, package-lock.json", "Verify: `test -f node_modules/dep/package.json`"),
		".gitignore", "node_modules\n", "dep/package.json", `{"name": "dep", "version": "1.0.0"}`)

	s := p.run(state.Complete)

	mentions(t, s.Document(state.PhaseTasks).Briefing.Setup, "npm ci")
}

func TestATrackedPlansUntrackedSiblingsReachLanesAndNoCommit(t *testing.T) {
	p := newScene(t, `builder() { cat design.md >>"$SCRATCH/read"; build; }
		reviewer() { cat design.md >>"$SCRATCH/read"; echo REVIEW_PASS; }`, task("1.1"))
	p.Write("design.md", "# Design\n")

	p.run(state.Complete)

	flowtest.Equal(t, "what the agents read", p.shared("read"), "# Design\n# Design\n")
	flowtest.Equal(t, "what is uncommitted", p.Git("status", "--short"), "?? design.md")
}

func TestATaskFileThatGitIgnoresIsShownToTheEvaluator(t *testing.T) {
	p := newScene(t, `builder() { echo x >notes.log; build; }`, task("1.1", "Files: 1.1.txt, notes.log"), ".gitignore", "*.log\n")

	p.run(state.Complete)

	mentions(t, p.prompt("evaluator", "1.1", 1), "git ignores notes.log")
}
