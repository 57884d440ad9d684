package project

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/sqlflow"
)

// parsedAtOnce is how many nodes' scripts are in memory. One takes ten times the room of its stored form.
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

// InHalves does work for each item, on two cores. More would take those of a gateway's other callers.
func InHalves[T any](items []T, work func(T) error) error {
	var halves errgroup.Group
	for half := range slices.Chunk(items, len(items)/2+1) {
		halves.Go(func() error {
			for _, item := range half {
				if err := work(item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return halves.Wait()
}
