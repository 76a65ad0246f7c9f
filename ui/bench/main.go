// Bench builds flowgate, measures it beside a plain shell loop and ralph-tui, and
// prints a Markdown table. docs/performance.md gives the method of each row.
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

// The floods come first: Linux counts this process's peak memory as its children's too.
var groups = []group{
	{"flood", floods}, {"wide", wide}, {"shapes", shapes}, {"corpus", corpus}, {"goal", goal}, {"prompts", prompts},
	{"tasks", planSizes}, {"files", repositorySizes}, {"commands", commands},
	{"frame", firstFrames}, {"idle", idle}, {"keys", keys}, {"gate", gate}, {"night", night},
}

// bench is one run of the benchmark.
type bench struct {
	ctx   context.Context
	dir   string   // holds the programs and every scratch project
	ralph string   // ralph-tui's version, or "" where it can't run
	notes []string // go under the table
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
	alone := flag.Bool("alone", false, "leave ralph-tui out")
	flag.Parse()
	chosen := strings.Split(*rows, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "bench: there are no rows %q; choose from %s\n", name, strings.Join(names, ", "))
			os.Exit(2)
		}
	}
	if err := run(chosen, *alone); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen []string, alone bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "flowgate-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b, began := &bench{ctx: ctx, dir: dir}, time.Now()
	if err := attempt(func() { b.install(alone) }); err != nil {
		return err
	}
	b.printHead()
	var failures error
	for _, g := range groups {
		if !slices.Contains(chosen, g.name) {
			continue
		}
		err := attempt(func() { g.measure(b) })
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", g.name, err))
		}
	}
	b.note("The benchmark took %s.", time.Since(began).Round(time.Second))
	fmt.Println("\n" + strings.Join(b.notes, "\n\n"))
	return failures
}

// program is the path of something on the PATH of all that is measured.
func (b *bench) program(name string) string { return filepath.Join(b.dir, "bin", name) }

// install fills that PATH. The stand-in has the real agents' names, so none of them can start.
func (b *bench) install(alone bool) {
	for _, name := range []string{"agent", "claude", "codex"} {
		write(b.program(name), standIn)
		check(os.Chmod(b.program(name), 0o755))
	}
	check(b.link("git"))
	build := exec.CommandContext(b.ctx, "go", "build", "-o", b.program("flowgate"), "flowgate")
	if out, err := build.CombinedOutput(); err != nil {
		fail("build flowgate, from inside its repository: %w\n%s", err, out)
	}
	if !alone {
		b.findRalph()
	}
}

func (b *bench) link(name string) error {
	path, err := exec.LookPath(name)
	if err != nil {
		return err
	}
	return os.Symlink(path, b.program(name))
}
