package agent_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"flowgate/flow/agent"
	"flowgate/state"
)

// escaped returns text as it stands in a kind's output.
func escaped(kind, text string) string {
	if kind == "command" {
		return text
	}
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

// flooding returns a stand-in that prints start, then unit up to about a megabyte for
// each of megabytes, then end.
func flooding(t testing.TB, kind, start, unit string, megabytes int, end string) agent.Agent {
	dir := t.TempDir()
	for name, text := range map[string]string{"start": start, "block": strings.Repeat(unit, 1<<20/len(unit)), "end": end + "\n"} {
		save(t, filepath.Join(dir, name), text)
	}
	s := speech[kind]
	return standIn(t, kind, fmt.Sprintf("%scd '%s'; cat start%s end\n%s", s.before, dir, strings.Repeat(" block", megabytes), s.after))
}

// hugeMessage returns a stand-in whose final message is start, megabytes of unit, and end.
func hugeMessage(t testing.TB, kind, start, unit string, megabytes int, end string) agent.Agent {
	s := speech[kind]
	return flooding(t, kind, s.open+escaped(kind, start), escaped(kind, unit), megabytes, escaped(kind, end)+s.shut)
}

func TestAHugeMessageKeepsItsEndAndWhetherTheSignalCounts(t *testing.T) {
	for kind := range speech {
		for name, c := range map[string]struct{ start, unit, end, wantStart string }{
			"lines":             {"", "a \"quoted\" \\ 行 <b>\n", "TASK_COMPLETE", "a \"quoted\" \\ 行 <b>\n"},
			"an open fence":     {"````sh\n", "```\n", "TASK_COMPLETE", "````\n```\n"},
			"a fence in a list": {"1. ~~~\n", "code\n", "TASK_COMPLETE", "~~~\ncode\n"},
			"a closed fence":    {"~~~\ncode\n~~~\n", "text\n", "TASK_COMPLETE", "text\n"},
			"one line":          {"", `\"`, "\nTASK_COMPLETE", "…"},
			"a line's end":      {"not", " ", "TASK_COMPLETE", "…"},
		} {
			res := hugeMessage(t, kind, c.start, c.unit, 2, c.end).Run(t.Context(), agent.Call{})
			got := strings.TrimSuffix(res.Message, "\n")
			if res.Outcome != agent.Done || !strings.HasPrefix(got, c.wantStart) || !strings.HasSuffix(got, c.unit+c.end) || len(got) > 65<<10 {
				t.Errorf("%s, %s: %s with %d bytes: %.40q", kind, name, res.Outcome, len(got), got)
			}
		}
	}
}

func TestMemoryAndTheStreamStayBoundedUnderAFlood(t *testing.T) {
	for kind := range speech {
		for shape, a := range floods(t, kind, 16, 16) {
			var peak uint64
			lines := 0
			before := liveHeap()
			res := a.Run(t.Context(), agent.Call{OnLine: func(l state.Line) {
				if lines++; lines%200 == 1 {
					peak = max(peak, liveHeap())
				}
				if len(l.Text) > 600 {
					t.Errorf("%s, %s: a line of %d bytes", kind, shape, len(l.Text))
				}
			}})
			if !strings.Contains(res.Message, "\nTASK_COMPLETE") || peak > before+8<<20 || lines > 2000 {
				t.Errorf("%s, %s: %s, %d lines, heap from %d to %d", kind, shape, res.Outcome, lines, before, peak)
			}
		}
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestEscapesAndInvalidBytesNeverReachTheScreen(t *testing.T) {
	var shown []string
	a := standIn(t, "command", `printf '\033]0;title\007\033[2Jcaf\351\b\302\233\r\n\033[32mTASK_COMPLETE\033[0m\r\n'`)
	res := a.Run(t.Context(), agent.Call{OnLine: func(l state.Line) { shown = append(shown, l.Text+"\n") }})
	const want = "caf" + string(utf8.RuneError) + "\nTASK_COMPLETE\n"
	if res.Message != want || strings.Join(shown, "") != want {
		t.Errorf("got %q and %q", res.Message, shown)
	}
}

// floods returns stand-ins that print many lines, and one line, of so many megabytes.
func floods(t testing.TB, kind string, many, one int) map[string]agent.Agent {
	s := speech[kind]
	each := s
	if kind == "claude" {
		each.open, each.shut = `{"type":"assistant","message":{"content":[{"type":"text","text":"`, `"}]}}`
	}
	const end = "\nTASK_COMPLETE"
	return map[string]agent.Agent{
		"many lines": flooding(t, kind, "", each.open+strings.Repeat("word ", 40)+each.shut+"\n", many, s.open+escaped(kind, end)+s.shut),
		"one line":   hugeMessage(t, kind, "", "word ", one, end),
	}
}

func BenchmarkFlood(b *testing.B) {
	for kind := range speech {
		for shape, a := range floods(b, kind, 200, 100) {
			b.Run(kind+"/"+shape, func(b *testing.B) {
				for b.Loop() {
					if res := a.Run(b.Context(), agent.Call{Role: agent.Builder, OnLine: func(state.Line) {}}); res.Outcome != agent.Done {
						b.Fatal(res.Detail)
					}
				}
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(stats.Sys>>20), "MiB-reserved")
			})
		}
	}
}
