package agent

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"flowgate/state"
)

// usageEvery is how often a running call's usage is looked at. A model takes longer over each reply.
const usageEvery = 200 * time.Millisecond

// reportUsage gives OnUsage each change in the call's usage, until the program has said how
// the call ended or ctx ends. fromFile is as in launch.
func (t *turn) reportUsage(ctx context.Context, fromFile func() state.Usage) {
	tick := time.NewTicker(usageEvery)
	defer tick.Stop()
	for reported := (state.Usage{}); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		t.mu.Lock()
		usage, ended := t.usage, t.outcome != ""
		t.mu.Unlock()
		if ended {
			return
		}
		if fromFile != nil {
			usage = fromFile()
		}
		if usage != reported {
			reported = usage
			t.OnUsage(usage)
		}
	}
}

// tokenLog counts the tokens in the file to which a program appends its conversation.
type tokenLog struct {
	// parse returns the tokens in a record, if it has any. They replace those of an earlier record with the same id.
	parse func(record gjson.Result) (id string, tokens state.Usage, ok bool)

	path    string
	offset  int64
	records jsonLines
	byID    map[string]state.Usage
}

// total returns the tokens of all the turns in the file at path. It reads only what
// is new since it was last given that path. A missing file has none.
func (l *tokenLog) total(path string) (total state.Usage) {
	file, err := os.Open(path)
	if err != nil {
		return total
	}
	defer file.Close()
	if path != l.path {
		l.path, l.offset, l.byID = path, 0, map[string]state.Usage{}
		l.records = jsonLines{handle: func(record gjson.Result) {
			if id, tokens, ok := l.parse(record); ok {
				l.byID[clip(id)] = tokens
			}
		}}
	}
	read, _ := io.Copy(&l.records, io.NewSectionReader(file, l.offset, 1<<62)) // as much as can be read
	l.offset += read
	for _, tokens := range l.byID {
		total.Add(tokens)
	}
	return total
}

// tokensSince returns the tokens in a conversation's total that an earlier total lacks.
func tokensSince(earlier, total state.Usage) state.Usage {
	return state.Usage{
		Input: max(0, total.Input-earlier.Input), Output: max(0, total.Output-earlier.Output), Cached: max(0, total.Cached-earlier.Cached),
	}
}

// costSince returns what a call has added to a conversation's cost. A total below
// the earlier one means that the program has started counting again.
func costSince(earlier, total float64) float64 {
	if total < earlier {
		return total
	}
	return total - earlier
}
