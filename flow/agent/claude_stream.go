package agent

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"flowgate/state"
)

// claudeStream reads Claude Code's stream-json events.
type claudeStream struct {
	*turn
	apiError    string      // the code on the latest assistant event
	reply       string      // the id of the model's latest reply
	replyTokens state.Usage // what has been counted of that reply
	earlierUSD  float64     // the cost of the conversation before this call
}

func (s *claudeStream) handle(event gjson.Result) {
	switch event.Get("type").Str {
	case "assistant":
		s.assistant(event)
	case "stream_event":
		if event.Get("event.type").Str == "message_delta" {
			s.countReply(claudeTokens(event.Get("event.usage")))
		} else if start := event.Get("event.message"); start.Exists() {
			s.startReply(start.Get("id").Str, start.Get("usage"))
		}
	case "user":
		s.toolResults(event.Get("message.content"))
	case "system":
		if event.Get("subtype").Str == "api_retry" {
			s.retry(event)
		}
	case "rate_limit_event":
		if info := event.Get("rate_limit_info"); info.Get("status").Str == "rejected" && info.Get("resetsAt").Int() > 0 {
			s.retryAt = time.Unix(info.Get("resetsAt").Int(), 0)
		}
	case "result":
		s.ended(event)
	}
}

func (s *claudeStream) assistant(event gjson.Result) {
	// One pass, as the message may be large.
	var content, usage gjson.Result
	var id string
	s.apiError = ""
	for key, value := range event.ForEach {
		switch key.Str {
		case "error":
			s.apiError = value.Str
		case "message":
			content, usage, id = value.Get("content"), value.Get("usage"), value.Get("id").Str
		}
	}
	// An error comes as an assistant event too.
	s.modelAnswered = s.modelAnswered || s.apiError == ""
	s.startReply(id, usage)
	for _, block := range content.ForEach {
		switch kind := block.Get("type").Str; {
		case kind == "tool_use":
			s.toolStarted(block.Get("id").Str)
			s.showTool(block.Get("name").Str, block.Get("input"))
		case kind == "text" && s.apiError != "":
			s.show(KindError, "", block.Get("text").Str)
		case kind == "text" && s.showing():
			s.showText(block.Get("text").Str)
		}
	}
}

// startReply counts the tokens that a reply begins with, unless it is the current one.
func (s *claudeStream) startReply(id string, usage gjson.Result) {
	if id != s.reply {
		s.reply, s.replyTokens = clip(id), state.Usage{}
		s.countReply(claudeTokens(usage))
	}
}

// countReply takes a newer count of the current reply's tokens, which may leave some kinds out.
func (s *claudeStream) countReply(tokens state.Usage) {
	more := tokensSince(s.replyTokens, tokens)
	s.replyTokens.Add(more)
	s.usage.Add(more)
}

func (s *claudeStream) showTool(name string, input gjson.Result) {
	if !s.showing() {
		return
	}
	field := func(key string) string { return input.Get(key).Str }
	switch name {
	case "Read":
		s.showFile("Read", field("file_path"), "")
	case "Edit", "Write":
		s.showEdit(field("file_path"), field("old_string"), field("new_string")+field("content"))
	case "Bash":
		s.show(KindTool, "Run", field("command"))
	case "Grep", "Glob", "WebSearch":
		s.show(KindTool, "Search", field("pattern")+field("query"))
	case "WebFetch":
		s.show(KindTool, "Fetch", field("url"))
	default:
		s.show(KindTool, strings.TrimPrefix(name, "mcp__"), field("skill"))
	}
}

func (s *claudeStream) toolResults(content gjson.Result) {
	for _, block := range content.ForEach {
		delete(s.running, block.Get("tool_use_id").Str)
		if !block.Get("is_error").Bool() {
			continue
		}
		output := cmp.Or(block.Get("content").Str, block.Get("content.0.text").Str)
		// A tool that the role lacks is missing from the result's list of denials.
		if tool, lacks := strings.CutPrefix(output, "<tool_use_error>Error: No such tool available: "); lacks {
			s.refused = clip(tool[:max(0, strings.IndexAny(tool, ".<"))])
		}
		s.showFailure(strings.TrimSuffix(strings.TrimPrefix(output, "<tool_use_error>"), "</tool_use_error>"))
	}
}

func (s *claudeStream) retry(event gjson.Result) {
	code, attempt := event.Get("error").Str, event.Get("attempt").Int()
	s.show(KindError, "", fmt.Sprintf("retry %d of %d: %s", attempt, event.Get("max_retries").Int(), code))
	// The first retry may renew an expired token. The rest would take minutes to fail.
	if code == "authentication_failed" && attempt > 1 {
		s.finish(NotLoggedIn, "its key or login was rejected")
	}
}

func claudeTokens(usage gjson.Result) state.Usage {
	count := func(kind string) int { return int(usage.Get(kind + "_tokens").Int()) }
	return state.Usage{Input: count("input") + count("cache_creation_input"), Output: count("output"), Cached: count("cache_read_input")}
}

func (s *claudeStream) ended(event gjson.Result) {
	// After a stop, the result may lack the reply that was under way.
	if tokens := claudeTokens(event.Get("usage")); tokens.Tokens() > s.usage.Tokens() {
		s.usage = tokens
	}
	s.usage.USD = costSince(s.earlierUSD, event.Get("total_cost_usd").Float())
	text := event.Get("result").Str
	if !event.Get("is_error").Bool() {
		s.message.reset()
		s.message.add(text)
		s.refused = cmp.Or(event.Get("permission_denials.0.tool_name").Str, s.refused)
		s.finish(Done, "")
		return
	}
	if s.outcome == "" {
		cause := cmp.Or(text, event.Get("errors.0").Str)
		s.finish(s.failure(event.Get("terminal_reason").Str, cause))
	}
}

func (s *claudeStream) failure(reason, cause string) (Outcome, string) {
	switch {
	case reason == "budget_exhausted":
		return OverBudget, ""
	case reason == "prompt_too_long":
		return ContextTooLong, cause
	case strings.HasPrefix(reason, "aborted"):
		return Interrupted, ""
	case s.apiError == "" && strings.HasPrefix(cause, "Sandbox required"):
		return Missing, claudeSandboxNeeds
	}
	switch s.apiError {
	case "authentication_failed", "oauth_org_not_allowed", "cloud_credential_error", "verification_required":
		return NotLoggedIn, cause
	case "billing_error", "account_on_hold":
		return NoCredit, cause
	case "rate_limit":
		return RateLimited, cause
	case "server_error", "overloaded":
		return Overloaded, cause
	case "model_not_found":
		return Missing, cause
	}
	// A monthly spending limit comes as an invalid request. Waiting minutes would not end it.
	if s.apiError != "" && diagnose(cause) == RateLimited {
		return NoCredit, cause
	}
	return Failed, cause
}
