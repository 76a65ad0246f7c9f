package flow

import (
	"context"
	"errors"
	"time"
)

// ErrMoved ends a coordinator whose checkout was renamed or moved, since every path that it holds is then wrong.
var ErrMoved = errors.New("the repository was moved; nothing is lost: go to its new place, then `flowgate run`")

const lookForMoveEvery = time.Second

// Reopen opens the project again after ErrMoved. A process's working folder moves
// with a rename, so it leads to the new place, if the spec's journal is there.
func Reopen(ctx context.Context, name string) (*Project, error) {
	p, err := Open(ctx, ".")
	if err != nil || !p.Journal(name).Exists() {
		return nil, ErrMoved
	}
	return p, nil
}
