package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// row is a line of the table.
type row struct {
	workload      string
	unit          unit
	figure, limit float64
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

func mebibytes(bytes float64) string    { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
func percent(share float64) string      { return fmt.Sprintf("%.1f%%", share*100) }
func number(n float64) string           { return fmt.Sprintf("%.2f", n) }
func whole(n float64) string            { return fmt.Sprintf("%.0f", n) }
func timesTheLoop(share float64) string { return number(share) + " × the loop" }
func timesThePath(share float64) string { return number(share) + " × the critical path" }

func (b *bench) add(r row) {
	met := "yes"
	if r.figure > r.limit {
		met = "**no**"
	}
	b.rows = append(b.rows, fmt.Sprintf("| %s | %s | %s | %s |", r.workload, r.unit(r.figure), r.unit(r.limit), met))
}

func (b *bench) printHead(took time.Duration) {
	p := b.project(0)
	defer p.remove()
	fmt.Printf("%s, %d cores, %s/%s; %s; %s. The benchmark took %s.\n\n", processor(p), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH,
		runtime.Version(), p.run("git", "--version").output, took.Round(time.Second))
	fmt.Println("| Workload | Measured | At most | Met |\n|---|--:|--:|---|")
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

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// pause lets time pass, where that is what is measured.
func (b *bench) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		check(b.ctx.Err())
	}
}
