package project

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/sqlflow"
)

// parsedAtOnce is how many nodes' scripts are read ahead of those in use. One takes ten times the room of its stored form.
const parsedAtOnce = 128

// parse gives a node its script, if it has SQL or a stored one, at the expense of the context's account.
func (p *Project) parse(ctx context.Context, n *Resolved) (err error) {
	account, size := budget.Of(ctx), min(len(n.SQL), sqlflow.MaxSize)
	if err := cmp.Or(ctx.Err(), account.Work(), account.Hold(size*sqlflow.BytesPerText)); err != nil {
		return err
	}
	defer account.Release(size * sqlflow.BytesPerText)
	switch {
	case n.SQL != "":
		n.parsed = sqlflow.Parse(p.Dialect, n.SQL)
		n.Script, err = n.parsed.MarshalJSON()
	case n.Script != nil:
		n.parsed = &sqlflow.Script{}
		err = n.parsed.UnmarshalJSON(n.Script)
	}
	return cmp.Or(err, account.Hold(n.parsedBytes()+len(n.Script)))
}

func (n *Resolved) parsedBytes() int { return 10 * len(n.Script) }

// Begin starts work on each item, on a second core. The caller's own joins in when it calls finish, which it must.
// More cores would take those of a gateway's other callers.
func Begin[T any](items []T, work func(T) error) (finish func() error) {
	var taken atomic.Int64
	take := func() error {
		for i := taken.Add(1); i <= int64(len(items)); i = taken.Add(1) {
			if err := work(items[i-1]); err != nil {
				taken.Store(int64(len(items)))
				return err
			}
		}
		return nil
	}
	var other errgroup.Group
	other.Go(take)
	return func() error { return cmp.Or(take(), other.Wait()) }
}
