package proc

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	termGrace = 300 * time.Millisecond
	// killGrace bounds the wait for a process stuck in the kernel, or one that we may not signal.
	killGrace = 2 * time.Second
)

// process is a live process as the system lists it.
type process struct {
	identity
	parent, session int
	marks           []string
}

// identity tells a process from a later one with the same pid.
type identity struct {
	pid  int
	born int64
}

// processTree is the processes that carry a mark, and those that they started. Descent
// finds the ones that cleared their environment or wrote a title over it.
type processTree struct {
	mark   string
	leader int       // the call's program, which leads its session; zero for a scope or an owner
	since  time.Time // when the leader started
	known  map[identity]bool
}

// members lists the tree's live processes, and remembers them in case they are orphaned.
func (t *processTree) members() []process {
	if t.known == nil {
		t.known = map[identity]bool{}
	}
	self, own := os.Getpid(), ownMarks()
	// A mark that we carry too is that of the flowgate that runs us, whatever its owner.
	selected := func(mark string) bool { return strings.HasPrefix(mark, t.mark) && !slices.Contains(own, mark) }
	var found []process
	children := map[int][]process{}
	for _, p := range processes(t.leader, t.since) {
		switch {
		case p.pid == self:
		case t.known[p.identity], t.leader != 0 && p.session == t.leader, slices.ContainsFunc(p.marks, selected):
			found = append(found, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		t.known[found[i].identity] = true
		found = append(found, children[found[i].pid]...)
	}
	return found
}

// interrupt does what Ctrl-C would, and gives the leader time to act on it.
func (t *processTree) interrupt(exited <-chan struct{}) {
	t.members()
	_ = syscall.Kill(-t.leader, syscall.SIGINT)
	select {
	case <-exited:
	case <-time.After(interruptGrace):
		_ = syscall.Kill(-t.leader, syscall.SIGKILL)
	}
}

// end terminates the tree, kills what ignores that, and returns how many it found.
// It has to poll: no portable event tells of the death of another's child.
func (t *processTree) end() int {
	left := t.members()
	count := len(left)
	signal(left, syscall.SIGTERM)
	began := time.Now()
	for pause := time.Millisecond; len(left) > 0 && time.Since(began) < killGrace; pause = min(2*pause, termGrace/8) {
		time.Sleep(pause)
		left = t.members()
		if time.Since(began) > termGrace {
			signal(left, syscall.SIGKILL)
		}
	}
	return count
}

func signal(all []process, sig syscall.Signal) {
	for _, p := range all {
		_ = syscall.Kill(p.pid, sig) // it may just have gone
	}
}
