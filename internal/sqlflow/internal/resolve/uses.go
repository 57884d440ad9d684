package resolve

import (
	"cmp"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
)

func (r *resolver) sourceTable(source *model.Source) *table {
	if source.Target {
		return r.named(source.Table, "") // Its command notes the use.
	}
	return r.named(source.Table, use.Reads)
}

// named is table, for a name that the code needs.
func (r *resolver) named(name model.Name, reason use.Reason) *table {
	t := r.table(name)
	if !r.Active() || t.Temporary || t.Imaginary || t.Created || r.isTransition(name) {
		return t
	}
	known := t.Ref.Table
	if r.onCallersPath(name) {
		r.OnAnotherPath(name[0], known, cmp.Or(reason, use.Writes))
	}
	if known == nil {
		r.noTable(name, t)
		return t
	}
	r.Found(use.MissingTable, name)
	if reason != "" {
		r.Use(use.Use{Ref: sources.Ref{Table: known.TableID}, Reason: reason, Certain: true, AnyField: !known.Complete()})
	}
	return t
}

// relationNamed notes a sequence or a table that is named as a value.
func (r *resolver) relationNamed(name model.Name) {
	if !r.Active() {
		return
	}
	for _, namespace := range r.NamespacesOf(name) {
		if sequence := r.DB.Sequence(namespace, name.Last()); sequence != nil {
			r.Found(use.MissingTable, name)
			r.UseSequence(sequence)
			return
		}
	}
	if ref := r.lookUp(name); ref.Table != nil {
		r.named(name, use.Refers)
	} else { // It may be an index.
		r.Absent(name, use.Fault{Kind: use.MissingTable, Message: "there is no table or sequence " + name.String()})
	}
}
