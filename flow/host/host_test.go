package host

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/state/journal"
)

// recorder is a coordinator that writes down what it is told, in a real journal.
type recorder struct {
	lock     *journal.Lock
	writer   *journal.Writer
	watching sync.WaitGroup
	joined   chan string

	mu   sync.Mutex
	seq  int
	size int64
	grew chan struct{}
}

func takeRecorder(dir journal.Dir) (*recorder, error) {
	lock, err := dir.Lock()
	if err != nil {
		return nil, err
	}
	writer, s, err := lock.Open()
	if err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	c := &recorder{lock: lock, writer: writer, seq: s.Seq, grew: make(chan struct{}), joined: make(chan string, 10)}
	return c, c.record("began")
}

func (c *recorder) record(text string) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seq++
	if err = c.writer.Append(state.Event{Seq: c.seq, Body: &state.Noticed{Text: text}}); err == nil {
		c.size, err = c.writer.Sync()
	}
	close(c.grew)
	c.grew = make(chan struct{})
	return err
}

func (c *recorder) Send(_ context.Context, command control.Command) error {
	if command.Verb != control.Note {
		return errors.New("only notes")
	}
	return c.record(command.By + ": " + command.Text)
}

func (c *recorder) Join(name string, _ bool) (func(), error) {
	if name == "latecomer" {
		return nil, control.ErrGone
	}
	c.watching.Add(1)
	c.joined <- name
	return c.watching.Done, nil
}

func (c *recorder) Await(ctx context.Context, size int64) (int64, error) {
	for {
		c.mu.Lock()
		now, grew := c.size, c.grew
		c.mu.Unlock()
		if now > size {
			return now, nil
		}
		select {
		case <-grew:
		case <-ctx.Done():
			return size, ctx.Err()
		}
	}
}

// As a detached coordinator, the test binary serves until its first viewers have left.
func TestMain(m *testing.M) {
	dir := journal.Dir(os.Getenv("HOST_TEST_JOURNAL"))
	if dir == "" {
		os.Exit(m.Run())
	}
	c, server, err := Serve(context.Background(), dir, func() (*recorder, error) { return takeRecorder(dir) })
	if Announce(os.Stdout, err); err == nil {
		<-c.joined
		c.watching.Wait()
		server.Close()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newJournal has a path that is too long for a socket.
func newJournal(t *testing.T) journal.Dir {
	dir := journal.In(filepath.Join(t.TempDir(), strings.Repeat("很深的 folder/", 10)), "login")
	lock := must(dir.Lock())
	started := state.Event{Seq: 1, Body: &state.SpecStarted{Spec: state.Spec{Name: "login", Gates: []state.Gate{{Phase: state.PhaseTasks}}}}}
	if err := errors.Join(lock.Create([]state.Event{started}), lock.Release()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func serve(t *testing.T, dir journal.Dir) (*recorder, *Server) {
	c, server, err := Serve(t.Context(), dir, func() (*recorder, error) { return takeRecorder(dir) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		server.Close()
		_ = c.lock.Release()
	})
	return c, server
}

func attach(t *testing.T, dir journal.Dir, viewer Viewer) *Client {
	client := must(Attach(t.Context(), dir, viewer))
	t.Cleanup(func() { client.Close() })
	return client
}

func note(text string) control.Command {
	return control.Command{Verb: control.Note, Text: text, By: "an impostor"}
}

// hears reads from the beginning until the text comes, and returns its number.
func hears(t *testing.T, client *Client, text string) int {
	t.Helper()
	for seq := 0; ; {
		events, err := client.Since(t.Context(), seq)
		if err != nil {
			t.Fatalf("never heard %q: %v", text, err)
		}
		for _, e := range events {
			seq = e.Seq
			if notice, ok := e.Body.(*state.Noticed); ok && notice.Text == text {
				return seq
			}
		}
	}
}

func TestTwoViewersSpeakAtOnceAndBothHearBoth(t *testing.T) {
	dir := newJournal(t)
	serve(t, dir)
	viewers := []*Client{attach(t, dir, Viewer{Name: "a"}), attach(t, dir, Viewer{Name: "b"})}
	var sending sync.WaitGroup
	for _, viewer := range viewers {
		sending.Go(func() {
			if err := viewer.Send(t.Context(), note("hello\n你好")); err != nil {
				t.Error(err)
			}
		})
	}
	sending.Wait()
	for _, viewer := range viewers {
		hears(t, viewer, "a: hello\n你好")
		hears(t, viewer, "b: hello\n你好")
	}
}

func TestAViewerWhomTheCoordinatorTurnsAwayFindsNoneRunning(t *testing.T) {
	dir := newJournal(t)
	serve(t, dir)
	if _, err := Attach(t.Context(), dir, Viewer{Name: "latecomer"}); !errors.Is(err, ErrNotRunning) {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsCarryTheirReason(t *testing.T) {
	dir := newJournal(t)
	c, _ := serve(t, dir)
	if err := Send(t.Context(), dir, Viewer{Name: "a"}, control.Command{Verb: control.Pause}); err == nil || err.Error() != "only notes" {
		t.Errorf("the coordinator's refusal came as %v", err)
	}
	if len(c.joined) > 0 {
		t.Error("a lone command counted as a viewer")
	}
	err := attach(t, dir, Viewer{Name: "b", ReadOnly: true}).Send(t.Context(), note("no"))
	if err == nil || err.Error() != control.ErrReadOnly.Error() || must(dir.Load()).Seq != 2 {
		t.Errorf("a read-only viewer's command gave %v", err)
	}
}

func TestAViewerReadsToTheEndOnceTheCoordinatorHasGone(t *testing.T) {
	dir := newJournal(t)
	c, server := serve(t, dir)
	client, socket := attach(t, dir, Viewer{Name: "a"}), must(address(dir))
	server.Close()
	c.watching.Wait()
	if _, err := os.Stat(filepath.Dir(socket)); err == nil {
		t.Error("the socket's folder was left behind")
	}
	for _, viewer := range []*Client{client, must(Replay(dir, Viewer{}))} {
		if _, err := viewer.Since(t.Context(), hears(t, viewer, "began")); !errors.Is(err, control.ErrGone) {
			t.Errorf("after the last event: %v", err)
		}
		if err := viewer.Send(t.Context(), note("late")); !errors.Is(err, control.ErrGone) {
			t.Errorf("a late command: %v", err)
		}
	}
}

// flood has always more to announce.
type flood struct {
	*recorder
	told atomic.Int64
}

func (f *flood) Await(context.Context, int64) (int64, error) { return f.told.Add(1), nil }

func TestAFrozenViewerHoldsUpNobody(t *testing.T) {
	dir := newJournal(t)
	c, server, err := Serve(t.Context(), dir, func() (*flood, error) { return &flood{recorder: must(takeRecorder(dir))}, nil })
	if err != nil {
		t.Fatal(err)
	}
	frozen := must(net.Dial("unix", must(address(dir))))
	defer frozen.Close()
	if err := json.NewEncoder(frozen).Encode(hello{}); err != nil {
		t.Fatal(err)
	}
	<-c.joined
	// Commands go through before, while and after its buffer fills.
	for before := int64(0); before == 0 || before != c.told.Load(); {
		before = c.told.Load()
		if err := Send(t.Context(), dir, Viewer{Name: "a"}, note("still here")); err != nil {
			t.Fatal(err)
		}
	}
	server.Close()
	c.watching.Wait()
}

func TestTheSocketIsPrivateAndFoundFromAnyEnvironment(t *testing.T) {
	dir := newJournal(t)
	t.Setenv("TMPDIR", string(dir))
	serve(t, dir)
	t.Setenv("TMPDIR", "/nowhere")
	if !Serving(t.Context(), dir) {
		t.Fatal("a viewer with another TMPDIR finds no coordinator")
	}
	folder := filepath.Dir(must(address(dir)))
	if mode := must(os.Stat(folder)).Mode().Perm(); mode != 0o700 {
		t.Errorf("the socket's folder has mode %v", mode)
	}
	if err := os.Chmod(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Attach(t.Context(), dir, Viewer{}); !errors.Is(err, ErrNotRunning) {
		t.Errorf("a socket that anyone could have made gave %v", err)
	}
}

func detach(t *testing.T, dir journal.Dir) (*exec.Cmd, error) {
	program := exec.Command(must(os.Executable()))
	program.Env = append(os.Environ(), "HOST_TEST_JOURNAL="+string(dir), "GORACE=atexit_sleep_ms=0")
	return program, Detach(t.Context(), dir, program)
}

func TestOfTwoDetachedAtOnceOneWinsAndTheOtherFindsIt(t *testing.T) {
	dir := newJournal(t)
	var losers atomic.Int32
	var starting sync.WaitGroup
	for range 2 {
		starting.Go(func() {
			program, err := detach(t, dir)
			if _, busy := errors.AsType[*journal.Busy](err); busy {
				losers.Add(1)
			} else if pid := program.Process.Pid; err != nil || must(syscall.Getpgid(pid)) != pid {
				t.Errorf("the winner is not on its own: %v", err)
			}
			if !Serving(t.Context(), dir) {
				t.Error("there is nothing to attach to")
			}
		})
	}
	starting.Wait()
	client := attach(t, dir, Viewer{})
	hears(t, client, "began")
	if losers.Load() != 1 {
		t.Errorf("%d of two lost", losers.Load())
	}
}

func TestAKilledCoordinatorIsGoneAndItsSocketIsCleared(t *testing.T) {
	dir := newJournal(t)
	program, err := detach(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	client, socket := attach(t, dir, Viewer{}), must(address(dir))
	seq := hears(t, client, "began")
	if err := program.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Since(t.Context(), seq); !errors.Is(err, control.ErrGone) {
		t.Errorf("its viewer was told %v", err)
	}
	if _, err := Attach(t.Context(), dir, Viewer{}); !errors.Is(err, ErrNotRunning) {
		t.Errorf("a new viewer was told %v", err)
	}
	serve(t, dir)
	if _, err := os.Stat(socket); err == nil {
		t.Error("the old socket is still there")
	}
}

func TestAFailedStartIsReportedAtOnce(t *testing.T) {
	dir := newJournal(t)
	if err := os.WriteFile(dir.Path(), []byte("junk\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := detach(t, dir); err == nil || !strings.Contains(err.Error(), "not a flowgate journal") {
		t.Errorf("a damaged journal gave %v", err)
	}

	if err := os.WriteFile(dir.File(logFile), make([]byte, logLimit+1), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Detach(t.Context(), dir, exec.Command("sh", "-c", "echo last words >&2"))
	if err == nil || !strings.Contains(err.Error(), logFile) || string(must(os.ReadFile(dir.File(logFile)))) != "last words\n" {
		t.Errorf("a crash gave %v, and should have begun a new log", err)
	}
}

func TestTheSocketComesBackAfterTemporaryFilesAreCleared(t *testing.T) {
	dir := newJournal(t)
	serve(t, dir)
	client := attach(t, dir, Viewer{Name: "a"})
	if err := os.RemoveAll(filepath.Dir(must(address(dir)))); err != nil {
		t.Fatal(err)
	}
	for !Serving(t.Context(), dir) {
		time.Sleep(10 * time.Millisecond)
	}
	if err := client.Send(t.Context(), note("again")); err != nil {
		t.Fatal(err)
	}
	hears(t, client, "a: again")
}
