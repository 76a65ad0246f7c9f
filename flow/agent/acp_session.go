package agent

import (
	"cmp"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// session reads an ACP agent's output. It passes requests and replies to the ACP library,
// but handles updates itself: the library would queue them, and close the connection
// if there were too many.
type session struct {
	*turn
	jsonLines
	libraryInput  libraryInput
	textLines     lineWriter
	choosingModel atomic.Bool         // the request in flight is for a model
	tools         map[string]*acpTool // those not yet finished, by id

	id             atomic.Pointer[string] // set once the session is open
	onOpen         func()                 // if set, it is called then
	earlier        acpConversation        // the one that the call continues
	readableDirs   []string
	replaying      atomic.Bool   // updates are from a loaded conversation, and not from this call
	commandsListed chan struct{} // gets a value when the agent has listed its commands
}

// acpTool is what the updates on a tool call have said so far.
type acpTool struct {
	kind  string
	shown bool
}

func newSession(t *turn) *session {
	s := &session{turn: t, textLines: lineWriter{turn: t}, tools: map[string]*acpTool{}, libraryInput: libraryInput{lines: make(chan string, 64)}}
	s.handle, s.readableDirs, s.commandsListed = s.handleMessage, t.readable(), make(chan struct{}, 1)
	s.replaying.Store(t.Resume != "")
	s.earlier = readConversation(t.Resume)
	return s
}

func (s *session) Close() error {
	s.jsonLines.Close()
	s.textLines.Close()
	close(s.libraryInput.lines)
	return nil
}

func (s *session) handleMessage(msg gjson.Result) {
	switch msg.Get("method").Str {
	case acp.ClientMethodSessionUpdate:
		s.update(msg.Get("params.update"))
		return
	case acp.ClientMethodSessionRequestPermission:
		s.permissionRequested(msg.Get("params.toolCall"))
	case "":
		s.handleReply(msg)
	}
	if msg.Get("id").Exists() {
		s.libraryInput.put(msg.Raw)
	}
}

func (s *session) update(update gjson.Result) {
	kind := update.Get("sessionUpdate").Str
	if kind == "available_commands_update" && len(s.commandsListed) == 0 {
		s.commandsListed <- struct{}{}
	}
	if s.replaying.Load() {
		return
	}
	switch kind {
	case "agent_thought_chunk":
		s.modelAnswered = true
	case "agent_message_chunk":
		s.modelAnswered = true
		text := update.Get("content.text").Str
		s.message.add(text)
		if s.showing() {
			_, _ = s.textLines.Write([]byte(text))
		}
	case "tool_call", "tool_call_update":
		s.tool(update)
	case "usage_update":
		if update.Get("cost.currency").Str == "USD" {
			s.usage.USD = costSince(s.earlier.USD, update.Get("cost.amount").Float())
		}
	}
}

// tool follows a tool call, and shows it once its subject is known.
func (s *session) tool(call gjson.Result) *acpTool {
	id, status := clip(call.Get("toolCallId").Str), call.Get("status").Str
	tool := s.tools[id]
	if tool == nil {
		if tool = (&acpTool{}); len(s.tools) < maxRunning {
			s.tools[id] = tool
		}
		// What was said before a tool is not the final message.
		s.textLines.Close()
		s.message.reset()
		s.toolStarted(id)
	}
	tool.kind = cmp.Or(clip(call.Get("kind").Str), tool.kind)
	diff := call.Get(`content.#(type=="diff")`)
	over := status == "completed" || status == "failed"
	known := diff.Exists() || over || tool.kind != "edit" && status == "in_progress"
	if known && !tool.shown {
		tool.shown = true
		s.showTool(tool.kind, call, diff)
	}
	if status == "failed" {
		s.showFailure(call.Get("content.0.content.text").Str)
	}
	if over {
		delete(s.tools, id)
		delete(s.running, id)
	}
	return tool
}

func (s *session) showTool(kind string, call, diff gjson.Result) {
	title, path := call.Get("title").Str, call.Get("locations.0.path").Str
	switch {
	case diff.Exists():
		s.showEdit(diff.Get("path").Str, diff.Get("oldText").Str, diff.Get("newText").Str)
	case kind == "read":
		s.showFile("Read", cmp.Or(path, title), "")
	case kind == "edit":
		s.showFile("Edit", cmp.Or(path, title), "")
	default:
		s.show(KindTool, cmp.Or(map[string]string{"execute": "Run", "search": "Search", "fetch": "Fetch"}[kind], "Tool"), title)
	}
}

// handleReply ends the call on any error, or on the reply to the prompt.
func (s *session) handleReply(msg gjson.Result) {
	if failure := msg.Get("error"); failure.IsObject() {
		code, cause := failure.Get("code").Int(), failure.Get("message").Str
		outcome := diagnose(fmt.Sprint(code, " ", cause, " ", failure.Get("data").Raw))
		switch {
		case outcome != Failed:
		case code == acpAuthRequired:
			outcome = NotLoggedIn
		case s.choosingModel.Load():
			outcome, cause = Missing, "it does not take the model "+s.program.Model+": "+cause
		}
		s.finish(outcome, cause)
		return
	}
	reason := msg.Get("result.stopReason").Str
	if reason == "" {
		return
	}
	count := func(path string) int { return int(msg.Get("result." + path).Int()) }
	s.usage.Input = cmp.Or(count("usage.inputTokens")+count("usage.cachedWriteTokens"), count("_meta.quota.token_count.input_tokens"))
	s.usage.Output = cmp.Or(count("usage.outputTokens"), count("_meta.quota.token_count.output_tokens"))
	s.usage.Cached = count("usage.cachedReadTokens")
	switch acp.StopReason(reason) {
	case acp.StopReasonEndTurn:
		s.finish(Done, "")
	case acp.StopReasonCancelled:
		s.finish(Interrupted, "")
	case acp.StopReasonMaxTokens:
		s.finish(ContextTooLong, "")
	default:
		s.finish(Failed, "it stopped for "+reason)
	}
}

// libraryInput hands lines to the library without ever blocking the stream.
type libraryInput struct {
	lines chan string
	rest  string
}

// put drops a line if the library has stopped reading.
func (in *libraryInput) put(line string) {
	select {
	case in.lines <- line + "\n":
	default:
	}
}

func (in *libraryInput) Read(p []byte) (int, error) {
	if in.rest == "" {
		if in.rest = <-in.lines; in.rest == "" {
			return 0, io.EOF
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}
