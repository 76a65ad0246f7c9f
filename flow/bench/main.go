// Bench builds flowgate, runs it with a stand-in agent, and prints a Markdown
// table. docs/performance.md gives the method of each row.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// group is some rows that share a set-up.
type group struct {
	name    string
	measure func(*bench)
}

// groups are in the order of the table.
var groups = []group{
	{"plans", plans}, {"wide", wide}, {"jobs", jobs}, {"ahead", nextDocument}, {"overhead", overhead},
	{"flood", flood}, {"frame", firstFrame}, {"status", status}, {"attach", attach}, {"keys", keys}, {"idle", idle},
}

// bench is one run of the benchmark.
type bench struct {
	ctx  context.Context
	dir  string   // holds the programs and every scratch project
	rows []string // of the group that is being measured
}

// failure ends a group, as t.Fatal ends a test: a run that went wrong gives no figure.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func fail(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// attempt turns a failure back into an error.
func attempt(do func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	do()
	return nil
}

func main() {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	rows := flag.String("rows", strings.Join(names, ","), "the `groups` of rows to measure")
	flag.Parse()
	chosen := strings.Split(*rows, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "bench: there are no rows %q; choose from %s\n", name, strings.Join(names, ", "))
			os.Exit(2)
		}
	}
	if err := run(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "flowgate-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b, began := &bench{ctx: ctx, dir: dir}, time.Now()
	if err := attempt(b.install); err != nil {
		return err
	}
	// The flood is measured first: Linux counts this process's peak memory as its children's too.
	flooding := slices.IndexFunc(groups, func(g group) bool { return g.name == "flood" })
	var failures error
	measured := map[string][]string{}
	for _, g := range slices.Concat(groups[flooding:], groups[:flooding]) {
		if !slices.Contains(chosen, g.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", g.name)
		b.rows = nil
		err := attempt(func() { g.measure(b) })
		measured[g.name] = b.rows
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", g.name, err))
		}
	}
	failures = errors.Join(failures, attempt(func() { b.printHead(time.Since(began)) }))
	for _, g := range groups {
		for _, line := range measured[g.name] {
			fmt.Println(line)
		}
	}
	return failures
}

// program is the path of something on the PATH of all that is measured.
func (b *bench) program(name string) string { return filepath.Join(b.dir, "bin", name) }

// install fills that PATH. The stand-in has the real agents' names, so none of them can start.
func (b *bench) install() {
	for _, name := range []string{"agent", "claude", "codex"} {
		write(b.program(name), standIn)
		check(os.Chmod(b.program(name), 0o755))
	}
	check(b.link("git"))
	build := exec.CommandContext(b.ctx, "go", "build", "-o", b.program("flowgate"), "flowgate")
	if out, err := build.CombinedOutput(); err != nil {
		fail("build flowgate, from inside its repository: %w\n%s", err, out)
	}
}

func (b *bench) link(name string) error {
	path, err := exec.LookPath(name)
	if err != nil {
		return err
	}
	return os.Symlink(path, b.program(name))
}
