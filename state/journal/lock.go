package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// Lock makes its holder a spec's one coordinator. It dies with its process.
type Lock struct {
	dir  Dir
	file *flock.Flock
}

// Busy says that another coordinator has the spec.
type Busy struct{ PID int }

func (b *Busy) Error() string { return fmt.Sprintf("it is already running, as process %d", b.PID) }

// Lock takes the spec's lock, or returns *Busy.
func (d Dir) Lock() (*Lock, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	// Running holds the lock for an instant, which must not turn a coordinator away.
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	file := flock.New(d.File("lock"))
	_, err := file.TryLockContext(ctx, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		holder, _ := os.ReadFile(file.Path())
		pid, _ := strconv.Atoi(string(holder))
		return nil, &Busy{pid}
	}
	if err != nil {
		return nil, err
	}
	// The pid only improves a message, so a full disk need not stop a recovery here.
	_ = os.WriteFile(file.Path(), []byte(strconv.Itoa(os.Getpid())), 0o600)
	return &Lock{d, file}, nil
}

// Running reports whether a coordinator has the spec now.
func (d Dir) Running() bool {
	file := flock.New(d.File("lock"), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// AwaitExit returns once no coordinator has the spec, or ctx has ended.
func (d Dir) AwaitExit(ctx context.Context) error {
	file := flock.New(d.File("lock"), flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	_, err := file.TryRLockContext(ctx, 5*time.Millisecond) // a blocking flock can't be cancelled
	return err
}

// Release gives the lock up.
func (l *Lock) Release() error { return l.file.Close() }
