package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// watch opens a program on a new project, and clears both away after use.
func (b *bench) watch(w workload, args []string, use func(*project, *terminal) float64) float64 {
	p := b.prepare(w)
	defer p.remove()
	defer p.stop()
	t := p.open(args...)
	defer t.close()
	return use(p, t)
}

func firstFrame(b *bench) {
	took := median(sample(5, func() float64 {
		return b.watch(workload{shape: independent(20)}, []string{"flowgate"}, func(_ *project, t *terminal) float64 { return t.sees("? ") })
	}))
	b.add(row{"First frame", seconds, took, 0.15})
}

// idle measures the TUI's share of a core while it shows spinners for silent agents.
func idle(b *bench) {
	if runtime.GOOS != "linux" {
		return // other systems have no clock for another process's CPU time
	}
	const window = 5 * time.Second
	share := b.watch(workload{shape: independent(20), settings: []string{"NOISE=sleep 60"}}, runPlan, func(_ *project, t *terminal) float64 {
		spent := func() float64 {
			var now unix.Timespec
			check(unix.ClockGettime(int32(^t.program.Process.Pid<<3|2), &now)) // the clock that clock_getcpuclockid(3) gives
			return float64(now.Nano())
		}
		t.sees("5 running")
		b.pause(time.Second)
		before := spent()
		b.pause(window)
		return (spent() - before) / float64(window)
	})
	b.add(row{"Idle CPU of the TUI", percent, share, 0.02})
}

func keys(b *bench) {
	const presses = 400
	w := workload{shape: independent(1000), settings: []string{"NOISE=while cat " + b.megabyte("command") + "; do sleep 0.1; done"}}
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
	b.add(row{"Key to frame under a flood, p99", seconds, p99, 0.035})
}
