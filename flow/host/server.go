package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"flowgate/flow/control"
	"flowgate/state/journal"
)

// Coordinator is what a Server needs of the one that it serves.
type Coordinator interface {
	Send(ctx context.Context, c control.Command) error
	Join(name string, readOnly bool) (leave func(), err error)
	// Await waits until the journal's durable size exceeds size.
	Await(ctx context.Context, size int64) (int64, error)
}

// Server serves one coordinator.
type Server struct {
	coordinator Coordinator
	stop        context.CancelFunc
	serving     sync.WaitGroup
}

// Serve takes a spec by calling take, and serves the coordinator that it
// returns. Whoever finds the spec taken can count on finding its socket too.
func Serve[C Coordinator](ctx context.Context, dir journal.Dir, take func() (C, error)) (C, *Server, error) {
	var none C
	release, err := lockStartup(ctx, dir)
	if err != nil {
		return none, nil, err
	}
	defer release()
	// The socket comes first: a coordinator that was taken can only be run.
	listener, err := listen()
	if err != nil {
		return none, nil, fmt.Errorf("make a socket for viewers: %w; set TMPDIR to a folder that you can write in", err)
	}
	coordinator, err := take()
	var addresses *os.File
	if err == nil {
		addresses, err = publish(dir, listener.Addr().String())
	}
	if err != nil {
		closeSocket(listener)
		return none, nil, err
	}
	// Viewers see an interrupted run to its end, so only Close stops the server.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{coordinator: coordinator, stop: stop}
	s.serving.Go(func() { s.keepListening(ctx, listener, addresses) })
	return coordinator, s, nil
}

// keepListening makes a new socket whenever the last has gone, as it does when
// temporary files are cleared. A command meanwhile finds the spec taken, and tries again.
func (s *Server) keepListening(ctx context.Context, listener net.Listener, addresses *os.File) {
	defer addresses.Close()
	accept := func(l net.Listener) { s.serving.Go(func() { s.accept(ctx, l) }) }
	accept(listener)
	for look := time.Tick(500 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			closeSocket(listener)
			return
		case <-look:
		}
		if _, err := os.Lstat(listener.Addr().String()); err == nil {
			continue
		}
		next, err := listen()
		if err != nil {
			continue
		}
		if writeAddress(addresses, next.Addr().String()) != nil {
			closeSocket(next)
			continue
		}
		closeSocket(listener)
		listener = next
		accept(listener)
	}
}

// Close sends the replies that are due and lets every viewer go. Call it once
// the coordinator has exited.
func (s *Server) Close() {
	s.stop()
	s.serving.Wait()
}

func (s *Server) accept(ctx context.Context, listener net.Listener) {
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			s.serving.Go(func() { s.serve(ctx, conn) })
			continue
		}
		// The process may be out of file descriptors, and nothing announces when it has some again.
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	cancelClose := context.AfterFunc(ctx, func() { conn.Close() })
	defer cancelClose()
	var h hello
	if json.NewDecoder(conn).Decode(&h) != nil {
		return
	}
	if h.Command == nil {
		s.sendSizes(ctx, conn, h.Viewer)
	} else if cancelClose() {
		// A command may be what ends the run, and must still get its reply.
		_ = json.NewEncoder(conn).Encode(s.runCommand(context.WithoutCancel(ctx), h.Viewer, *h.Command))
	}
}

func (s *Server) runCommand(ctx context.Context, from Viewer, command control.Command) reply {
	if from.ReadOnly {
		return reply{Refusal: control.ErrReadOnly.Error()}
	}
	command.By = from.Name
	if err := s.coordinator.Send(ctx, command); err != nil {
		return reply{Refusal: err.Error(), Gone: errors.Is(err, control.ErrGone)}
	}
	return reply{}
}

// sendSizes tells a viewer the durable size until either side goes. A frozen
// viewer holds up this goroutine alone, and later hears just the latest size.
func (s *Server) sendSizes(ctx context.Context, conn net.Conn, viewer Viewer) {
	leave, err := s.coordinator.Join(viewer.Name, viewer.ReadOnly)
	if err != nil {
		return // with no reply, the viewer finds no coordinator
	}
	defer leave()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	s.serving.Go(func() {
		_, _ = io.Copy(io.Discard, conn)
		hangUp()
	})
	sizes := json.NewEncoder(conn)
	for size := int64(0); ; {
		if size, err = s.coordinator.Await(ctx, size); err != nil || sizes.Encode(reply{Size: size}) != nil {
			return
		}
	}
}
