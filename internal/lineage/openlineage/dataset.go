package openlineage

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/sources"
)

func (d *decoder) dataset(o *object) Dataset {
	dataset := Dataset{DatasetID: d.identifier(o)}
	d.spend(entryBytes)
	if !o.has("facets") {
		return dataset
	}
	facets := o.object("facets", "schema", "columnLineage", "lineage", "symlinks", "lifecycleStateChange", "documentation", "ownership", "tags")
	dataset.Schema = readFacet(facets, "schema", d.schema, "fields")
	dataset.Flows = readFacet(facets, "columnLineage", d.columnLineage, "dataset", "fields")
	dataset.Lineage = readFacet(facets, "lineage", d.feeds, "inputs", "fields")
	dataset.Symlinks = readFacet(facets, "symlinks", d.symlinks, "identifiers")
	dataset.Lifecycle = readFacet(facets, "lifecycleStateChange", d.lifecycle, "lifecycleStateChange", "previousIdentifier")
	dataset.Documentation = readLabel(facets, "documentation", d.documentation, "description")
	dataset.Owner = readLabel(facets, "ownership", d.owners, "owners")
	dataset.Tags = readLabel(facets, "tags", d.tags, "tags")
	return dataset
}

// readLabel is readFacet for one that makes no lineage. Some producers have a facet of their own under
// such a name, so one of another shape is left out, and the event's lineage is kept.
func readLabel[T any](facets *object, name string, read func(*object) T, key string) *T {
	if facets.d.err != nil {
		return nil
	}
	label := readFacet(facets, name, read, key)
	if err := facets.d.err; err != nil && err.Code == fault.BadUserInput {
		facets.d.err = nil
		return nil
	}
	return label
}

func (d *decoder) documentation(facet *object) string {
	return d.proseUpTo(maxDocumentationBytes, facet.text("description"))
}

// tags are key:value, or just the key where the value adds nothing.
func (d *decoder) tags(facet *object) (tags []Tag) {
	facet.each("tags", []string{"key", "value", "field"}, func(tag *object) {
		d.countField()
		d.spend(entryBytes)
		text, value := strings.TrimSpace(tag.text("key")), strings.TrimSpace(tag.get("value").String())
		if text == "" {
			return
		}
		if value != "" && value != text && !strings.EqualFold(value, "true") {
			text += ":" + validText(value)
		}
		tags = append(tags, Tag{d.prose(text), d.prose(tag.text("field"))})
	})
	return tags
}

func (d *decoder) symlinks(facet *object) (links []Symlink) {
	facet.each("identifiers", []string{"namespace", "name", "type"}, func(link *object) {
		d.countField()
		d.spend(entryBytes)
		links = append(links, Symlink{d.identifier(link), !strings.EqualFold(link.text("type"), "LOCATION")})
	})
	return links
}

func (d *decoder) lifecycle(facet *object) Lifecycle {
	change := facet.text("lifecycleStateChange")
	if change == "RENAME" && facet.has("previousIdentifier") {
		return Lifecycle{RenamedFrom: d.identifier(facet.object("previousIdentifier", "namespace", "name"))}
	}
	return Lifecycle{Dropped: change == "DROP"}
}

// schema lists nested fields after their parent, under dotted names.
func (d *decoder) schema(facet *object) []sources.Field {
	// Room for all is made at once: a list that grows holds twice as much for a moment.
	text := facet.get("fields").Raw
	most := min(strings.Count(text, "{"), len(text)/len(`{"name":"a"},`), max(d.fieldsLeft, 0))
	d.spend(most * entryBytes)
	if d.err != nil {
		return nil
	}
	if fields := d.appendFields(make([]sources.Field, 0, most), "", facet); len(fields) > 0 {
		return fields
	}
	return nil
}

var fieldKeys = []string{"name", "type", "description", "fields"}

func (d *decoder) appendFields(fields []sources.Field, prefix string, parent *object) []sources.Field {
	parent.each("fields", fieldKeys, func(field *object) {
		d.countField()
		name := field.text("name")
		if strings.TrimSpace(name) == "" {
			return // A CSV file's index column has no name.
		}
		name = d.checkName("", "name", prefix+name)
		fields = append(fields, sources.Field{Name: name, Type: d.prose(field.text("type")), Comment: d.prose(field.text("description"))})
		if field.has("fields") {
			// Each level of nesting passes over all that is below it again.
			d.spend(len(field.get("fields").Raw) / 4)
			fields = d.appendFields(fields, name+".", field)
		}
	})
	return fields
}

var inputKeys = []string{"namespace", "name", "field", "transformations", "type"}

func (d *decoder) columnLineage(facet *object) (flows []Flow) {
	facet.each("dataset", inputKeys, func(input *object) { flows = append(flows, d.flow(input, "")) })
	facet.eachField("inputFields", inputKeys, func(field string, input *object) { flows = append(flows, d.flow(input, field)) })
	sortFlows(flows)
	return flows
}

// sortFlows makes the order of a JSON object's keys count for nothing.
func sortFlows(flows []Flow) {
	slices.SortStableFunc(flows, func(a, b Flow) int { return strings.Compare(a.ToField, b.ToField) })
}

var transformationKeys = []string{"type"}

func (d *decoder) flow(input *object, target string) Flow {
	d.countField()
	d.spend(entryBytes)
	var direct, indirect bool
	input.each("transformations", transformationKeys, func(transformation *object) {
		d.spend(entryBytes / 4)
		if transformation.text("type") == "INDIRECT" {
			indirect = true
		} else {
			direct = true
		}
	})
	return Flow{From: d.identifier(input), FromField: d.name(input, "field"), ToField: d.keep(target), Direct: target != "" && (direct || !indirect)}
}
