package host

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"sync/atomic"

	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/state"
	"flowgate/state/journal"
)

// Client is a viewer's control.Run.
type Client struct {
	dir    journal.Dir
	viewer Viewer
	feed   *ledger.Feed
	conn   net.Conn // nil in a replay

	size  atomic.Int64
	grown chan struct{} // holds at most one signal that size has changed; closed after the last
}

// Attach joins the spec's coordinator as a viewer, or returns ErrNotRunning.
func Attach(ctx context.Context, dir journal.Dir, viewer Viewer) (*Client, error) {
	conn, sizes, first, err := handshake(ctx, dir, hello{Viewer: viewer})
	if errors.Is(err, control.ErrGone) {
		return nil, ErrNotRunning
	} else if err != nil {
		return nil, err
	}
	c, err := follow(dir, viewer)
	if err != nil {
		conn.Close()
		return nil, err
	}
	c.conn = conn
	c.size.Store(first.Size)
	go c.listen(sizes)
	return c, nil
}

// Replay views a spec that has no coordinator: its events, and then control.ErrGone.
func Replay(dir journal.Dir, viewer Viewer) (*Client, error) {
	c, err := follow(dir, viewer)
	if err == nil {
		c.end()
	}
	return c, err
}

func follow(dir journal.Dir, viewer Viewer) (*Client, error) {
	c := &Client{dir: dir, viewer: viewer, grown: make(chan struct{}, 1)}
	var err error
	c.feed, err = ledger.Follow(dir, c.await)
	return c, err
}

func (c *Client) listen(sizes *json.Decoder) {
	defer c.end()
	for latest := (reply{}); sizes.Decode(&latest) == nil; {
		c.size.Store(latest.Size)
		select {
		case c.grown <- struct{}{}:
		default:
		}
	}
}

// end reads all that the coordinator wrote: if it was killed, the next one
// continues from there, announced or not.
func (c *Client) end() {
	if file, err := os.Stat(c.dir.Path()); err == nil {
		c.size.Store(file.Size())
	}
	close(c.grown)
}

func (c *Client) await(ctx context.Context, size int64) (int64, error) {
	for open := true; ; {
		if durable := c.size.Load(); durable > size {
			return durable, nil
		}
		if !open {
			return size, control.ErrGone
		}
		select {
		case _, open = <-c.grown:
		case <-ctx.Done():
			return size, ctx.Err()
		}
	}
}

// Since waits for events after seq. One goroutine at a time may call it.
func (c *Client) Since(ctx context.Context, seq int) ([]state.Event, error) {
	return c.feed.Since(ctx, seq)
}

// Send sends a command in the viewer's name.
func (c *Client) Send(ctx context.Context, command control.Command) error {
	err := Send(ctx, c.dir, c.viewer, command)
	if errors.Is(err, ErrNotRunning) {
		return control.ErrGone
	}
	return err
}

// Close detaches. The run continues.
func (c *Client) Close() error {
	if c.conn != nil {
		c.conn.Close()
	}
	return c.feed.Close()
}

// Send gives the spec's coordinator one command, without joining its viewers.
// ErrNotRunning means that the command was not taken. After control.ErrGone
// only the journal can tell.
func Send(ctx context.Context, dir journal.Dir, from Viewer, command control.Command) error {
	conn, _, answer, err := handshake(ctx, dir, hello{from, &command})
	if err != nil {
		return err
	}
	conn.Close()
	switch {
	case answer.Gone:
		return ErrNotRunning
	case answer.Refusal != "":
		return errors.New(answer.Refusal)
	}
	return nil
}

// handshake sends a hello and waits for the first reply.
func handshake(ctx context.Context, dir journal.Dir, h hello) (net.Conn, *json.Decoder, reply, error) {
	var first reply
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, nil, first, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	replies := json.NewDecoder(conn)
	if json.NewEncoder(conn).Encode(h) != nil || replies.Decode(&first) != nil {
		conn.Close()
		if ctx.Err() != nil {
			return nil, nil, first, ctx.Err()
		}
		return nil, nil, first, control.ErrGone
	}
	return conn, replies, first, nil
}

// Serving reports whether a coordinator serves the spec, or is just about to.
// The spec's lock doesn't tell: a command holds that too, for a moment.
func Serving(ctx context.Context, dir journal.Dir) bool {
	conn, err := dial(ctx, dir)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
