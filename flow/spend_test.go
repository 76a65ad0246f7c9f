package flow_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"flowgate/flow"
	"flowgate/flow/analyze"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// claudeLike speaks Claude Code's stream for the shell agent, at 25 cents a call.
// A script ends a call with an error event by `refuse CODE [SECONDS TO WAIT]`, and can send other events to descriptor 3.
const claudeLike = `#!/bin/sh
[ "$1" != auth ] && [ "$1" != --version ] || exit 0
exec 3>&1
said=$(sh "$(dirname "$0")/agent.sh") || { echo "$said"; exit 1; }
printf '%s\n' '{"type":"result","is_error":false,"result":"'"$said"'","total_cost_usd":0.25,"usage":{"input_tokens":100,"output_tokens":10}}'
`

const refusing = `
refuse() {
	[ -z "$2" ] || echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + $2))'}}'
	echo '{"type":"assistant","error":"'$1'","message":{"content":[]}}'
	echo '{"type":"result","is_error":true,"result":"API Error"}'
	exit 1
}
`

func withClaudeLike(t *testing.T, script, plan string) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, flowtest.Hold+refusing+script, "PLAN.md", plan)
	if err := os.WriteFile(filepath.Join(p.Scratch, "claude"), []byte(claudeLike), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", p.Scratch+":"+os.Getenv("PATH"))
	p.Configure(`sandbox = "off"`)
	p.Options.Flags.Agent, p.Options.Flags.AgentCommand = "claude", ""
	p.Adopt("PLAN.md")
	return p
}

func TestOnlyARealLimitIsWaitedOutAndItCostsNothing(t *testing.T) {
	p := withClaudeLike(t, `
builder() {
	[ $FLOWGATE_TASK,$N != 1.2,1 ] || refuse rate_limit 2
	printf '%s' 'I handled API Error: 429 rate limit.\n'
	build
}`, flowtest.Task("1.1")+flowtest.Task("1.2"))
	run := p.Begin(flow.Mode{Yes: true})
	run.Until("the limit comes", func(s *state.State) bool { return s.Limited != nil })
	until := run.State.Limited.Until

	s := run.End()

	wantWhole(t, p)
	card := s.Card("1.2")
	if len(s.Card("1.1").Calls) != 1 || len(card.Calls) != 2 || s.Call(card.Calls[1]).Started.Before(until) {
		t.Errorf("the calls are %v and %v, with a limit until %v", s.Card("1.1").Calls, card.Calls, until)
	}
	flowtest.Equal(t, "attempts", len(card.Attempts), 1)
	flowtest.Equal(t, "calls counted", s.Spent.Calls, len(s.Calls)-1)
}

func TestALongLimitCanBeStoppedAndANewRunAsksAgain(t *testing.T) {
	p := withClaudeLike(t, `builder() { [ $N != 1 ] || refuse rate_limit 18000; build; }`, wideRun(1))
	run := p.Begin(flow.Mode{Yes: true})
	run.Until("the limit comes", func(s *state.State) bool { return s.Limited != nil && time.Until(s.Limited.Until) > 4*time.Hour })

	run.Do(control.Command{Verb: control.Cancel})

	flowtest.Equal(t, "calls counted", run.End().Spent.Calls, 0)
	p.Run("PLAN.md")
	wantWhole(t, p)
}

func TestNoLoginOrCreditStopsEverythingAtOnceWithTheRemedy(t *testing.T) {
	for code, remedy := range map[string]string{"authentication_failed": "claude auth login", "billing_error": "Add credit"} {
		t.Run(code, func(t *testing.T) {
			p := withClaudeLike(t, flowtest.Latching+`
builder() {
	case $FLOWGATE_TASK,$N in 1.1,1) latch refusal; refuse `+code+` ;; 1.2,1) hold other ;; esac
	build
}`, wideRun(2))
			refusal, run := p.Latch("refusal"), p.Begin(flow.Mode{Yes: true})
			refusal(func() { p.Held("other") })

			s := flowtest.EndsAs(t, state.Incomplete, run.End())

			flowtest.Mentions(t, s.Pause.Message, remedy)
			flowtest.Equal(t, "calls", len(s.Calls), 2)
			flowtest.Equal(t, "the other builder runs on", flowtest.Alive(p.Held("other")), false)
			flowtest.Equal(t, "retries", p.Run("PLAN.md").Card("1.1").Retries, 0)
			wantWhole(t, p)
		})
	}
}

func TestSpendAddsUpByTaskAndRoleAndPausesAtItsLimit(t *testing.T) {
	p := withClaudeLike(t, `builder() { [ $FLOWGATE_TASK,$N = 1.1,1 ] || build; }`, flowtest.Task("1.1")+flowtest.Task("1.2", "Depends: 1.1"))
	p.Options.Flags.Budget.USD = 0.5
	flowtest.Mentions(t, flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md")).Pause.Message, "$0.50 is used up")
	p.Options.Flags.Budget.USD = 5

	s := flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))

	flowtest.Equal(t, "the spend", s.Spent, state.Spend{Calls: 4, Usage: state.Usage{Input: 400, Output: 40, USD: 1}})
	cost, spending := map[string]float64{}, analyze.Spend(s)
	for _, share := range append(spending.Roles, spending.Tasks...) {
		cost[share.Name] = share.USD
	}
	for name, want := range map[string]float64{"builder": 0.75, "reviewer": 0.25, "1.1": 0.5, "1.2": 0.25} {
		flowtest.Equal(t, "the cost of "+name, cost[name], want)
	}
}
