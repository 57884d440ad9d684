package ddl

import (
	"slices"

	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/internal/gate/plain"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// alteration is an ALTER TABLE. The server does not take its clauses in turn: what is dropped, changed
// or renamed goes by the old names, and what is added by the new.
type alteration struct {
	Server
	table *model.Thing

	droppedKeys, droppedColumns []dropping
	renamedIndexes              [][2]string
	renamedIfThere              []string
	columns                     []columnChange
	keys                        []key
	// later runs once columns and keys are in place.
	later []func()
	to    *plain.Name
}

type dropping struct {
	// kind is empty for a column, and for DROP CONSTRAINT.
	kind    keyKind
	name    string
	excused bool
}

// columnChange has no old name where it adds a column, and no type where it only renames one.
type columnChange struct {
	column
	old     string
	excused bool
	id      model.ID
}

func (s Server) alterTable(c *plain.Cursor) {
	excused, name := s.extra(c, "if", "exists"), c.Name()
	skipWait(c)
	a := &alteration{Server: s}
	for !c.Done() {
		a.readClause(c)
		c.Take(",")
	}
	if s.Known(model.Sequence, name) == nil {
		a.apply(s.NeedTable(name, excused))
	}
}

// clause cuts the tokens of one from the rest.
func clause(c *plain.Cursor) *plain.Cursor {
	end := c.Rest.Find(",", "partition")
	if c.Rest[:end].At(end-2).Is("remove") && c.Rest.At(end-1).Is("partitioning") {
		end -= 2
	}
	return c.Over(c.First(end))
}

func (a *alteration) readClause(c *plain.Cursor) {
	switch {
	case a.readPartitionClause(c):
	case c.Take("add"):
		a.readAdd(clause(c))
	case c.Take("drop"):
		a.readDrop(clause(c))
	case c.Is("change", "modify"):
		a.readChange(clause(c))
	case c.Take("rename"):
		a.readRename(clause(c))
	case c.Take("alter"):
		a.readAlter(clause(c))
	case c.Take("convert", "to"):
		if rest := clause(c).All(); rest.Find("binary") < len(rest) {
			a.later = append(a.later, a.convertToBinary)
		}
	case c.Take("order", "by"):
		c.All()
	case c.TakeAny("enable", "disable", "discard", "import", "with", "without") != "":
		if c.TakeAny("keys", "tablespace", "validation") == "" {
			c.Need("system", "versioning")
		}
	case c.TakeAny("force", "secondary_load", "secondary_unload") == "":
		left := len(c.Rest)
		if comment := readOptions(c); comment != nil {
			a.later = append(a.later, func() { a.Update(a.table.ID, func(t *model.Thing) { t.Comment = *comment }) })
		}
		if len(c.Rest) == left {
			plain.Fail()
		}
	}
}

// readPartitionClause knows that such a clause comes last. The names of partitions are not followed.
func (a *alteration) readPartitionClause(c *plain.Cursor) bool {
	switch {
	case c.Rest.Match(0, "partition", "by"):
		partitioning := readPartitioning(c)
		a.later = append(a.later, func() { a.partition(a.table, partitioning) })
	case c.Take("remove", "partitioning"):
		a.later = append(a.later, func() {
			a.Update(a.table.ID, func(t *model.Thing) { t.Keys, t.Storage.PartitionKey = nil, object.Expression{} })
		})
	case c.Take("convert", "table"):
		if t := a.NeedTable(c.Name(), false); t != nil {
			a.removeTables(t)
		}
		c.All()
	case c.Rest.At(1).Is("partition"):
		converts := c.Is("convert")
		c.Until("table")
		if !c.Take("table") {
			break
		}
		name := c.Name()
		c.All()
		if !converts {
			a.NeedTable(name, false)
		} else if home := a.NeedHome(name); a.Free(home, name.Name, false, model.Table) {
			a.later = append(a.later, func() { a.copyTable(a.NewTable(home, name.Name, sources.KindTable), a.table) })
		}
	default:
		return false
	}
	return true
}

func (a *alteration) readAdd(c *plain.Cursor) {
	switch {
	case startsKey(c):
		a.keys = append(a.keys, a.readKey(c))
		return
	case isPeriod(c), a.extra(c, "system", "versioning"):
		return
	}
	c.Take("column")
	excused := a.extra(c, "if", "not", "exists")
	var columns []column
	if c.Is("(") {
		var keys []key
		columns, keys = a.readElements(c)
		a.keys = append(a.keys, keys...)
		c.End()
		for i := range columns {
			columns[i].keys = nil
		}
	} else {
		columns = []column{a.readColumn(c)}
	}
	for _, d := range columns {
		a.columns = append(a.columns, columnChange{column: d, excused: excused})
	}
}

func (a *alteration) readDrop(c *plain.Cursor) {
	var d dropping
	list := &a.droppedKeys
	switch {
	case isPeriod(c), a.extra(c, "system", "versioning"):
		return
	case c.Take("primary", "key"):
		c.End()
		*list = append(*list, dropping{kind: plainKey, name: primaryName})
		return
	case c.Take("foreign", "key"):
		d.kind = foreignKey
	case c.TakeAny("index", "key") != "":
		d.kind = plainKey
	case c.Take("check"):
		d.kind = checkKey
	case !c.Take("constraint"):
		c.Take("column")
		list = &a.droppedColumns
	}
	d.excused, d.name = a.extra(c, "if", "exists"), c.Word()
	c.TakeAny("restrict", "cascade")
	c.End()
	*list = append(*list, d)
}

func (a *alteration) readChange(c *plain.Cursor) {
	renames := c.Next().Is("change")
	c.Take("column")
	change := columnChange{excused: a.extra(c, "if", "exists")}
	if renames {
		change.old = c.Word()
	}
	change.column = a.readColumn(c)
	if !renames {
		change.old = change.name
	}
	a.columns = append(a.columns, change)
}

func (a *alteration) readRename(c *plain.Cursor) {
	defer c.End()
	part := c.TakeAny("column", "index", "key")
	if part == "" {
		c.TakeAny("to", "as", "=")
		a.to = new(c.Name())
		return
	}
	excused, old := a.extra(c, "if", "exists"), c.Word()
	c.Need("to")
	name := c.Word()
	switch {
	case part == "column":
		a.columns = append(a.columns, columnChange{column: column{name: name}, old: old, excused: excused})
	case excused:
		a.renamedIfThere = append(a.renamedIfThere, old)
		fallthrough
	default:
		a.renamedIndexes = append(a.renamedIndexes, [2]string{old, name})
	}
}

func (a *alteration) readAlter(c *plain.Cursor) {
	part := c.TakeAny("column", "index", "key", "check", "constraint")
	excused, name := a.extra(c, "if", "exists"), c.Word()
	var value lex.Tokens
	setsDefault := c.Take("drop", "default")
	if c.Take("set", "default") {
		setsDefault, value = true, readExpression(c)
	}
	c.Take("set")
	disabled := c.Take("not")
	state := c.TakeAny("visible", "invisible", "ignored", "enforced")
	c.End()
	a.later = append(a.later, func() {
		switch part {
		case "index", "key":
			if t := a.NeedPart(a.table, model.Index, name, excused); t != nil {
				a.Update(t.ID, func(t *model.Thing) { t.Index.Invalid = state == "invisible" || state == "ignored" && !disabled })
			}
		case "check", "constraint":
			if t := a.NeedPart(a.table, model.Constraint, name, excused); t != nil {
				a.Update(t.ID, func(t *model.Thing) { t.Constraint.Disabled = disabled })
			}
		default:
			if t := a.NeedPart(a.table, model.Column, name, excused); t != nil && setsDefault {
				a.setDefault(a.table, a.Update(t.ID, func(t *model.Thing) { t.LacksDefault = value == nil && !a.IsMariaDB() }), value)
			} else if t != nil {
				a.Update(t.ID, func(t *model.Thing) { t.Invisible = state == "invisible" })
			}
		}
	})
}

func (a *alteration) convertToBinary() {
	for _, t := range a.Columns(a.table) {
		if binary := binaryOf(t.Type.Text); binary != t.Type.Text {
			a.Update(t.ID, func(t *model.Thing) { t.Type.Text = binary })
		}
	}
}

// apply takes nil for a table that is missing.
func (a *alteration) apply(table *model.Thing) {
	if table == nil {
		return
	}
	if table.IsView() {
		a.RefuseInvalid(wrongKind, table, "%s is no table")
		return
	}
	a.table = table
	a.leaveOutExcused()
	var indexes []*model.Thing
	for _, d := range a.droppedKeys {
		if t := a.dropKey(table, d); t != nil && t.Kind == model.Index {
			indexes = append(indexes, t)
		}
	}
	a.renameIndexes()
	a.changeColumns()
	if a.to != nil && a.Known(model.Table, *a.to) != a.Get(table.ID) {
		a.renameTable(a.Get(table.ID), *a.to)
	}
	a.table = a.Get(table.ID)
	a.addKeys(a.table, a.keys)
	for _, do := range a.later {
		do()
	}
	for _, index := range indexes {
		a.refuseIfNeeded(a.table, index)
	}
	a.validate(a.table)
}

// leaveOutExcused settles each IF EXISTS and IF NOT EXISTS of a column by the table as it was.
func (a *alteration) leaveOutExcused() {
	var added []string
	a.columns = slices.DeleteFunc(a.columns, func(change columnChange) bool {
		if change.old != "" {
			return change.excused && a.SeekChild(a.table, model.Column, change.old) == nil
		}
		taken := a.Child(a.table, model.Column, change.name) != nil || slices.ContainsFunc(added, func(name string) bool { return sameName(name, change.name) })
		added = append(added, change.name)
		return change.excused && taken
	})
	var own []key
	for _, change := range a.columns {
		own = append(own, change.keys...)
	}
	a.keys = append(own, a.keys...)
}

func (a *alteration) renameIndexes() {
	var renamed []*model.Thing
	for _, names := range a.renamedIndexes {
		renamed = append(renamed, a.NeedPart(a.table, model.Index, names[0], slices.Contains(a.renamedIfThere, names[0])))
	}
	for i, index := range renamed {
		if index == nil {
			continue
		}
		name := a.renamedIndexes[i][1]
		if other := a.Child(a.table, model.Index, name); other != nil && !slices.ContainsFunc(renamed, func(t *model.Thing) bool { return t != nil && t.ID == other.ID }) {
			a.RefuseTaken(other)
		}
		a.Update(index.ID, func(t *model.Thing) { t.Name, t.Implicit = name, false })
		if constraint := a.Get(index.Target); constraint != nil {
			a.Rename(constraint, name)
		}
	}
}
