package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"flowgate/spec"
	"flowgate/state"
)

// watch opens a program on a new project, and clears both away after use.
func (b *bench) watch(w workload, args []string, use func(*project, *terminal) float64) float64 {
	p := b.prepare(w)
	defer p.remove()
	defer p.stop()
	check(os.Mkdir(filepath.Join(p.home, "started"), 0o755))
	t := p.open(args...)
	defer t.close()
	return use(p, t)
}

// forRalph is a workload that ralph-tui can open.
func forRalph(w workload) workload {
	w.furnish = func(p *project) { p.configureRalph(w.tasks) }
	return w
}

var openPlan = []string{"flowgate", "run", "PLAN.md"}

// firstCheck is on the tasks gate of every plan.
const firstCheck = "test -f 1.1.txt"

func firstFrames(b *bench) {
	w := workload{tasks: independent(20)}
	until := func(want string, w workload, args ...string) float64 {
		return median(5, func() float64 {
			return b.watch(w, args, func(_ *project, t *terminal) float64 { return t.sees(want) })
		})
	}
	var peer float64
	if b.ralph != "" {
		peer = until(w.tasks.title(0), forRalph(w), ralphRun()...)
	}
	quarter := target{cmp.Or(peer, 0.453) / 4, "a quarter of ralph-tui"}
	b.print(row{"First frame: home", seconds, until("? ", w, "flowgate"), 0, 0, quarter})
	b.print(row{"First frame with the tasks of a new plan", seconds, until(firstCheck, w, openPlan...), 0, peer, quarter})
}

// cpuShares measures how much of a core each process takes, once it has settled.
func (b *bench) cpuShares(pids ...int) []float64 {
	const window = 5 * time.Second
	shares := make([]float64, len(pids))
	add := func(sign float64) {
		for i, pid := range pids {
			var spent unix.Timespec
			check(unix.ClockGettime(int32(^pid<<3|2), &spent)) // the clock that clock_getcpuclockid(3) gives
			shares[i] += sign * float64(spent.Nano()) / float64(window)
		}
	}
	b.pause(time.Second)
	add(-1)
	b.pause(window)
	add(1)
	return shares
}

func idle(b *bench) {
	if runtime.GOOS != "linux" {
		b.note("Idle CPU was not measured: that takes Linux.")
		return
	}
	w := workload{tasks: independent(20), settings: []string{"NOISE=sleep 60"}}
	var peer, coordinator float64
	if b.ralph != "" {
		peer = b.watch(forRalph(w), ralphRun(), func(_ *project, t *terminal) float64 {
			t.sees(w.tasks.title(0))
			return b.cpuShares(t.program.Process.Pid)[0]
		})
	}
	rest := func(want string, args []string) float64 {
		return b.watch(w, args, func(p *project, t *terminal) float64 {
			t.sees(want)
			shares := b.cpuShares(t.program.Process.Pid, must(strconv.Atoi(string(must(os.ReadFile(p.journal().File("lock")))))))
			coordinator = max(coordinator, shares[1])
			return shares[0]
		})
	}
	b.print(row{"Idle CPU of the TUI, waiting for a person", percent, rest(firstCheck, openPlan), 0, peer, target{limit: 0.01}})
	b.print(row{"The same, with spinners for 5 silent agents", percent, rest("5 running", runPlan), 0, 0, target{limit: 0.01}})
	b.print(row{"Idle CPU of the coordinator, the higher of the two", percent, coordinator, 0, 0, target{0.0005, "none, to one decimal"}})
}

func keys(b *bench) {
	const presses = 400
	w := workload{tasks: independent(1000), settings: []string{"NOISE=while cat " + b.megabyte("command") + "; do sleep 0.1; done"}}
	p99 := b.watch(w, runPlan, func(_ *project, t *terminal) float64 {
		t.sees("5 running")
		t.sees("word word")
		t.press("G").sees("1001/1001") // the final proof has the last row
		t.press("g").sees(" 1/1001")
		var waits []float64
		for i := range presses {
			// Uneven gaps keep the keys out of step with the frames.
			b.pause(rand.N(20 * time.Millisecond))
			waits = append(waits, t.press("jk"[i%2:][:1]).sees(fmt.Sprintf(" %d/1001", 2-i%2)))
		}
		return percentile(waits, 99)
	})
	b.print(row{"Key to frame at p99: 1,000 tasks, 5 agents printing 10 MB/s each", seconds, p99, 0, 0, target{limit: 0.016}})
}

func gate(b *bench) {
	const section = "## Finding %d\n\nThe **store** keeps `entries` in order, and [its notes](https://example.com) say why.\n\n" +
		"- one reason\n- another\n\n```go\nfunc Open(dir string) (*Store, error) { return load(dir) }\n```\n\n| Case | Cost |\n|---|---|\n| read | low |\n\n"
	var research strings.Builder
	for i := 1; research.Len() < 100_000; i++ {
		fmt.Fprintf(&research, section, i)
	}
	w := workload{tasks: independent(1), furnish: func(p *project) { write(spec.Path(p.repo, specName, spec.Research), research.String()) }}
	took := b.watch(w, []string{"flowgate", "run", specName}, func(p *project, host *terminal) float64 {
		host.sees("one reason")
		return median(9, func() float64 {
			t := p.open("flowgate")
			defer t.close()
			t.sees(string(state.PhaseResearch))
			t.press("j").sees("enter open")
			return t.press("\r").sees("one reason")
		})
	})
	b.print(row{"First screen of a 100 KB gate, from enter on home", seconds, took, 0, 0, target{limit: 0.03}})
}
