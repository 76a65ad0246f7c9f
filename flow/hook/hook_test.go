package hook_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/flow/hook"
	"flowgate/state"
	"flowgate/state/config"
)

func noSecrets() func(string) string { return strings.Clone }

func TestHooksHearOfARunAndAFailingOneStopsNothing(t *testing.T) {
	p := flowtest.New(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then build; else echo 'Task 1.2: $(touch pwned) FAILED'; fi; }`,
		"PLAN.md", "## Phase 1: A\n\n"+flowtest.Task("1.1")+"## Phase 2: B\n\n"+flowtest.Task("1.2"))
	t.Setenv("SCRATCH", p.Scratch)
	p.Configure(`recovery = false
[[hooks]]
on = ["landed"]
run = "echo no luck >&2; exit 7"
[[hooks]]
on = ["landed", "reviewed", "blocked", "ended"]
run = '''echo "$FLOWGATE_EVENT,$FLOWGATE_SPEC,$FLOWGATE_TASK,$FLOWGATE_MESSAGE" >>"$SCRATCH/heard"; cat >"$SCRATCH/$FLOWGATE_EVENT"; test -f PLAN.md'''
`)

	s := flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md"))

	flowtest.Equal(t, "what the hook heard", p.Sh(`cat "$SCRATCH/heard"`),
		"landed,plan,1.1,Write 1.1\nreviewed,plan,,passed\nblocked,plan,1.2,"+s.Card("1.2").Blocker+"\nended,plan,,waiting")
	var landed state.Event
	if err := json.Unmarshal([]byte(p.Sh(`cat "$SCRATCH/landed"`)), &landed); err != nil || landed.Body.(*state.CardLanded).Commit != s.Card("1.1").Commit {
		t.Errorf("its input was %+v: %v", landed, err)
	}
	var failure hook.Failure
	logged, _ := os.ReadFile(p.Flow.Journal(p.Name).File(hook.ErrorsFile))
	if err := json.Unmarshal(logged, &failure); err != nil || failure.Exit != 7 || failure.Event != "landed" || !strings.Contains(failure.Output, "no luck") {
		t.Errorf("the failures are %s: %v", logged, err)
	}
	flowtest.Equal(t, "the message was run", p.Has("pwned"), false)
}

func TestAHookIsToldWhatAPersonIsNeededForAndItsLogIsBounded(t *testing.T) {
	l, dir := flowtest.Ledger(t)
	log := dir.File(hook.ErrorsFile)
	if err := os.WriteFile(log, make([]byte, 2<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	hooks := hook.Start(l, []config.Hook{{On: []string{"gate", "question", "paused"}, Run: `echo "$FLOWGATE_MESSAGE."; false`}}, t.TempDir(), dir, noSecrets)

	err := l.Record(&state.GateOpened{OfDocument: state.OfDocument{Document: state.PhaseTasks}},
		&state.Asked{Question: state.Question{Kind: state.QuestionWriter, Text: "Which\x00 one"}}, &state.Paused{Message: strings.Repeat("long ", 100_000)})
	hooks.Close()

	logged, _ := os.ReadFile(log)
	if err != nil || len(logged) > 2000 {
		t.Fatalf("the log has %d bytes: %v", len(logged), err)
	}
	flowtest.Mentions(t, string(logged), "PLAN.md is at its gate.", "Which one.", "long long .")
}

func TestAFailedHooksOutputIsLoggedWithoutSecrets(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1", "Depends: none"), ".gitignore", ".env\n")
	p.Write(".env", "CHAT_TOKEN=made-up-canary-123456789\n")
	p.Configure("[[hooks]]\non = ['landed']\nrun = 'cat .env; false'\n")

	p.Run("PLAN.md")

	logged, _ := os.ReadFile(p.Flow.Journal(p.Name).File(hook.ErrorsFile))
	flowtest.Mentions(t, string(logged), "CHAT_TOKEN=[redacted:CHAT_TOKEN]")
}
