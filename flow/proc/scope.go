package proc

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// markVar holds a process's marks, one for each flowgate above it. A mark reads
// "owner.process.scope.call.", so a prefix selects a call, a scope, what one
// flowgate process started for an owner, or all of an owner.
const markVar = "FLOWGATE_MARKS"

// Scope lets processes outlive the call that started them, such as a server that
// several tasks share. It is safe for concurrent use.
type Scope struct {
	mark  string
	calls atomic.Int64
}

// NewScope returns an empty scope whose processes Sweep(owner) finds.
func NewScope(owner string) *Scope {
	return &Scope{mark: processMark(owner) + rand.Text()[:12] + "."}
}

// Close ends every process that was started in the scope. A nil scope has none.
func (s *Scope) Close() {
	if s != nil && s.calls.Load() > 0 {
		(&processTree{mark: s.mark}).end()
	}
}

// Sweep ends whatever is still running for owner, and returns how many processes
// that was. Only the holder of the owner's lock may call it: it cannot tell a dead
// coordinator's children from a live one's.
func Sweep(owner string) int {
	if owner == "" {
		return 0
	}
	return (&processTree{mark: ownerMark(owner)}).end()
}

// Mark is the setting by which WaitForOwner finds a process that Run did not start.
func Mark(owner string) string {
	return markVar + "=" + strings.Join(append(ownMarks(), ownerMark(owner)), ",")
}

// WaitForOwner waits, for at most limit, until owner's processes have ended by themselves.
// It has to poll: no portable event tells of the death of another's child.
func WaitForOwner(owner string, limit time.Duration) {
	tree := processTree{mark: ownerMark(owner)}
	for began := time.Now(); len(tree.members()) > 0 && time.Since(began) < limit; {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *Scope) nextMark() string {
	return fmt.Sprintf("%s%d.", s.mark, s.calls.Add(1))
}

// processID tells this process from a later coordinator of the same owner.
var processID = rand.Text()[:12]

func processMark(owner string) string { return ownerMark(owner) + processID + "." }

func ownerMark(owner string) string {
	sum := sha256.Sum256([]byte(owner))
	return fmt.Sprintf("%x.", sum[:8])
}

func ownMarks() []string {
	return splitMarks(os.Getenv(markVar))
}

func splitMarks(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
}

// marksIn reads the marks from a block of NUL-separated settings.
func marksIn(environ []byte) []string {
	return splitMarks(Getenv(strings.Split(string(environ), "\x00"), markVar))
}
