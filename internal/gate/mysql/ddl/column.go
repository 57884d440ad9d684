package ddl

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/gate/model"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// addColumn makes one that is yet to be defined. It is zero if the name is taken.
func (s Server) addColumn(table *model.Thing, name string) model.ID {
	if old := s.Child(table, model.Column, name); old != nil {
		s.RefuseTaken(old)
		return 0
	}
	return s.Create(model.Thing{Kind: model.Column, Parent: table.ID, Name: name}).ID
}

// define says all about a column anew, but for its name and its keys.
func (s Server) define(table *model.Thing, id model.ID, d column) {
	var inputs []model.ID
	if !d.generated.At(0).Is("row") {
		inputs = s.NeedColumnsIn(table, d.generated)
	}
	inPrimary := slices.ContainsFunc(s.Constraints(table, object.PrimaryKey), func(key *model.Thing) bool { return slices.Contains(key.Fields, id) })
	s.setDefault(table, s.Update(id, func(t *model.Thing) {
		t.Type, t.NotNull, t.Identity, t.Comment = model.Type{Text: d.typ}, d.notNull || inPrimary, d.numbered, d.comment
		t.Virtual = d.generated != nil && !d.stored
		t.Invisible, t.LacksDefault = d.invisible, false
		t.Expression, t.Keys, t.Needs = s.Mask(d.generated), inputs, model.Needs(model.Blocks, inputs...)
	}), d.value)
}

func (s Server) setDefault(table, column *model.Thing, value lex.Tokens) {
	if len(value) == 1 && value[0].Is("null") && column.NotNull && !column.Identity {
		s.RefuseInvalid("1067", column, "%s is NOT NULL, and cannot have NULL as its default")
	}
	if column.Identity {
		value = nil
	}
	s.SetDefault(column, value, s.ColumnsIn(table, value)...)
}

// changeColumns drops, renames, adds, defines and moves them.
func (a *alteration) changeColumns() {
	dropped := a.findColumns()
	var olds []*model.Thing
	for _, change := range a.columns {
		if change.old != "" {
			olds = append(olds, a.Get(change.id))
		}
	}
	a.releaseReaders()
	for _, t := range dropped {
		a.dropColumn(t, model.IDs(dropped))
	}
	a.renameColumns()
	for i := range a.columns {
		switch change := &a.columns[i]; {
		case change.old == "" && change.id == 0:
			change.id = a.addColumn(a.table, change.name)
		case change.id == 0: // MariaDB lets a clause change what an earlier one adds.
			if t := a.Child(a.table, model.Column, change.old); t != nil && a.IsMariaDB() && !slices.Contains(a.table.Fields, t.ID) {
				change.id = a.Rename(t, change.name).ID
			} else {
				a.RefuseMissing(model.Column, a.PartName(a.table, model.Column, change.old))
			}
		}
	}
	for _, change := range a.columns {
		if change.id != 0 && change.typ != "" {
			a.define(a.table, change.id, change.column)
		}
	}
	a.moveColumns()
	for _, old := range olds {
		if old != nil {
			a.checkRedefined(old)
		}
	}
}

// findColumns settles what the old names mean, and returns the columns to drop. One that is dropped and
// added again keeps its indexes, as one does that is defined anew.
func (a *alteration) findColumns() (dropped []*model.Thing) {
	var used []model.ID
	for _, d := range a.droppedColumns {
		t := a.SeekChild(a.table, model.Column, d.name)
		if t == nil || slices.Contains(used, t.ID) {
			a.refuseAbsent(a.table, model.Column, d)
			continue
		}
		used = append(used, t.ID)
		again := slices.IndexFunc(a.columns, func(c columnChange) bool { return c.old == "" && sameName(c.name, d.name) })
		if again < 0 || len(a.keysOver(t)) > 0 {
			dropped = append(dropped, t)
			continue
		}
		a.columns[again].id = t.ID
		a.dropChecksOver(t)
		a.doubtIndexesOver(t, a.columns[again].typ)
	}
	for i, change := range a.columns {
		if change.old == "" {
			continue
		}
		if t := a.SeekChild(a.table, model.Column, change.old); t != nil && !slices.Contains(used, t.ID) {
			a.columns[i].id, used = t.ID, append(used, t.ID)
		}
	}
	return dropped
}

// dropChecksOver is for a column that is added again. A check of it alone goes with the old one.
func (a *alteration) dropChecksOver(column *model.Thing) {
	for _, t := range a.readers(a.table, column) {
		switch {
		case !t.Is(object.Check):
		case len(t.Fields) == 1:
			a.Forget(t)
		case a.IsMariaDB():
			a.RefuseInUse("", column, "dropped", t)
		}
	}
}

// doubtIndexesOver is for a column that is added again. The server gives its keys their old length in bytes,
// which it refuses for a type of another size, or makes a prefix of.
func (a *alteration) doubtIndexesOver(column *model.Thing, typ string) {
	if strings.TrimSuffix(column.Type.Text, " unsigned") == strings.TrimSuffix(typ, " unsigned") {
		return
	}
	for _, index := range a.Dependents(column) {
		if index.Kind == model.Index && slices.Contains(a.KeyColumns(index), column.ID) && !slices.Contains(otherMethods, index.Index.Method) {
			a.Refuse(model.Refusal{
				State: "1089", Subject: column.ID, Doubtful: true,
				Message: a.Describe(column) + " is added again with another type, and " + a.Describe(index) + " keeps its old length: use MODIFY",
			})
		}
	}
}

// releaseReaders takes away the expressions of the columns that are defined anew, so that they are in no one's way.
func (a *alteration) releaseReaders() {
	for _, change := range a.columns {
		t := a.Get(change.id)
		if t == nil || change.typ == "" {
			continue
		}
		a.SetDefault(t, nil)
		if t.Generated() {
			a.Update(t.ID, func(t *model.Thing) { t.Keys, t.Needs = nil, nil })
		}
		if own := a.ownCheck(t); own != nil {
			a.Forget(own)
		}
	}
}

// ownCheck is the one that MariaDB keeps with a column, under its name.
func (s Server) ownCheck(column *model.Thing) *model.Thing {
	if t := s.Child(s.Last(column.Parent), model.Constraint, column.Name); s.IsMariaDB() && t != nil && t.Is(object.Check) {
		return t
	}
	return nil
}

// keysOver lists the foreign keys that have a column at either end.
func (s Server) keysOver(column *model.Thing) []*model.Thing {
	return slices.DeleteFunc(s.Dependents(column), func(t *model.Thing) bool { return !t.Is(object.ForeignKey) })
}

// readers lists the expressions of its own table that name a column.
func (s Server) readers(table, column *model.Thing) (readers []*model.Thing) {
	for _, t := range s.Dependents(column) {
		if t.Generated() || t.Is(object.Check) || t.Kind == model.Default && t.Parent != column.ID || t.Kind == model.Index && !slices.Contains(s.KeyColumns(t), column.ID) {
			readers = append(readers, t)
		}
	}
	for _, other := range s.Columns(table) {
		// MySQL keeps no record of what a default reads, and lets none of it be renamed.
		value := s.Child(other, model.Default, "")
		if value != nil && value.Made.Line == 0 && !s.IsMariaDB() && strings.Contains(value.Expression.Text, "`"+column.Name+"`") {
			readers = append(readers, value)
		}
	}
	return readers
}

func (a *alteration) dropColumn(column *model.Thing, all []model.ID) {
	stays := func(id model.ID) bool { return !slices.Contains(all, id) }
	if slices.Contains(a.table.Keys, column.ID) {
		a.RefuseInvalid("3855", column, "%s cannot be dropped: its table is partitioned by it")
	}
	for _, t := range a.readers(a.table, column) {
		goesAlong := t.Is(object.Check) && (len(t.Fields) == 1 || t == a.ownCheck(column)) || !stays(t.ID) || !stays(t.Parent)
		if !goesAlong {
			a.RefuseInUse("", column, "dropped", t)
		}
	}
	for _, key := range a.keysOver(column) {
		a.RefuseInUse("1828", column, "dropped", key)
		a.Forget(key)
	}
	for _, index := range a.Dependents(column) {
		if index.Kind != model.Index || !slices.ContainsFunc(index.Fields, stays) {
			continue
		}
		if a.IsMariaDB() && index.Index.Unique {
			a.RefuseInUse(badKeyColumn, column, "dropped", index)
		}
		a.shrink(index, column.ID)
	}
	a.Discard(column)
}

// shrink takes a column out of an index that has others.
func (s Server) shrink(index *model.Thing, column model.ID) {
	columns := s.KeyColumns(index)
	release := func(t *model.Thing) {
		t.Fields = slices.DeleteFunc(t.Fields, func(id model.ID) bool { return id == column })
		t.Needs = slices.DeleteFunc(t.Needs, func(need model.Need) bool { return need.On == column })
	}
	s.Update(index.ID, func(t *model.Thing) {
		release(t)
		if i := slices.Index(columns, column); i >= 0 {
			t.Keys, t.Index.Keys = slices.Delete(t.Keys, i, i+1), slices.Delete(slices.Clone(t.Index.Keys), i, i+1)
		}
	})
	if s.Get(index.Target) != nil {
		s.Update(index.Target, release)
	}
}

// renameColumns renames all at once, so that two can swap.
func (a *alteration) renameColumns() {
	var renamed []*model.Thing
	prefixed := map[model.ID][]model.ID{}
	for _, index := range a.Children(a.table, model.Index) {
		prefixed[index.ID] = a.KeyColumns(index)
	}
	for _, change := range a.columns {
		if t := a.Get(change.id); t != nil && t.Name != change.name {
			a.checkRename(t, change.name)
		}
	}
	for _, change := range a.columns {
		if t := a.Get(change.id); t != nil && t.Name != change.name {
			if own := a.ownCheck(t); own != nil {
				a.Rename(own, change.name)
			}
			renamed = append(renamed, a.Rename(t, change.name))
		}
	}
	for _, t := range renamed {
		for _, other := range a.Columns(a.table) {
			if other.ID != t.ID && sameName(other.Name, t.Name) {
				a.RefuseTaken(other)
			}
		}
		for _, index := range a.Dependents(t) {
			if i := slices.Index(prefixed[index.ID], t.ID); i >= 0 && index.Keys[i] == 0 {
				a.Update(index.ID, func(x *model.Thing) {
					x.Index.Keys = slices.Clone(x.Index.Keys)
					text := x.Index.Keys[i].Text
					x.Index.Keys[i].Text = t.Name + text[strings.LastIndexByte(text, '('):]
				})
			}
		}
	}
}

// checkRename refuses where MySQL would have to rewrite an expression. MariaDB does that.
func (a *alteration) checkRename(column *model.Thing, name string) {
	if a.IsMariaDB() || sameName(column.Name, name) {
		return
	}
	if slices.Contains(a.table.Keys, column.ID) {
		a.RefuseInvalid("3855", column, "%s cannot be renamed: its table is partitioned by it")
	}
	for _, t := range a.readers(a.table, column) {
		a.RefuseInUse("", column, "renamed", t)
	}
}

func (a *alteration) moveColumns() {
	moves := func(c columnChange) bool { return c.id != 0 && (c.old == "" || c.first || c.after != "") }
	order := slices.DeleteFunc(slices.Clone(a.Get(a.table.ID).Fields), func(id model.ID) bool {
		return slices.ContainsFunc(a.columns, func(c columnChange) bool { return c.id == id && moves(c) })
	})
	for _, change := range a.columns {
		if !moves(change) {
			continue
		}
		order = slices.DeleteFunc(order, func(id model.ID) bool { return id == change.id })
		at := len(order)
		if change.first {
			at = 0
		} else if i := slices.IndexFunc(order, func(id model.ID) bool { return sameName(a.Last(id).Name, change.after) }); i >= 0 {
			at = i + 1
		} else if change.after != "" && !a.table.Opaque {
			a.RefuseMissing(model.Column, a.PartName(a.table, model.Column, change.after))
		}
		order = slices.Insert(order, at, change.id)
	}
	if !slices.Equal(order, a.Get(a.table.ID).Fields) {
		a.Update(a.table.ID, func(t *model.Thing) { t.Fields = order })
	}
}

// checkRedefined takes a column as it was before.
func (s Server) checkRedefined(was *model.Thing) {
	now := s.Get(was.ID)
	if now.Virtual != was.Virtual && !was.Assumed {
		s.RefuseInvalid("3106", now, "%s cannot change between virtual and stored: drop it, and add it again")
	}
	for _, key := range s.keysOver(now) {
		if now.Type != was.Type && !s.joins(key) && (s.checksKeys() || !s.IsMariaDB()) {
			s.RefuseInUse(incompatibleFK, now, "given that type", key)
		}
		if now.NotNull && !was.NotNull && slices.Contains(key.Fields, now.ID) && setsNull(key) {
			s.RefuseInUse("1830", now, "made NOT NULL", key)
		}
	}
}
