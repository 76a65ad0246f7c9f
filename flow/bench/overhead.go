package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/state"
)

// overhead measures flowgate's own time a task: with an instant agent and one
// builder, the time from one landing to the next.
func overhead(b *bench) {
	const measured = 20
	pace := func(w workload) float64 {
		p := b.prepare(w)
		defer p.remove()
		// The budget ends a long plan early, with the exit code of a run that waits.
		run := p.command(append(slices.Clone(runPlan), "--max-parallel=1", fmt.Sprintf("--budget=%dcalls", 2*measured))...)
		if output, err := run.CombinedOutput(); err != nil && run.ProcessState.ExitCode() != 3 {
			fail("%s: %w\n%s", run, err, output)
		}
		cards := slices.DeleteFunc(must(p.journal().Load()).Cards, func(c *state.Card) bool { return c.Status != state.Done })
		if len(cards) < min(measured, len(w.tasks)) {
			fail("only %d of %s landed", len(cards), w.name)
		}
		slices.SortFunc(cards, func(a, b *state.Card) int { return a.Landed.Compare(b.Landed) })
		return cards[len(cards)-1].Landed.Sub(cards[0].Landed).Seconds() / float64(len(cards)-1)
	}
	short := pace(workload{shape: independent(measured)})
	b.add(row{"flowgate's own time a task, in a plan of 20", seconds, short, 0.150})
	b.add(row{"The same in a plan of 2,000", seconds, pace(workload{shape: independent(2000)}), 2 * short})
	b.add(row{"The same in a repository of 50,000 files", seconds, pace(workload{shape: independent(measured / 2), files: 50_000}), 1})
}

// megabyte is a file of about that size, in which an agent of some kind talks.
func (b *bench) megabyte(kind string) string {
	line := strings.Repeat("word ", 40) + "\n"
	if kind == "claude" {
		line = fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}`+"\n", strings.TrimSpace(line))
	}
	path := filepath.Join(b.dir, kind+".flood")
	write(path, strings.Repeat(line, 1e6/len(line)+1))
	return "'" + path + "'"
}

// flood uses Claude Code's format, since each of its lines must be parsed.
func flood(b *bench) {
	w := workload{shape: independent(1), settings: []string{"NOISE=cat" + strings.Repeat(" "+b.megabyte("claude"), 200)}}
	var peak float64
	took := median(sample(3, func() float64 {
		f := b.once(w, append(slices.Clone(runPlan), "--agent=claude")...)
		peak = max(peak, f.memory)
		return f.seconds
	}))
	b.add(row{"200 MB of agent output", seconds, took, 1.3})
	b.add(row{"Its peak memory", mebibytes, peak, 60 << 20})
}
