package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// acpAuthRequired is the protocol's error code for a missing login.
const acpAuthRequired = -32000

// replayWait is the longest that we wait for Gemini CLI to replay a loaded conversation.
const replayWait = 5 * time.Second

// acpAgent is a program that speaks the Agent Client Protocol. It is limited to its
// role's access by how we answer its requests for permission.
type acpAgent struct{ program }

// acpConversation is what we save of a conversation that the agent itself keeps.
type acpConversation struct {
	Session string  `json:"sessionId"`
	USD     float64 `json:"usd"` // its cost so far, which the agent keeps counting from
}

func (a acpAgent) Run(ctx context.Context, c Call) Result { return resumeOrStart(ctx, c, a.run) }

func (a acpAgent) run(ctx context.Context, c Call) Result {
	s := newSession(a.begin(c))
	args := a.commandLine(s)
	if a.kind == "gemini" {
		dir, err := os.MkdirTemp("", "flowgate-gemini-")
		if err != nil {
			return limitsNotPassedOn(err)
		}
		defer os.RemoveAll(dir)
		flags, err := a.geminiPolicy(c, dir)
		if err != nil {
			return limitsNotPassedOn(err)
		}
		unhide, err := hideFromGemini(c)
		if err != nil {
			return limitsNotPassedOn(err)
		}
		defer unhide()
		args = append(args, flags...)
	}
	stdin, toAgent := io.Pipe()
	defer stdin.Close()
	conn := acp.NewConnection(s.answer, toAgent, &s.inbox)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	var earlier acpConversation
	eachRecord(c.Resume, func(record gjson.Result) {
		if earlier.Session == "" {
			earlier = acpConversation{record.Get("sessionId").Str, record.Get("usd").Float()}
		}
	})

	var id string
	began, prompt := time.Now(), plainPrompt(s.fullPrompt(ctx))
	if a.kind == "gemini" && c.access() != builds && c.Resume == "" && c.Checkout != "" {
		prompt = fmt.Sprintf(geminiReading, strings.Join(s.readableDirs, ", ")) + prompt
	}
	talking, hangUp := context.WithCancel(ctx)
	over := make(chan struct{})
	go func() {
		defer close(over)
		defer toAgent.Close() // which tells it to exit
		// Every reply that ends the call is also seen in the stream, and judged there.
		id, _ = a.converse(talking, conn, s, earlier.Session, prompt)
	}()
	result := s.run(ctx, launch{args: args, env: a.env(c), stdin: stdin, stdout: s})
	hangUp()
	stdin.Close()
	<-over

	if a.kind == "gemini" {
		a.takeFromGeminiHistory(c, id, began, &result)
	} else if c.worthSaving(result) {
		saved, _ := json.Marshal(acpConversation{id, result.Usage.USD}) // plain data
		_ = writePrivate(c.Save, strings.NewReader(string(saved)))      // or the next call starts a new conversation
	}
	if result.Usage.USD >= earlier.USD {
		result.Usage.USD -= earlier.USD
	}
	return result
}

// geminiDiff replaces diff.external, which Gemini CLI sets to an empty name, so that
// every `git diff` dies. It is set through env(1), as package proc drops the variable.
const geminiDiff = `GIT_EXTERNAL_DIFF=f() { diff -u -L "a/$1" -L "b/${8:-$1}" -- "$2" "$5"; true; }; f`

func (a acpAgent) commandLine(s *session) []string {
	if a.kind != "gemini" {
		return a.args("acp")
	}
	flags := append(s.program.modelFlag(), "--acp", "--approval-mode", "default")
	// Its file tools refuse any other folder without asking. Package caches are left
	// out, because it would list them in its prompt and include them in every search.
	for _, dir := range s.skillDirs() {
		if !strings.Contains(dir, ",") {
			flags = append(flags, "--include-directories="+dir)
		}
	}
	return append([]string{"/usr/bin/env", geminiDiff}, a.args(flags...)...)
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

// converse opens a session, which continues earlier if that is set, and sends the prompt.
func (a acpAgent) converse(ctx context.Context, conn *acp.Connection, s *session, earlier, prompt string) (id string, err error) {
	request := func(method string, params any) (gjson.Result, error) {
		reply, err := acp.SendRequest[json.RawMessage](conn, ctx, method, params)
		return gjson.ParseBytes(reply), err
	}
	hello, err := request(acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return "", err
	}
	method := acp.AgentMethodSessionNew
	switch {
	case s.Resume == "":
	case a.kind == "gemini":
		method = acp.AgentMethodSessionLoad
		earlier, err = a.restoreForGemini(s.Call, earlier)
	default:
		method, err = resumeMethod(hello.Get("agentCapabilities"), s.ReadOnly)
	}
	if err != nil {
		return earlier, err
	}
	opened, err := request(method, sessionRequest{earlier, s.Dir, []acp.McpServer{}})
	if id = opened.Get("sessionId").Str; id == "" {
		id = earlier
	}
	if err != nil {
		return id, err
	}
	if a.kind == "gemini" && s.Resume != "" {
		// It keeps replaying the conversation after its reply, and then lists its commands.
		select {
		case <-s.commandsListed:
		case <-time.After(replayWait):
		case <-ctx.Done():
		}
	}
	if s.program.Model != "" && a.kind != "gemini" {
		s.choosing.Store(true)
		if _, err := request(chooseModel(acp.SessionId(id), opened, s.program.Model)); err != nil {
			return id, err
		}
		s.choosing.Store(false)
	}
	s.replaying.Store(false)
	_, err = request(acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: acp.SessionId(id), Prompt: []acp.ContentBlock{acp.TextBlock(prompt)}})
	return id, err
}

// sessionRequest is the parameters of every request that opens a session.
type sessionRequest struct {
	Session string          `json:"sessionId,omitempty"`
	Cwd     string          `json:"cwd"`
	Servers []acp.McpServer `json:"mcpServers"`
}

// resumeMethod returns the request with which an agent can continue a conversation.
// A call that must change nothing has to get a copy of it.
func resumeMethod(capabilities gjson.Result, needsCopy bool) (string, error) {
	switch {
	case needsCopy && capabilities.Get("sessionCapabilities.fork").IsObject():
		return "session/fork", nil
	case needsCopy:
	case capabilities.Get("sessionCapabilities.resume").IsObject():
		return "session/resume", nil
	case capabilities.Get("loadSession").Bool():
		return acp.AgentMethodSessionLoad, nil
	}
	return "", errors.New("the agent cannot continue a conversation")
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
