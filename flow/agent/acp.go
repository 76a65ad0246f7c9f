package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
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
	Dir     string  `json:"cwd"`
	USD     float64 `json:"usd"` // its cost so far, which the agent keeps counting from
}

// readConversation reads the first record of a saved conversation. Gemini CLI's own has the session's id too.
func readConversation(path string) (saved acpConversation) {
	eachRecord(path, func(record gjson.Result) {
		if saved.Session == "" {
			saved = acpConversation{record.Get("sessionId").Str, record.Get("cwd").Str, record.Get("usd").Float()}
		}
	})
	return saved
}

func (a acpAgent) Run(ctx context.Context, c Call) Result {
	if a.kind == "gemini" {
		return resumeOrStart(ctx, c, a.runGemini)
	}
	// A session stays with the folder that it began in, which may be another task's lane by now.
	if readConversation(c.Resume).Dir != c.Dir {
		c.Resume = ""
	}
	if a.kind == "opencode" {
		return resumeOrStart(ctx, c, a.runOpencode)
	}
	return resumeOrStart(ctx, c, func(ctx context.Context, c Call) Result {
		return a.runSession(ctx, newSession(a.begin(c)), launch{args: a.args()})
	})
}

// runSession makes a call to an agent that keeps its own conversations, so that only the session's id is saved.
func (a acpAgent) runSession(ctx context.Context, s *session, l launch) Result {
	id, result := a.runProgram(ctx, s, l, plainPrompt(s.fullPrompt(ctx)))
	if s.shouldSave(result) {
		saved, _ := json.Marshal(acpConversation{id, s.Dir, s.earlier.USD + result.Usage.USD}) // plain data
		_ = writePrivate(s.Save, bytes.NewReader(saved))                                       // if this fails, the next call starts a new conversation
	}
	return result
}

// runProgram starts the program, sends it the prompt, and returns the session's id with the result.
func (a acpAgent) runProgram(ctx context.Context, s *session, l launch, prompt string) (id string, result Result) {
	stdin, toAgent := io.Pipe()
	conn := acp.NewConnection(s.handleRequest, toAgent, &s.libraryInput)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	requests, stopRequests := context.WithCancel(ctx)
	var conversation sync.WaitGroup
	conversation.Go(func() {
		defer toAgent.Close() // the end of its input tells the program to exit
		// The error is not needed: every reply that ends the call is also read from the stream.
		id, _ = a.openAndPrompt(requests, conn, s, s.earlier.Session, prompt)
	})
	l.stdin, l.stdout = stdin, s
	result = s.run(ctx, l)
	stopRequests()
	stdin.Close()
	conversation.Wait()
	return id, result
}

// openAndPrompt opens a session, which continues earlier if that is set, and sends the prompt.
func (a acpAgent) openAndPrompt(ctx context.Context, conn *acp.Connection, s *session, earlier, prompt string) (id string, err error) {
	request := func(method string, params any) (gjson.Result, error) {
		reply, err := acp.SendRequest[json.RawMessage](conn, ctx, method, params)
		return gjson.ParseBytes(reply), err
	}
	initialized, err := request(acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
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
		method, err = resumeMethod(initialized.Get("agentCapabilities"), s.ReadOnly)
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
	s.id.Store(new(id))
	if s.onOpen != nil {
		s.onOpen()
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
		s.choosingModel.Store(true)
		if _, err := request(chooseModel(acp.SessionId(id), opened, s.program.Model)); err != nil {
			return id, err
		}
		s.choosingModel.Store(false)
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
