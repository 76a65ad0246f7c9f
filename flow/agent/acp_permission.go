package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// permissionRequested records a request for permission, which with some agents is the only
// message about a tool that is refused.
func (s *session) permissionRequested(call gjson.Result) {
	tool := s.tool(call)
	if !tool.shown {
		tool.shown = true
		s.showTool(tool.kind, call, gjson.Result{})
	}
	if !s.permits(tool.kind, call) {
		s.refused = cmp.Or(clip(call.Get("title").Str), "a tool")
		s.show(KindResult, "", "not allowed for the "+string(s.Role))
		delete(s.running, call.Get("toolCallId").Str)
	}
}

func (s *session) permits(kind string, call gjson.Result) bool {
	var paths []string
	for _, path := range append(call.Get("locations.#.path").Array(), call.Get("content.#.path").Array()...) {
		paths = append(paths, path.Str)
	}
	switch kind {
	case "read", "search", "think":
		return !slices.ContainsFunc(paths, func(path string) bool {
			_, inside := s.inLane(path)
			return !inside && !slices.ContainsFunc(s.readableDirs, func(dir string) bool { return filepath.IsAbs(path) && within(dir, path) })
		})
	case "execute":
		// Gemini CLI's title is the command. Another agent's title may be any text.
		line := call.Get("rawInput.command").Str
		if s.program.kind == "gemini" {
			line = call.Get("title").Str
		}
		return s.access() == builds || onlyReads(line, s.inspects(), s.readableDirs)
	case "edit", "delete", "move":
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !s.mayWrite(path) })
	case "fetch":
		return s.usesWeb()
	case "switch_mode":
		return false
	}
	return s.access() == builds
}

// handleRequest serves the agent's requests. It never grants "always", which would stop the asking.
func (s *session) handleRequest(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	request := gjson.ParseBytes(params)
	call := request.Get("toolCall")
	kind := call.Get("kind").Str
	s.mu.Lock()
	defer s.mu.Unlock()
	if tool := s.tools[call.Get("toolCallId").Str]; tool != nil {
		kind = tool.kind
	}
	want := acp.PermissionOptionKindRejectOnce
	if s.permits(kind, call) {
		want = acp.PermissionOptionKindAllowOnce
	}
	outcome := acp.NewRequestPermissionOutcomeCancelled()
	if option := request.Get(fmt.Sprintf(`options.#(kind==%q).optionId`, want)); option.Exists() {
		outcome = acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(option.Str))
	}
	return acp.RequestPermissionResponse{Outcome: outcome}, nil
}
