package modeltest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Every reply reports this much usage, unless its step says otherwise.
const (
	inputTokens  = 1000
	outputTokens = 50
)

// toolNames is what a program calls its tools, and their argument for a file's path.
type toolNames struct{ read, write, run, path string }

var (
	claudeTools   = toolNames{"Read", "Write", "Bash", "file_path"}
	opencodeTools = toolNames{"read", "write", "bash", "filePath"}
	geminiTools   = toolNames{"read_file", "write_file", "run_shell_command", "file_path"}
)

func anthropic(tools toolNames) dialect {
	return dialect{
		messages:    "messages",
		userTexts:   `[content,content.#.text]`,
		toolResults: `#.content.#(type=="tool_result")#`,
		reply: func(step Step, id string) []object {
			block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.text}, "end_turn"
			if step.action != say {
				name, arguments := step.tool(tools)
				block = object{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": object{}}
				delta, stop = object{"type": "input_json_delta", "partial_json": arguments}, "tool_use"
			}
			return []object{
				{"type": "message_start", "message": object{
					"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []object{},
					"usage": object{"input_tokens": inputTokens, "output_tokens": 1},
				}},
				{"type": "content_block_start", "index": 0, "content_block": block},
				{"type": "content_block_delta", "index": 0, "delta": delta},
				{"type": "content_block_stop", "index": 0},
				{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": step.outputTokens}},
				{"type": "message_stop"},
			}
		},
	}
}

var openAI = dialect{
	messages:    "input",
	userTexts:   `content.#.text`,
	toolResults: `#(type%"*_call_output")#`,
	reply: func(step Step, id string) []object {
		item := object{"type": "function_call", "call_id": "call_" + id, "name": step.name, "arguments": step.text}
		switch step.action {
		case say:
			item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.text}}}
		case write:
			added := strings.ReplaceAll(strings.TrimSuffix(step.text, "\n"), "\n", "\n+")
			item = object{
				"type": "custom_tool_call", "call_id": "call_" + id, "name": "apply_patch",
				"input": "*** Begin Patch\n*** Add File: " + step.name + "\n+" + added + "\n*** End Patch\n",
			}
		case read:
			item["name"], item["arguments"] = "exec_command", encode(object{"cmd": "cat '" + step.name + "'", "login": false})
		case run:
			item["name"], item["arguments"] = "exec_command", encode(object{"cmd": step.text, "login": false, "yield_time_ms": 30000})
		default:
		}
		return []object{
			{"type": "response.created", "response": object{"id": "resp_" + id}},
			{"type": "response.output_item.done", "item": item},
			{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": object{
				"input_tokens": inputTokens, "output_tokens": step.outputTokens, "total_tokens": inputTokens + step.outputTokens,
			}}},
		}
	},
}

var gemini = dialect{
	messages:    "contents",
	userTexts:   `parts.#.text`,
	toolResults: `#.parts.#.functionResponse`,
	reply: func(step Step, _ string) []object {
		part := object{"text": step.text}
		if step.action != say {
			name, arguments := step.tool(geminiTools)
			part = object{"functionCall": object{"name": name, "args": json.RawMessage(arguments)}}
		}
		return []object{{
			"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
			"usageMetadata": object{"promptTokenCount": inputTokens, "candidatesTokenCount": step.outputTokens},
		}}
	},
}

// tool returns a step as a call of a program whose tools have these names.
func (s Step) tool(names toolNames) (name, arguments string) {
	switch s.action {
	case read:
		return names.read, encode(object{names.path: s.name})
	case write:
		return names.write, encode(object{names.path: s.name, "content": s.text})
	case run:
		return names.run, encode(object{"command": s.text})
	default:
		return s.name, cmp.Or(s.text, "{}")
	}
}
