package flow

import (
	"cmp"
	"context"

	"flowgate/flow/control"
)

// OneCommand is the mode of a coordinator that starts no work by itself. See RunCommand.
func OneCommand() Mode { return Mode{oneCommand: true} }

// RunCommand is Run for a coordinator that was opened to carry out one command.
func (c *Coordinator) RunCommand(ctx context.Context, command control.Command) error {
	reply := make(chan error, 1)
	c.handle(ctx, request{command, reply})
	_, err := c.Run(ctx)
	return cmp.Or(<-reply, err)
}
