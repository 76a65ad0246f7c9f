package config

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxDepth is the length of the longest path that means anything: roles.builder.model.
const maxDepth = 3

// lines maps a dotted path to the line where it first appears. The tables of
// an array are numbered: hooks.0.run.
type lines map[string]int

// of falls back on the nearest enclosing key, which covers inline tables.
func (l lines) of(path []string) int {
	for n := len(path); n > 0; n-- {
		if line, ok := l[strings.Join(path[:n], ".")]; ok {
			return line
		}
	}
	return 1
}

func (l lines) note(path []string, line int) {
	for n := range min(len(path), maxDepth) {
		if key := strings.Join(path[:n+1], "."); l[key] == 0 {
			l[key] = line
		}
	}
}

// keyLines finds the keys of a valid document; the decoder keeps no positions.
func keyLines(data []byte) lines {
	var (
		parser  unstable.Parser
		section []string
		found   = lines{}
		tables  = map[string]int{}
	)
	line, counted := 1, uint32(0)
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		var path []string
		for keys := expression.Key(); keys.Next(); {
			key := keys.Node()
			line += bytes.Count(data[counted:key.Raw.Offset], []byte("\n"))
			counted = key.Raw.Offset
			path = append(path, string(key.Data))
		}
		switch expression.Kind {
		case unstable.ArrayTable:
			name := strings.Join(path, ".")
			path = append(path, strconv.Itoa(tables[name]))
			tables[name]++
			section = path
		case unstable.Table:
			section = path
		default:
			path = slices.Concat(section[:min(len(section), maxDepth)], path)
		}
		found.note(path, line)
	}
	return found
}
