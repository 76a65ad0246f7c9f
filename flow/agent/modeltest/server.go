// Package modeltest runs real agent programs against a scripted model on loopback.
// The server speaks the Anthropic messages, OpenAI responses and Gemini APIs.
package modeltest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Script gives the model's steps for a prompt. It is called once for each agent
// call, and again if the program retries its first request. Calls may overlap.
type Script func(prompt string) []Step

// Step is one reply of the model.
type Step struct {
	action       action
	name         string // a path or a tool
	text         string
	status       int
	outputTokens int
}

type action int

const (
	say action = iota
	read
	write
	run
	call
	fail
)

// Say ends the call with a final message.
func Say(text string) Step { return Step{action: say, text: text} }

// Read has the agent read a file, at an absolute path.
func Read(path string) Step { return Step{action: read, name: path} }

// Write has the agent write a file, at an absolute path or one relative to its directory.
func Write(path, content string) Step { return Step{action: write, name: path, text: content} }

// Run has the agent run a shell line.
func Run(line string) Step { return Step{action: run, text: line} }

// Tool calls a tool by the program's own name for it, with a JSON object of arguments.
func Tool(name, arguments string) Step { return Step{action: call, name: name, text: arguments} }

// Fail answers with an HTTP error, however often the program retries.
func Fail(status int, message string) Step { return Step{action: fail, status: status, text: message} }

// WithOutputTokens returns the step with a reply that reports so many tokens written.
func (s Step) WithOutputTokens(count int) Step {
	s.outputTokens = count
	return s
}

// Server is a scripted model.
type Server struct {
	url    string
	script Script

	mu       sync.Mutex
	steps    map[string][]Step // by prompt
	requests []string
}

// Serve starts a model that lasts as long as the test.
func Serve(t testing.TB, script Script) *Server {
	s := &Server{script: script, steps: map[string][]Step{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(anthropic(claudeTools)))
	mux.Handle("POST /opencode/v1/messages", s.handler(anthropic(opencodeTools)))
	mux.Handle("POST /v1/responses", s.handler(openAI))
	mux.Handle("POST /v1beta/models/", s.handler(gemini))
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

// Requests returns the bodies of the requests so far. They hold all that the model
// was shown: instructions, tools and the tools' results.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// object is a JSON object in a reply.
type object = map[string]any

// dialect is one vendor's API.
type dialect struct {
	messages    string // the gjson path to the conversation
	userTexts   string // from a message whose role is the user's, to its pieces of text
	toolResults string // from an array that holds one message, to its tools' results
	reply       func(step Step, id string) []object
}

func (s *Server) handler(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut request gets the closing step
		request := gjson.ParseBytes(body)
		step := s.next(request, d)
		step.outputTokens = cmp.Or(step.outputTokens, outputTokens)
		if step.action == fail {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(step.status)
			fmt.Fprint(w, encode(object{"type": "error", "error": object{"type": "api_error", "message": step.text}}))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range d.reply(step, rand.Text()) {
			if kind, named := event["type"]; named {
				fmt.Fprintf(w, "event: %s\n", kind)
			}
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	}
}

// next finds a request's place in its script: the latest prompt, and the number of tool results after it.
func (s *Server) next(request gjson.Result, d dialect) Step {
	prompt, done, afterTool := "", 0, false
	for _, message := range request.Get(d.messages).Array() {
		results := len(leaves(gjson.Get("["+message.Raw+"]", d.toolResults)))
		done += results
		// Text that comes with a tool's result, as a skill's does, is no new prompt.
		fromUser := message.Get("role").Str == "user"
		if afterTool = fromUser && (results > 0 || afterTool); afterTool || !fromUser {
			continue
		}
		for _, text := range leaves(message.Get(d.userTexts)) {
			if text.Str != "" && !strings.HasPrefix(text.Str, "<system-reminder>") {
				prompt, done = text.Str, 0
			}
		}
	}
	var steps []Step
	if done == 0 {
		steps = s.script(prompt)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request.Raw)
	if done == 0 {
		s.steps[prompt] = steps
	}
	if steps = s.steps[prompt]; done < len(steps) {
		return steps[done]
	}
	return Say("The script has no more steps.")
}

// leaves lists the values in nested arrays.
func leaves(value gjson.Result) []gjson.Result {
	return value.Get(`@flatten:{"deep":true}`).Array()
}

func encode(value object) string {
	text, _ := json.Marshal(value) // plain data
	return string(text)
}
