package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// acpAuthRequired is the protocol's error code for a missing login.
const acpAuthRequired = -32000

// acpAgent is a program that speaks the Agent Client Protocol. Its access is
// kept by how we answer its requests for permission.
type acpAgent struct{ program }

func (a acpAgent) Run(ctx context.Context, c Call) Result {
	stdin, toAgent := io.Pipe()
	defer stdin.Close()
	s := newSession(a.begin(c))
	conn := acp.NewConnection(s.answer, toAgent, &s.inbox)
	conn.SetLogger(slog.New(slog.DiscardHandler))

	talking, hangUp := context.WithCancel(ctx)
	defer hangUp()
	go func() {
		defer toAgent.Close() // its cue to exit
		// Every reply that ends the call is also seen in the stream, and judged there.
		_ = a.converse(talking, conn, s)
	}()
	return s.run(ctx, launch{args: a.args(a.flags()...), env: a.env(c), stdin: stdin, stdout: s})
}

func (a acpAgent) flags() []string {
	if a.kind == "gemini" {
		return append(a.modelFlag(), "--acp", "--approval-mode", "default")
	}
	return []string{"acp"}
}

// env makes opencode ask, which it does not by default. A refusal ends its turn,
// so what a role may never use is taken away instead.
func (a acpAgent) env(c Call) []string {
	if a.kind != "opencode" {
		return nil
	}
	askIf := func(allowed bool) string {
		if allowed {
			return "ask"
		}
		return "deny"
	}
	return []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1",
		fmt.Sprintf(`OPENCODE_PERMISSION={"edit":%q,"bash":%q,"webfetch":%q}`,
			askIf(c.access() != reads), askIf(c.access() == builds), askIf(c.usesWeb())),
	}
}

func (a acpAgent) converse(ctx context.Context, conn *acp.Connection, s *session) error {
	request := func(method string, params any) (gjson.Result, error) {
		reply, err := acp.SendRequest[json.RawMessage](conn, ctx, method, params)
		return gjson.ParseBytes(reply), err
	}
	if _, err := request(acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}); err != nil {
		return err
	}
	session, err := request(acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: s.Dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return err
	}
	id := acp.SessionId(session.Get("sessionId").Str)
	if a.Model != "" && a.kind != "gemini" {
		s.choosing.Store(true)
		if _, err := request(chooseModel(id, session, a.Model)); err != nil {
			return err
		}
		s.choosing.Store(false)
	}
	_, err = request(acp.AgentMethodSessionPrompt, acp.PromptRequest{
		SessionId: id, Prompt: []acp.ContentBlock{acp.TextBlock(s.plainPrompt())},
	})
	return err
}

// modelChoice is the parameters of both requests that choose a model.
type modelChoice struct {
	Session acp.SessionId `json:"sessionId"`
	Option  string        `json:"configId,omitempty"`
	Value   string        `json:"value,omitempty"`
	Model   string        `json:"modelId,omitempty"`
}

// chooseModel returns the request for a model in the way that the session offers.
func chooseModel(id acp.SessionId, session gjson.Result, model string) (string, modelChoice) {
	if option := session.Get(`configOptions.#(category=="model").id`); option.Exists() {
		return acp.AgentMethodSessionSetConfigOption, modelChoice{Session: id, Option: option.Str, Value: model}
	}
	return "session/set_model", modelChoice{Session: id, Model: model}
}
