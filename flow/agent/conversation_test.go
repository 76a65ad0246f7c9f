package agent_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
)

func TestAConversationIsResumedInAnotherLaneAndCountedOnce(t *testing.T) {
	forEachProgram(t, func(t *testing.T, kind string) {
		r := newRig(t, kind, agent.Builder, modeltest.Run("touch ran.txt"), modeltest.Say("Answered."))
		store, lanes := t.TempDir(), filepath.Dir(r.Dir)
		call := func(prompt, resume, saveAs string) (agent.Result, string) {
			r.Prompt, r.Resume, r.Save = prompt, filepath.Join(store, resume), filepath.Join(store, saveAs)
			res, requests := r.run(t.Context(), agent.Done, agent.Denied), r.model.Requests()
			if res.Message != "Answered." || res.Usage.Input != 2000 || res.Usage.Output != 100 {
				t.Errorf("%s: got %+v", prompt, res)
			}
			return res, requests[len(requests)-1]
		}

		save(t, filepath.Join(store, "damaged.jsonl"), "{}\n")
		r.Model = map[string]string{"claude": "claude-sonnet-4-5", "codex": "other-model", "gemini": "gemini-2.5-pro"}[kind]
		first, request := call("first-prompt", "damaged.jsonl", "1.jsonl")
		if first.Resumed || kind != "gemini" && !strings.Contains(request, `"model":"`+r.Model) {
			t.Errorf("got %+v for the request %.200s", first, request)
		}

		r.shell(lanes, "git clone -qs ../repo other")
		r.Dir = filepath.Join(lanes, "other")
		r.ReadOnly = true
		if question, request := call("the-question", "1.jsonl", "2.jsonl"); !question.Resumed || !strings.Contains(request, "first-prompt") {
			t.Errorf("the question was not asked in the conversation: %+v", question)
		}
		r.changed()

		r.ReadOnly = false
		fix, request := call("the-fix", "1.jsonl", "3.jsonl")
		if !fix.Resumed || !strings.Contains(request, "first-prompt") || strings.Contains(request, "the-question") {
			t.Errorf("the fix did not continue the first call alone: %+v", fix)
		}
		if fmt.Sprintf("%.5f", fix.Usage.USD) != fmt.Sprintf("%.5f", first.Usage.USD) {
			t.Errorf("the same work cost $%v, and then $%v", first.Usage.USD, fix.Usage.USD)
		}
		r.changed("ran.txt")
		if left := r.shell(r.home(""), "find . -name '*.jsonl'"); left != "" {
			t.Errorf("the user's history holds %s", left)
		}
	})
}

func TestAFailureBeforeTheModelAnswersIsToldFromOneAfterWhichStillCountsTokens(t *testing.T) {
	forEachProgram(t, func(t *testing.T, kind string) {
		refusal := modeltest.Fail(400, "This organization has been switched off.")
		r := newScriptedRig(t, kind, agent.Builder, func(prompt string) []modeltest.Step {
			if prompt == "early" {
				return []modeltest.Step{refusal}
			}
			return []modeltest.Step{modeltest.Run("true"), refusal}
		})
		if res := r.run(t.Context(), agent.Failed); res.FailedToStart() || res.Usage.Input != 1000 {
			t.Errorf("got %+v", res)
		}
		r.Prompt = "early"
		if res := r.run(t.Context(), agent.Failed); !res.FailedToStart() || !strings.Contains(res.Detail, "switched off") {
			t.Errorf("got %+v", res)
		}
	})
}

func TestClaudeCodeStopsAtTheBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", agent.Builder, modeltest.Run("true"), modeltest.Run("true"), modeltest.Run("touch late.txt"), modeltest.Say("TASK_COMPLETE"))
	r.MaxUSD = 0.001
	if res := r.run(t.Context(), agent.OverBudget); res.Usage.USD < r.MaxUSD || res.Usage.Tokens() == 0 {
		t.Errorf("got %+v", res)
	}
	r.changed()
}

func TestAnACPAgentResumesInTheWayThatItOffers(t *testing.T) {
	update := func(fields string) string {
		return emit(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{` + fields + `}}}`)
	}
	say := func(text string) string {
		return update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + text + `"}`)
	}
	for _, c := range []struct {
		offers, want        string
		readOnly, otherLane bool
	}{
		{`"loadSession":true`, "session/load", false, false},
		{`"loadSession":true,"sessionCapabilities":{"resume":{},"fork":{}}`, "session/resume", false, false},
		{`"loadSession":true,"sessionCapabilities":{"resume":{},"fork":{}}`, "session/fork", true, false},
		{`"loadSession":true`, "session/new", true, false},
		{``, "session/new", false, false},
		{`"loadSession":true`, "session/new", false, true},
	} {
		dir := t.TempDir()
		script := "read -r _\n" + emit(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1,"agentCapabilities":{`+c.offers+`}}}`) +
			"read -r opened || exit\n" + `echo "$opened" > opened` + "\ncase $opened in *load*) " + say("Replayed.") + ";; esac\n" +
			emit(`{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s"}}`) + "read -r _\n" +
			say("New.") + update(`"sessionUpdate":"usage_update","cost":{"amount":3,"currency":"USD"}`) + acpFarewell
		call := agent.Call{Dir: dir, ReadOnly: c.readOnly, Resume: filepath.Join(dir, "1.jsonl"), Save: filepath.Join(dir, "2.jsonl")}
		began := dir
		if c.otherLane {
			began = t.TempDir()
		}
		save(t, call.Resume, fmt.Sprintf(`{"sessionId":"s","cwd":%q,"usd":1}`, began))
		res := standIn(t, "acp", script).Run(t.Context(), call)
		resumed, cost := c.want != "session/new", 3.0
		if resumed {
			cost = 2
		}
		if opened := read(t, filepath.Join(dir, "opened")); !strings.Contains(opened, c.want) || res.Message != "New." || res.Resumed != resumed || res.Usage.USD != cost {
			t.Errorf("%+v: sent %s, got %+v", c, opened, res)
		}
		if saved := read(t, call.Save); saved != fmt.Sprintf(`{"sessionId":"s","cwd":%q,"usd":3}`, dir) {
			t.Errorf("%+v: saved %s", c, saved)
		}
	}
}

func TestASpendingLimitInTheMiddleOfACallIsTheAccountsFault(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claude", agent.Builder, modeltest.Run("true"), modeltest.Fail(400, "You have reached your specified API usage limits."))
	r.run(t.Context(), agent.NoCredit)
}

func TestClaudeCodesAccountErrorsNeedAPerson(t *testing.T) {
	for code, want := range map[string]agent.Outcome{
		"cloud_credential_error": agent.NotLoggedIn, "verification_required": agent.NotLoggedIn, "account_on_hold": agent.NoCredit,
	} {
		script := emit(`{"type":"assistant","error":"`+code+`"}`) + emit(`{"type":"result","is_error":true,"result":"API Error"}`)
		if res := standIn(t, "claude", script).Run(t.Context(), agent.Call{}); res.Outcome != want {
			t.Errorf("%s: got %+v", code, res)
		}
	}
}
