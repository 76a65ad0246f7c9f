package agent

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"

	"flowgate/spec/doc"
	"flowgate/state"
)

// codexStream reads the events of codex exec --json.
type codexStream struct {
	*turn
	started   bool
	thread    string
	lastError string // an error event that no progress has followed
}

func (s *codexStream) handle(event gjson.Result) {
	switch kind := event.Get("type").Str; kind {
	case "thread.started":
		s.thread = clip(event.Get("thread_id").Str)
	case "turn.started":
		s.started = true
	case "item.started", "item.completed":
		s.lastError = ""
		s.item(event.Get("item"), kind == "item.completed")
	case "error":
		s.lastError = clip(event.Get("message").Str)
		s.show(KindError, "", s.lastError)
	case "turn.completed":
		s.usage = codexTokens(event.Get("usage"))
		s.finish(Done, "")
	case "turn.failed":
		cause := event.Get("error.message").Str
		s.retryAt = codexReset(cause, time.Now())
		s.finish(diagnose(cause), cause)
	}
}

func (s *codexStream) item(item gjson.Result, completed bool) {
	field := func(key string) string { return item.Get(key).Str }
	if completed {
		delete(s.running, field("id"))
	}
	s.modelAnswered = s.modelAnswered || field("type") != "error"
	switch kind := field("type"); {
	case kind == "command_execution" && !completed:
		s.toolStarted(field("id"))
		s.show(KindTool, "Run", unwrapShell(field("command")))
	case kind == "mcp_tool_call" && !completed:
		s.toolStarted(field("id"))
		s.show(KindTool, field("server"), field("tool"))
	case !completed:
	case kind == "agent_message":
		s.say(field("text"))
	case kind == "command_execution" && field("status") == "failed":
		s.showFailure(field("aggregated_output"))
	case kind == "command_execution" && field("status") == "declined":
		s.refused = clip(field("command"))
	case kind == "file_change":
		for _, change := range item.Get("changes").ForEach {
			s.showFile("Edit", change.Get("path").Str, "")
		}
	case kind == "web_search":
		s.show(KindTool, "Search", field("query"))
	case kind == "error":
		s.show(KindError, "", field("message"))
	}
}

// readExit sets the outcome after an exit with no final event, which is how Codex responds to SIGINT.
func (s *codexStream) readExit(exit int) {
	switch {
	case s.lastError != "":
		s.outcome, s.cause = diagnose(s.lastError), s.lastError
	case s.started && exit == 1:
		s.outcome, s.cause = Interrupted, ""
	case !s.started && strings.Contains(s.stderr.String(), "exceeds the maximum length"):
		s.outcome = ContextTooLong
	}
}

// unwrapShell returns LINE from "bash -lc LINE".
func unwrapShell(command string) string {
	if len(command) > 4*maxLine {
		return command
	}
	words, err := shell.Fields(command, func(name string) string { return "$" + name })
	if err != nil || len(words) != 3 || (words[1] != "-lc" && words[1] != "-c") {
		return command
	}
	return words[2]
}

var resetPhrase = doc.Pattern(`[Tt]ry again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)

// codexReset reads when a usage limit ends. Codex gives the local time to the
// minute, with a date only if it is not today.
func codexReset(cause string, now time.Time) time.Time {
	match := resetPhrase().FindStringSubmatch(cause)
	if match == nil {
		return time.Time{}
	}
	const date = "Jan 2, 2006"
	day := match[1] + match[2]
	if day == "" {
		day = now.Format(date)
	}
	at, err := time.ParseInLocation(date+" 3:04 PM", day+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}

// codexTokens reads a count of tokens, in which Codex includes the cached ones in the input.
func codexTokens(usage gjson.Result) state.Usage {
	count := func(kind string) int { return int(usage.Get(kind + "_tokens").Int()) }
	return state.Usage{Input: count("input") - count("cached_input"), Output: count("output"), Cached: count("cached_input")}
}
