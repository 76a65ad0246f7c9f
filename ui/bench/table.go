package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// row is a line of the table. A floor, a peer or a limit of 0 is none.
type row struct {
	workload          string
	unit              unit
	ours, floor, peer float64
	target            target
}

// target is the most that flowgate may take, and where that comes from.
type target struct {
	limit float64
	why   string
}

// strictest is the lowest of several targets.
func strictest(targets ...target) target {
	return slices.MinFunc(targets, func(a, b target) int { return cmp.Compare(a.limit, b.limit) })
}

type unit func(float64) string

func seconds(s float64) string {
	if s >= 1 {
		return fmt.Sprintf("%.2f s", s)
	}
	if s >= 0.1 {
		return fmt.Sprintf("%.0f ms", s*1000)
	}
	return fmt.Sprintf("%.1f ms", s*1000)
}

func mebibytes(bytes float64) string { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
func kilobytes(bytes float64) string { return fmt.Sprintf("%.1f KB", bytes/1000) }
func percent(share float64) string   { return fmt.Sprintf("%.2f%%", share*100) }
func number(n float64) string        { return fmt.Sprintf("%.2f", n) }

func (b *bench) print(r row) {
	beside := func(figure float64) string {
		if figure == 0 {
			return ""
		}
		return r.unit(figure)
	}
	var wanted, met string
	if r.target.limit > 0 {
		if wanted, met = r.unit(r.target.limit), "yes"; r.ours > r.target.limit {
			met = "**no**"
		}
	}
	if r.target.why != "" {
		wanted += ": " + r.target.why
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", r.workload, r.unit(r.ours), beside(r.floor), beside(r.peer), wanted, met)
}

func (b *bench) note(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

func (b *bench) printHead() {
	p := b.project(0)
	defer p.remove()
	fmt.Printf("%s, %d cores, %s/%s; %s; %s; %s.\n\n", processor(p), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH,
		runtime.Version(), p.run("git", "--version").output, cmp.Or(b.ralph, "no ralph-tui"))
	fmt.Println("| Workload | flowgate | Shell floor | ralph-tui | Target, at most | Met |\n|---|--:|--:|--:|---|---|")
}

func processor(p *project) string {
	if runtime.GOOS == "darwin" {
		return p.run("sysctl", "-n", "machdep.cpu.brand_string").output
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*:(.*)`).FindSubmatch(info); model != nil {
		return strings.TrimSpace(string(model[1]))
	}
	return "An unnamed processor"
}

// sample measures something several times.
func sample[T any](times int, measure func() T) []T {
	samples := make([]T, times)
	for i := range samples {
		samples[i] = measure()
	}
	return samples
}

// percentile is the least figure that a share of them don't exceed.
func percentile(figures []float64, percent int) float64 {
	return slices.Sorted(slices.Values(figures))[(len(figures)*percent+99)/100-1]
}

func median(times int, measure func() float64) float64 { return percentile(sample(times, measure), 50) }

// middle is the run with the median figure.
func middle(runs []result, figure func(result) float64) result {
	slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(figure(a), figure(b)) })
	return runs[len(runs)/2]
}

// pause lets time pass, where that is what is measured.
func (b *bench) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		check(b.ctx.Err())
	}
}
