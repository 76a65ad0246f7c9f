package attempt_test

import (
	"encoding/json"
	"testing"

	"flowgate/flow/report"
	"flowgate/state"
)

func TestASecretThatAJudgeQuotesIsInNoReport(t *testing.T) {
	p := newScene(t, `
		evaluator() { echo "B1: PASS - it connects to $(cut -d= -f2 .env)"; echo VERIFICATION_PASS; }
		reviewer() { echo "AC-1.1: PASS - it greets $(cut -d= -f2 .env)"; echo REVIEW_PASS; }`,
		task("1.1"), append(settings(`evaluate = "always"`), ".gitignore", ".env\n", ".worktreeinclude", ".env\n",
			"requirements.md", "# Requirements\n\n- AC-1.1: the greeting is warm\n")...)
	p.Write(".env", "DATABASE=tiger-lily-42\n")

	published := report.Build(p.run(state.Complete))

	asJSON, err := json.Marshal(published)
	p.must(err)
	mentions(t, string(asJSON), "it connects to [redacted]", "it greets [redacted]")
	omits(t, published.PullRequestBody()+string(asJSON), "tiger-lily-42")
}

func TestASecretInAFindingIsInNoCommit(t *testing.T) {
	p := newScene(t, `
		reviewer() {
			key=$(cut -d= -f2 .env)
			if [ "$N" = 1 ]; then printf 'CODE FINDING: %s is wrong\nTask: 1.1\nFiles: %s.json\nUse %s\nREVIEW_FAIL\n' "$key" "$key" "$key"; else echo REVIEW_PASS; fi
		}`, task("1.1"), ".gitignore", ".env\n")
	p.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")

	p.run(state.Complete)

	mentions(t, p.Read(planFile), "[redacted:PAYMENT_KEY] is wrong")
	omits(t, p.Git("log", "--patch"), "canary")
}

func TestASecretThatAgentsChecksAndHooksPrintIsNotRecorded(t *testing.T) {
	p := newScene(t, `
		builder() {
			echo "I found $(cat .env)"
			case $FLOWGATE_TASK in
			1.1) cut -d= -f2 .env >copy.txt ;;
			1.1.1) rm copy.txt ;;
			1.1.2) touch done.txt refuse.txt ;;
			*) rm refuse.txt ;;
			esac
			echo TASK_COMPLETE
		}`, task("1.1", "Files: done.txt, refuse.txt", "Verify: `cat .env; test -f done.txt`"), ".gitignore", ".env\n")
	p.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")
	p.Sh(`mkdir -p .git/hooks; printf '#!/bin/sh\n[ ! -f refuse.txt ] || { echo "hook $(cat .env)"; exit 1; }\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)

	p.run(state.Complete)

	recorded := p.Sh("cat .git/flowgate/*/journal.jsonl specs/*/cards/* specs/*/.progress.md")
	mentions(t, recorded, "I found PAYMENT_KEY=[redacted:PAYMENT_KEY]", "+[redacted:PAYMENT_KEY]", "hook PAYMENT_KEY=[redacted:PAYMENT_KEY]")
	omits(t, recorded, "canary")
}
