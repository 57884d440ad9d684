package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog/label"
)

// Lineage is what the graph knows of an asset and the catalog does not. It may be nil.
type Lineage interface {
	FormerURNs(of asset.Asset) []asset.URN
	Documentation(of asset.Asset) asset.Documentation
}

// DeclareLabelRules makes the tenant's rules those of the config file.
func (s *Service) DeclareLabelRules(ctx context.Context, tenant *Tenant, rules []label.Rule) error {
	stored, err := s.store.LabelRules(ctx, tenant.ID)
	if err != nil || label.Compile(stored).Digest == label.Compile(rules).Digest {
		return err
	}
	return s.store.Audited(ctx, tenant.ID, "tenant.assign", tenant.Slug, func(ctx context.Context) error {
		return s.store.PutLabelRules(ctx, tenant.ID, rules)
	})
}

// Owner is empty where there is none.
func (v *View) Owner(of asset.Asset, lineage Lineage) string { return v.OwnerLabel(of, lineage).Value }

// OwnerLabel is the first owner that an annotation, a pattern, a report or the connection gives.
// At each of those steps, a part of a table that has none takes its table's.
func (v *View) OwnerLabel(of asset.Asset, lineage Lineage) label.Label {
	table := TableOf(of)
	for _, origin := range [...]label.Origin{label.FromAnnotation, label.FromPattern, label.FromReport} {
		owner := v.ownerFrom(origin, of, lineage)
		if owner.Value == "" && table != nil {
			owner = v.ownerFrom(origin, table, lineage)
			owner.Inherited = true
		}
		if owner.Value != "" {
			return owner
		}
	}
	owner := label.Label{Kind: label.Owner, Value: of.ReportedOwner(), Origin: label.FromReport}
	if SnapshotOf(of) != nil || table != nil || of.AssetKind() == asset.Table {
		owner.Origin = label.FromConnection
	}
	return owner
}

func (v *View) ownerFrom(origin label.Origin, of asset.Asset, lineage Lineage) label.Label {
	owner := label.Label{Kind: label.Owner, Origin: origin}
	switch {
	case origin == label.FromAnnotation:
		if annotation := v.Annotation(of, lineage); annotation != nil {
			owner.Value = annotation.Owner
		}
	case origin == label.FromPattern:
		owner, _ = v.assigned(of)
	case lineage != nil:
		owner.Value = lineage.Documentation(of).Owner
	}
	return owner
}

// Tags are those of [View.TagLabels].
func (v *View) Tags(of asset.Asset, lineage Lineage) (tags []string) {
	for _, tag := range v.TagLabels(of, lineage) {
		tags = append(tags, tag.Value)
	}
	return tags
}

// TagLabels are the tags of the asset's annotation, of its patterns and of its report, each once.
func (v *View) TagLabels(of asset.Asset, lineage Lineage) (tags []label.Label) {
	add := func(origin label.Origin, pattern string, values ...string) {
		for _, value := range values {
			if !slices.ContainsFunc(tags, func(tag label.Label) bool { return strings.EqualFold(tag.Value, value) }) {
				tags = append(tags, label.Label{Kind: label.Tag, Value: value, Origin: origin, Pattern: pattern})
			}
		}
	}
	if annotation := v.Annotation(of, lineage); annotation != nil {
		add(label.FromAnnotation, "", annotation.Tags...)
	}
	_, assigned := v.assigned(of)
	for _, tag := range assigned {
		add(label.FromPattern, tag.Pattern, tag.Value)
	}
	if lineage != nil {
		add(label.FromReport, "", lineage.Documentation(of).Tags...)
	}
	return tags
}

func (v *View) assigned(of asset.Asset) (owner label.Label, tags []label.Label) {
	if !v.Rules.Cover(of.AssetKind()) {
		return owner, nil
	}
	subject := label.Subject{Kind: of.AssetKind()}
	var connection *Connection
	switch of := of.(type) {
	case *Table:
		connection, subject.Name = of.Connection, of.path()
	case *Field:
		connection, subject.Table, subject.Name = of.Table.Connection, of.Table.path(), of.Steps()
	case *Routine:
		connection, subject.Name = of.Connection(), []string{of.Namespace, of.Name}
	default:
		switch scheme, parts := of.URN().Split(); scheme {
		case asset.StatementScheme:
			connection, subject.Name = v.byID[parts[0]], parts[2:]
		case asset.JobScheme:
			subject.Name = parts
		default:
			subject.Name = []string{of.Title()}
		}
	}
	if connection != nil {
		subject.Connection = connection.Name
	}
	return v.Rules.Match(subject)
}

// path is how patterns know the table. A partition goes by its parent's.
func (t *Table) path() []string {
	if t.Connection == nil {
		return strings.Split(t.Name, ".")
	}
	if parent := t.Parent(); parent != nil {
		return []string{parent.Namespace, parent.Name}
	}
	return []string{t.Namespace, t.Name}
}
