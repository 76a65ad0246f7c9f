package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/spec/doc"
)

const (
	printContext = "flowgate context"
	// hookCommand is silent for flowgate's own agents: each has its context
	// already, and the current spec may not be the one that it works on.
	hookCommand = `test -n "$FLOWGATE_MARKS" || ` + printContext

	space = " \t\r\n"
)

// What is added to settings that lack only the hook, its event too, or any hooks.
var (
	hookGroup = `{"hooks": [{"type": "command", "command": ` + strconv.Quote(hookCommand) + `}]}`
	hookEvent = `"SessionStart": [` + hookGroup + `]`
	hookTable = `"hooks": {` + hookEvent + `}`
)

// settings is the text of Claude Code's settings.json. It is edited as text, so
// that the user's order, spacing and numbers stay as they are.
type settings string

func readSettings(path string) (settings, error) {
	raw, err := doc.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	body := strings.TrimPrefix(string(raw), bom)
	if strings.Trim(body, space) == "" {
		return "{\n}\n", nil
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(body), &object); err != nil || object == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			path += ":" + strconv.Itoa(1+strings.Count(body[:syntax.Offset], "\n"))
		}
		return "", fmt.Errorf("%s: not a JSON object in UTF-8: correct it, and run this again", path)
	}
	s := settings(raw)
	if hooks, groups := s.get("hooks"), s.get("hooks.SessionStart"); hooks.Exists() && !hooks.IsObject() || groups.Exists() && !groups.IsArray() {
		return "", fmt.Errorf("%s: hooks must be an object, and its SessionStart a list: correct it, and run this again", path)
	}
	return s, nil
}

// get blanks a byte order mark, which is not JSON, so that offsets still hold.
func (s settings) get(path string) gjson.Result {
	return gjson.Get(strings.Replace(string(s), bom, strings.Repeat(" ", len(bom)), 1), path)
}

// findHook returns the hook, or its whole group if it is alone there.
func (s settings) findHook() (found gjson.Result) {
	s.get("hooks.SessionStart").ForEach(func(_, group gjson.Result) bool {
		group.Get("hooks").ForEach(func(_, hook gjson.Result) bool {
			if command := hook.Get("command").Str; command == hookCommand || command == printContext {
				if found = hook; group.Get("hooks.#").Int() == 1 {
					found = group
				}
			}
			return true
		})
		return true
	})
	return found
}

func (s settings) hasHook() bool { return s.findHook().Exists() }

func (s settings) withHook() settings {
	if groups := s.get("hooks.SessionStart"); groups.Exists() {
		return s.insert(groups.Index, hookGroup)
	}
	if hooks := s.get("hooks"); hooks.Exists() {
		return s.insert(hooks.Index, hookEvent)
	}
	return s.insert(strings.Index(string(s), "{"), hookTable)
}

// withoutHook also removes the keys that came with the hook, if they are still as they were written.
func (s settings) withoutHook() settings {
	for hook := s.findHook(); hook.Exists(); hook = s.findHook() {
		from, to := hook.Index, hook.Index+len(hook.Raw)
		for _, added := range []string{hookEvent, hookTable} {
			if at := hook.Index - strings.Index(added, hookGroup); at >= 0 && strings.HasPrefix(string(s[at:]), added) {
				from, to = at, at+len(added)
			}
		}
		s = s.cut(from, to)
	}
	return s
}

// insert puts a member first in the object or list that opens at an offset, indented as the next one is.
func (s settings) insert(opening int, member string) settings {
	before, after := string(s[:opening+1]), string(s[opening+1:])
	next := strings.TrimLeft(after, space)
	if next[0] == '}' || next[0] == ']' {
		return settings(before + lineEnd(string(s)) + "  " + member + after)
	}
	return settings(before + after[:len(after)-len(next)] + member + "," + after)
}

// cut removes a member with the space before it, and one comma.
func (s settings) cut(from, to int) settings {
	before, after := strings.TrimRight(string(s[:from]), space), string(s[to:])
	if rest, more := strings.CutPrefix(strings.TrimLeft(after, space), ","); more {
		return settings(before + rest)
	}
	return settings(strings.TrimSuffix(before, ",") + after)
}
