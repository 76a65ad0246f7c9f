// Package host lets other processes watch and steer a coordinator, through a
// Unix socket that only this user can open.
//
// A connection begins with a hello. One that carries a command gets a reply and
// ends. Any other is a viewer's, and is told the journal's durable size each time
// that it grows. Viewers read the events from the file, at their own pace.
package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"flowgate/flow/control"
	"flowgate/state/journal"
)

// Viewer is who is at the other end of a connection.
type Viewer struct {
	Name     string `json:"name"`
	ReadOnly bool   `json:"read_only,omitzero"`
}

type hello struct {
	Viewer
	Command *control.Command `json:"command,omitzero"`
}

type reply struct {
	Size    int64  `json:"size,omitzero"`
	Refusal string `json:"refusal,omitzero"`
	Gone    bool   `json:"gone,omitzero"`
}

// ErrNotRunning says that no coordinator serves the spec.
var ErrNotRunning = errors.New("it is not running")

// What host keeps in a journal's folder.
const (
	addressFile = "socket"  // the socket's path, so that a viewer's environment doesn't matter
	startupFile = "opening" // locked from before a coordinator takes its spec until it listens
	logFile     = "coordinator.log"
)

// listen makes the socket in a new private folder. That is not under
// XDG_RUNTIME_DIR, which goes when its user logs out, while the run continues.
func listen() (net.Listener, error) {
	// A socket's whole path must fit in 104 bytes on macOS.
	const longestBase = 70
	base := os.TempDir()
	if _, err := os.Stat(base); err != nil || len(base) > longestBase || !filepath.IsAbs(base) {
		base = "/tmp"
	}
	folder, err := os.MkdirTemp(base, "flowgate-")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(folder, "s"))
	if err != nil {
		os.Remove(folder)
	}
	return listener, err
}

// publish makes socket the spec's address, and removes a killed coordinator's.
// The file that it returns stays open, so that a new address can be written after the repository has moved.
func publish(dir journal.Dir, socket string) (*os.File, error) {
	if stale, err := address(dir); err == nil {
		remove(stale)
	}
	file, err := os.OpenFile(dir.File(addressFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := writeAddress(file, socket); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func writeAddress(file *os.File, socket string) error {
	_, err := file.WriteAt([]byte(socket), 0)
	return errors.Join(err, file.Truncate(int64(len(socket))))
}

func closeSocket(listener net.Listener) {
	listener.Close()
	remove(listener.Addr().String())
}

func remove(socket string) {
	os.Remove(socket)
	os.Remove(filepath.Dir(socket))
}

// address returns the path of the spec's latest socket. Once its folder is
// gone anyone can make another of that name, which is then not ours to talk to.
func address(dir journal.Dir) (string, error) {
	written, err := os.ReadFile(dir.File(addressFile))
	if err != nil {
		return "", err
	}
	path := string(written)
	folder, err := os.Lstat(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	owner, ok := folder.Sys().(*syscall.Stat_t)
	if !ok || !filepath.IsAbs(path) || int(owner.Uid) != os.Getuid() || !folder.IsDir() || folder.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%s is not private to you: %w", filepath.Dir(path), fs.ErrNotExist)
	}
	return path, nil
}

// dial connects to the spec's coordinator, and waits for one that is starting.
func dial(ctx context.Context, dir journal.Dir) (net.Conn, error) {
	release, err := lockStartup(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotRunning
	} else if err != nil {
		return nil, err
	}
	defer release()
	path, err := address(dir)
	if err != nil {
		return nil, absent(err)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	return conn, absent(err)
}

func absent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return ErrNotRunning
	}
	return err
}

// lockStartup waits until no coordinator is between taking its spec and listening.
func lockStartup(ctx context.Context, dir journal.Dir) (release func(), err error) {
	lock := flock.New(dir.File(startupFile))
	locked := make(chan error, 1)
	go func() { locked <- lock.Lock() }()
	select {
	case err := <-locked:
		return func() { lock.Close() }, err
	case <-ctx.Done():
		go func() {
			if <-locked == nil {
				lock.Close()
			}
		}()
		return nil, ctx.Err()
	}
}
