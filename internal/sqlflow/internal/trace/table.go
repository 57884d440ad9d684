package trace

import (
	"slices"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/finding"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/lookup"
	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

// Table is a table that the script names.
type Table struct {
	Ref *finding.TableRef
	// Contents is built on first use. A temporary table's holds the origins of what was put in it.
	Contents *Relation
	// mentions are the fields named by the statements that filled a temporary table.
	mentions []Origin
	fields   []string
	// commands are those that write it, and OtherCommands is set where there may be more.
	commands      []string
	OtherCommands bool

	Read, Written, Uncertain bool
	Created, Temporary       bool
	// Imaginary is set for DUAL, and for a name that a template computes.
	Imaginary bool
}

func (t *Table) knownCommands() []string {
	if t.OtherCommands {
		return nil
	}
	return t.commands
}

// TableAt is the same for all the names of one table.
func (l *Ledger) TableAt(ref *finding.TableRef) *Table {
	var identity any = ref.Table
	if ref.Table == nil {
		identity = l.Key(model.Map(ref.Name, func(part sources.Identifier) string { return part.Text }))
	}
	t := l.identities[identity]
	if t == nil {
		t = &Table{Ref: ref}
		l.identities[identity], l.tables = t, append(l.tables, t)
	}
	return t
}

// RefTo names a known table.
func (l *Ledger) RefTo(known *sources.Table) *finding.TableRef {
	return &finding.TableRef{Name: lookup.Identifiers(l.Dialect, model.NewName(known.Namespace, known.Name)), Table: known}
}

// Contents is a table as a query's source.
func (l *Ledger) Contents(t *Table, read bool) *Relation {
	t.Read = t.Read || read
	l.Mention(t.mentions)
	return l.ColumnsOf(t)
}

// ColumnsOf is what a table holds now.
func (l *Ledger) ColumnsOf(t *Table) *Relation {
	if t.Contents != nil {
		return t.Contents
	}
	var columns []Column
	known := t.Ref.Table
	if known != nil && l.Dialect.Family == syntax.Standard {
		columns = l.nest(known.Fields, 0)
	} else if known != nil {
		columns = model.Map(known.Fields, func(f sources.Field) Column { return Column{Name: f.Name} })
	}
	if known != nil && l.Wanted {
		l.describe(t, columns)
	}
	if known == nil || !known.Complete() {
		columns = append(columns, Column{Open: true})
	}
	l.Define(t, columns)
	return t.Contents
}

// Define makes a real table the origin of its own columns.
func (l *Ledger) Define(t *Table, columns []Column) {
	t.Contents = &Relation{Columns: columns, Whole: []*Table{t}}
	origins := make([]Origin, len(columns))
	for i := range columns {
		origins[i] = l.OriginOf(t, columns[i].Name) | Starred
		columns[i] = l.rootedIn(columns[i], origins[i:i+1:i+1])
	}
}

// describe tells a known table's columns which fields they are.
func (l *Ledger) describe(t *Table, columns []Column) {
	known := t.Ref.Table
	natures, invisible := make([]Nature, len(columns)), l.Invisible(known)
	fields := known.Fields
	if len(fields) > len(columns) {
		fields = slices.DeleteFunc(slices.Clone(fields), func(f sources.Field) bool { return len(f.Path) > 1 })
	}
	for i, field := range fields {
		natures[i] = Nature{Ref: sources.Ref{Table: known.TableID, Field: field.Name}, Table: known, TypeName: field.Type, invisible: slices.Contains(invisible, field.Name)}
		columns[i].Nature, columns[i].Unnamed = &natures[i], true
	}
	l.Spend(2 * lookup.ColumnWork * len(natures))
}

// Store records a write: as flows, or in a temporary table for whatever reads it later.
func (l *Ledger) Store(target *Table, columns []Column, shape []Origin) {
	l.Target = target
	if !target.Temporary {
		target.Written = true
		l.Emit(target, columns, shape)
		return
	}
	held := l.ColumnsOf(target)
	if !l.Spend((lookup.ColumnWork + len(columns)) * (1 + len(held.Columns))) {
		return
	}
	updated := &Relation{Columns: slices.Clone(held.Columns), Shape: l.Union(held.Shape, shape), Whole: held.Whole}
	for _, c := range columns {
		if i := slices.IndexFunc(updated.Columns, func(old Column) bool { return old.Open == c.Open && l.Same(old.Name, c.Name) }); i >= 0 {
			updated.Columns[i].Origins, updated.Columns[i].Members = l.Union(updated.Columns[i].Origins, c.Origins), nil
		} else {
			updated.Columns = append(updated.Columns, c)
		}
	}
	target.Contents = updated
}

// FieldName spells a written column as its table does.
func (l *Ledger) FieldName(target *Table, columns []Column, name string) string {
	if !l.Spend(len(columns)) {
		return name
	}
	if i := slices.IndexFunc(columns, func(c Column) bool { return l.Same(c.Name, name) }); i >= 0 {
		return columns[i].Name
	}
	if !target.Temporary && !target.Created && !slices.ContainsFunc(columns, IsOpen) {
		l.Problem(target.Ref.String() + " has no column " + name)
	}
	return name
}

// PlaceAround fits too few values to a table, whose identity or generated columns take none and are
// not marked in a snapshot.
func (l *Ledger) PlaceAround(columns []Column, rows *Relation) *Relation {
	placed, skipped := &Relation{Columns: slices.Clone(columns), Shape: rows.Shape}, len(columns)-len(rows.Columns)
	for i := range placed.Columns {
		placed.Columns[i].Origins = l.Flagged(l.AllOrigins(rows.Columns[max(0, i-skipped):min(i+1, len(rows.Columns))]), Guessed, 0)
	}
	return placed
}

// PlaceByName leaves out the rows' columns that the target is known to lack.
func (l *Ledger) PlaceByName(columns []Column, rows *Relation) *Relation {
	placed, anyName := &Relation{Shape: rows.Shape}, slices.ContainsFunc(columns, IsOpen)
	for _, c := range rows.Columns {
		if i := l.IndexOf(columns, c.Name); i >= 0 && !c.Open {
			c.Name = columns[i].Name
		} else if !anyName && !c.Open {
			continue
		}
		placed.Columns = append(placed.Columns, Column{Name: c.Name, Open: c.Open, Origins: l.Flagged(c.Origins, 0, Starred)})
	}
	return placed
}

// Fillable is the columns that an INSERT without a list fills: all, unless the engine skips those that it computes.
func (l *Ledger) Fillable(target *Table, columns []Column, values int) []Column {
	known := target.Ref.Table
	if !l.Wanted || known == nil || l.Dialect.FillsFirstColumns || values >= len(columns) {
		return columns
	}
	plain := slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
		extra := l.Extra(known, c.Name)
		return extra != nil && (extra.Identity || extra.Generated.Text != "")
	})
	if len(plain) == values {
		return plain
	}
	return columns
}

// WithDefaults is the row that an insert proposes: its values, and the default of each column that it leaves out.
func (l *Ledger) WithDefaults(proposed *Relation, target *Table) *Relation {
	if !l.Wanted || !l.Spend(len(proposed.Columns)*len(l.ColumnsOf(target).Columns)) {
		return &Relation{Columns: append(slices.Clip(proposed.Columns), Column{Open: true})}
	}
	row := &Relation{Columns: WithoutOrigins(l.ColumnsOf(target).Columns), Whole: []*Table{target}}
	for _, c := range proposed.Columns {
		if i := slices.IndexFunc(row.Columns, func(own Column) bool { return l.Same(own.Name, c.Name) }); i >= 0 {
			row.Columns[i].Origins = c.Origins
		} else {
			row.Columns = append(row.Columns, c)
		}
	}
	return row
}

var commands = map[model.Action]string{model.Insert: "INSERT", model.Update: "UPDATE", model.Delete: "DELETE"}

// Command notes a write to a table.
func (l *Ledger) Command(t *Table, write model.Write) {
	command := commands[write.Action]
	if write.Truncates {
		command = "TRUNCATE"
	}
	if !slices.Contains(t.commands, command) {
		t.commands = append(slices.Clip(t.commands), command)
	}
	if known := t.Ref.Table; known != nil && !t.Created {
		l.Use(use.Use{Ref: sources.Ref{Table: known.TableID}, Reason: use.Writes, Certain: true, AnyField: !known.Complete(), Commands: t.knownCommands()})
		l.Commanded(known, write)
		if write.Concurrent {
			l.Refreshed(known)
		}
	}
}

// MayUse notes a table that a scan has found in SQL which was not read.
func (l *Ledger) MayUse(t *Table, reason use.Reason) {
	if known := t.Ref.Table; known != nil {
		l.Use(use.Use{Ref: sources.Ref{Table: known.TableID}, Reason: reason, AnyField: true})
	}
}

// hold notes the fields whose values go into a variable.
func (l *Ledger) HoldFields(columns ...Column) {
	if !l.Active() {
		return
	}
	for _, c := range columns {
		for _, o := range c.Origins {
			if f := l.FieldOf(o); !o.Has(Indirect) && f.Table.Ref.Table != nil {
				l.Hold(sources.Ref{Table: f.Table.Ref.Table.TableID, Field: f.Name})
			}
		}
	}
}

// PassFields notes the fields whose values go to a function or an operator.
func (l *Ledger) PassFields(c Column) {
	for _, o := range c.Origins {
		if f := l.FieldOf(o); !o.Has(Indirect) && f.Table.Ref.Table != nil {
			l.Pass(sources.Ref{Table: f.Table.Ref.Table.TableID, Field: f.Name})
		}
	}
}
