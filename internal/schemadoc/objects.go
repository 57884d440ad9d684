package schemadoc

import (
	"cmp"
	"strings"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/object"
)

// entry is an object as every format shows it. It has masked text alone: no digest, and no estimate.
type entry struct {
	Kind       string `json:"kind"`
	Name       string `json:"name,omitempty"`
	Partition  string `json:"partition,omitempty"`
	Definition string `json:"definition"`
	Comment    string `json:"comment,omitempty"`
}

func columnOf(table *sources.Table, field string) *object.Column {
	return cmp.Or(object.Columns.Find(rootOf(table).Objects, "", field), &object.Column{})
}

// filling says where a field's value comes from when none is given.
func filling(table *sources.Table, field string) string {
	column := columnOf(table, field)
	return joined(" ", when(column.Identity, "identity"), labelled("default", column.Default.Text), labelled("generated as", column.Generated.Text))
}

// objectsOf lists a table's objects, and for a partition those that hold for it.
func (d *Document) objectsOf(table *sources.Table) (entries []entry) {
	objects := rootOf(table).Objects
	add := func(kind string, own object.Own, parts ...string) {
		if onPartition := own.Partition.Name != ""; !onPartition || table.Parent() == nil || own.Partition == table.TableID {
			entries = append(entries, entry{Kind: kind, Name: own.Name, Partition: when(onPartition, d.label(own.Partition)), Definition: joined(" ", parts...)})
		}
	}
	storage := object.StorageOf(objects, sources.TableID{})
	if storage.PartitionKey.Text != "" {
		add("partition key", object.Own{}, storage.PartitionKey.Text)
	}
	for _, parent := range storage.Inherits {
		add("inherits", object.Own{}, d.label(parent))
	}
	constrained := map[object.Own]bool{}
	for _, c := range object.Constraints.Among(objects) {
		constrained[c.Own] = c.Kind == object.PrimaryKey || c.Kind == object.Unique
		if strings.HasPrefix(c.Name, strings.ReplaceAll(string(c.Kind), "_", " ")+" (") {
			c.Name = "" // One that has no name is called by what it says.
		}
		add("constraint", c.Own, words(string(c.Kind)), cmp.Or(c.Expression.Text, enclosed(c.Fields)),
			when(c.Kind == object.ForeignKey, joined(" ", "→", d.label(c.Target), enclosed(c.TargetFields))),
			action("on delete", c.OnDelete), action("on update", c.OnUpdate), c.Options, when(c.Disabled, "disabled"))
	}
	for _, x := range object.Indexes.Among(objects) {
		if constrained[object.Own{Name: x.Constraint, Partition: x.Partition}] && !x.Invalid {
			continue // Its constraint says it all.
		}
		add("index", x.Own, when(x.Unique, "unique"), when(!strings.EqualFold(x.Method, "btree"), strings.ToLower(x.Method)), enclosed(x.KeyTexts()),
			x.Options, labelled("where", x.Predicate.Text), when(x.Invalid, "invalid"))
	}
	for _, t := range object.Triggers.Among(objects) {
		add("trigger", t.Own, words(t.Timing), words(strings.Join(t.Events, " or ")), labelled("of", enclosed(t.Fields)), when(t.ForEachRow, "for each row"),
			labelled("when", t.When.Text), when(t.Routine.Name != "", "runs "+d.objectLabel(t.Routine)), when(t.Disabled, "disabled"))
	}
	if storage.RowSecurity {
		add("row security", object.Own{}, "on", when(storage.ForcedRowSecurity, "and forced"))
	}
	for _, p := range object.Policies.Among(objects) {
		add("policy", p.Own, when(p.Restrictive, "restrictive"), labelled("for", words(p.Command)), labelled("to", strings.Join(p.Roles, ", ")),
			labelled("using", p.Using.Text), labelled("with check", p.Check.Text), when(p.Disabled, "disabled"))
	}
	return entries
}

func action(event, what string) string {
	return when(words(what) != "no action", labelled(event, words(what)))
}

func (d *Document) objectLabel(id sources.ObjectID) string {
	return object.Label(d.Snapshot.Rules(), id, true)
}

// withPartitionsFolded shows once, and without their names, what several partitions have alike.
func withPartitionsFolded(entries []entry) (folded []entry) {
	places, partitions := map[entry]int{}, map[entry]map[string]bool{}
	for _, e := range entries {
		if e.Partition == "" {
			folded = append(folded, e)
			continue
		}
		alike := entry{Kind: e.Kind, Definition: e.Definition}
		if partitions[alike] == nil {
			places[alike], partitions[alike], folded = len(folded), map[string]bool{}, append(folded, e)
		}
		partitions[alike][e.Partition] = true
		if count := len(partitions[alike]); count > 1 {
			folded[places[alike]] = entry{Kind: e.Kind, Partition: report.Plural(count, "partition"), Definition: e.Definition}
		}
	}
	return folded
}

// standalone lists the types, then the routines.
func (d *Document) standalone() (types, routines []entry) {
	used := d.used()
	for _, o := range d.Snapshot.Objects() {
		switch {
		case !d.Whole && !used[o.ObjectID]:
		case o.Kind == object.DataTypes.Name:
			types = append(types, typeEntry(d.objectLabel(o.ObjectID), object.DataTypes.Decode(&o)))
		case o.Kind == object.Routines.Name:
			r := object.Routines.Decode(&o)
			name := d.objectLabel(sources.ObjectID{Namespace: r.Namespace, Name: r.Name})
			definition := joined(" ", r.Signature(), labelled("returns", r.Returns), labelled("language", strings.ToLower(r.Language)))
			routines = append(routines, entry{Kind: words(string(r.Kind)), Name: name, Definition: definition, Comment: r.Comment})
		}
	}
	return types, routines
}

func typeEntry(name string, t *object.DataType) entry {
	labels := make([]string, len(t.Labels))
	for i, label := range t.Labels {
		labels[i] = "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	parts := []string{enclosed(labels), enclosed(t.AttributeTexts()), t.BaseType, when(t.NotNull, "not null"), labelled("default", t.Default.Text)}
	for _, check := range t.Checks {
		parts = append(parts, labelled("check", check.Expression.Text))
	}
	return entry{Kind: cmp.Or(when(t.Kind == object.OtherType, "type"), words(string(t.Kind))), Name: name, Definition: joined(" ", parts...), Comment: t.Comment}
}

// used has the types of the tables' fields with those that they are made of, and the routines of their triggers.
func (d *Document) used() map[sources.ObjectID]bool {
	var pending []sources.ObjectID
	for _, table := range d.Tables {
		for _, column := range object.Columns.Among(rootOf(table).Objects) {
			pending = append(pending, column.DataType)
		}
		for _, trigger := range object.Triggers.Among(rootOf(table).Objects) {
			pending = append(pending, trigger.Routine)
		}
	}
	used := map[sources.ObjectID]bool{}
	for i := 0; i < len(pending); i++ {
		id := pending[i]
		if t := object.DataTypes.Find(d.Snapshot.Objects(), id.Namespace, id.Name); t != nil && !used[id] {
			pending = append(pending, t.MadeOf...)
		}
		used[id] = true
	}
	return used
}
