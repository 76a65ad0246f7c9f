package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// requested records a request for permission, which for some agents is the first
// and, if refused, the last word of a tool.
func (s *session) requested(call gjson.Result) {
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

func (c Call) permits(kind string, call gjson.Result) bool {
	var paths []string
	for _, path := range append(call.Get("locations.#.path").Array(), call.Get("content.#.path").Array()...) {
		paths = append(paths, path.Str)
	}
	switch kind {
	case "read", "search", "think":
		return !slices.ContainsFunc(paths, func(path string) bool {
			_, inside := c.inLane(path)
			return !inside
		})
	case "edit", "delete", "move":
		return len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !c.mayWrite(path) })
	case "fetch":
		return c.usesWeb()
	case "switch_mode":
		return false
	}
	return c.access() == builds
}

// answer serves the agent's requests. It never grants "always", which would stop the asking.
func (s *session) answer(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	request := gjson.ParseBytes(params)
	call := request.Get("toolCall")
	kind := call.Get("kind").Str
	s.mu.Lock()
	if tool := s.tools[call.Get("toolCallId").Str]; tool != nil {
		kind = tool.kind
	}
	s.mu.Unlock()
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
