package lane

import "context"

// With lends use a lane in the state t, with no set-up.
func (p *Pool) With(ctx context.Context, t Tree, use func(Lane) error) error {
	l, err := p.Take(ctx)
	if err != nil {
		return err
	}
	defer p.Put(l)
	if err := l.Reset(ctx, t); err != nil {
		return err
	}
	return use(l)
}
