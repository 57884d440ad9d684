package dbt

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/fault"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/sources"
)

// Outcome is what an import tells its caller.
type Outcome struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Counts
	// Inexact are the models that are taken to use any column of some parent.
	Inexact []Inexact `json:"inexact"`
	Notes   []string  `json:"notes"`
}

// Inexact is a node, such as "model orders", and why its lineage is not exact.
type Inexact struct {
	Node    string `json:"node"`
	Problem string `json:"problem"`
}

// Decode reads what a caller has sent, at the expense of the context's account.
func Decode(ctx context.Context, content []byte) (*artifact.Target, error) {
	account := budget.Of(ctx)
	if err := cmp.Or(account.Work(), account.Hold(artifact.Footprint(content))); err != nil {
		return nil, err
	}
	return artifact.Decode(content)
}

func decodeCharged(ctx context.Context, body []byte, into any) error {
	const bytesPerStoredByte = 8
	account := budget.Of(ctx)
	if err := cmp.Or(account.Work(), account.Hold(bytesPerStoredByte*len(body))); err != nil {
		return err
	}
	return journal.Decode(body, into)
}

// Import replaces all that the project has contributed at a place, or changes nothing.
func (s *Service) Import(ctx context.Context, view *catalog.View, place Place, target *artifact.Target) (*Outcome, error) {
	at, err := place.locate(view)
	if err != nil {
		return nil, err
	}
	if at.where() == "" {
		return nil, fault.New(fault.BadUserInput, "say where the project's tables are: give a connection, or a namespace such as snowflake://acme-prod")
	}
	p, err := project.Read(ctx, target, at.serverDialect())
	if err != nil {
		return nil, err
	}
	hasCatalog := target.Catalog != nil
	at.Project, at.Name, at.Dialect = p.Name, cmp.Or(at.Name, p.Name), p.Dialect
	at.ID = importRecord.ID(at.where(), at.Name)
	others, err := s.Imports(ctx, view)
	if err := cmp.Or(err, at.findStandIn(p), at.refuseNameOfAnother(others), s.carry(ctx, view.Tenant.ID, at, p)); err != nil {
		return nil, err
	}
	resolution, err := s.resolve(ctx, view, at, p)
	if err != nil {
		return nil, err
	}
	outcome := at.sumUp(resolution)
	outcome.Notes = at.notes(resolution, hasCatalog, others)
	at.ImportedAt = s.journal.Now()
	records, err := at.records(ctx, p, resolution)
	if err != nil {
		return nil, err
	}
	budget.Of(ctx).Rest()
	return outcome, s.replace(ctx, view.Tenant.ID, at.ID, records)
}

func (i *Import) refuseNameOfAnother(all []*Import) error {
	for _, other := range all {
		if other.ID == i.ID && other.Project != i.Project {
			return fault.New(fault.Conflict, "%s is the project %q, and this is %.120q: give it another name, or first remove that with deleteDbtProject", other, other.Project, i.Project)
		}
	}
	return nil
}

// carry is for a manifest that dbt wrote while it ran only some models.
func (s *Service) carry(ctx context.Context, tenantID string, at *Import, p *project.Project) error {
	if !slices.ContainsFunc(p.Sorted(), (*project.Node).Uncompiled) {
		return nil
	}
	earlier, err := s.Load(ctx, tenantID, at)
	if err != nil {
		return err
	}
	moved := func(id string) bool {
		was, is := earlier.Nodes[id], p.Nodes[id]
		return was == nil || is == nil || !slices.Equal(was.Table, is.Table)
	}
	p.Carry(earlier, func(n *project.Node) bool { return !moved(n.ID) && !slices.ContainsFunc(n.Parents, moved) })
	return nil
}

func (s *Service) resolve(ctx context.Context, view *catalog.View, at *Import, p *project.Project) (*project.Resolution, error) {
	graph, err := s.graphs.Graph(ctx, view)
	if err != nil {
		return nil, err
	}
	pulled := func(name project.Name) []sources.Field { return at.Pulled(graph, name) }
	return p.Resolve(ctx, project.Options{Outside: pulled, Known: func(n *project.Resolved) []sources.Field {
		if n.Whole {
			return n.Catalog
		}
		return p.Union(n.Catalog, pulled(n.Table))
	}})
}

// sumUp also sets the import's counts and its gap.
func (i *Import) sumUp(resolution *project.Resolution) *Outcome {
	counts := map[project.Kind]int{}
	inexact, unseen := []Inexact{}, []string(nil)
	for _, n := range resolution.Nodes {
		counts[n.Kind]++
		problem := ""
		switch {
		case n.Uncompiled():
			problem, unseen = "it was not compiled", append(unseen, n.Name)
		case n.Cut:
			problem, unseen = n.Problem, append(unseen, n.Name)
		case n.Python:
			problem = "it is written in Python"
		case n.Script != nil && slices.ContainsFunc(n.Inputs, func(input *project.Input) bool { return input.Uncertain }):
			problem = cmp.Or(n.Problem, "it depends on a table that its SQL does not read")
		}
		if problem != "" {
			inexact = append(inexact, Inexact{n.String(), problem})
		}
	}
	if len(unseen) > 0 {
		i.Gap = "the SQL of " + lineage.Some(unseen) + " is missing or was cut short, so any table that it names without ref or source is not followed"
	}
	i.Counts = Counts{counts[project.Model], counts[project.Seed], counts[project.Snapshot], counts[project.Source], counts[project.Exposure]}
	return &Outcome{ID: i.ID, Name: i.Name, Counts: i.Counts, Inexact: inexact}
}

func (i *Import) notes(resolution *project.Resolution, hasCatalog bool, all []*Import) []string {
	notes := []string{}
	var unlisted, differing []string
	folding := project.Project{Dialect: i.Dialect}
	for _, n := range resolution.Nodes {
		switch listed := project.TopLevel(n.Catalog); {
		case n.Table == nil || n.Kind == project.Foreign:
		case len(listed) == 0:
			unlisted = append(unlisted, n.Name)
		case n.Whole && len(folding.Without(n.Selected, listed)) > 0, n.Whole && !n.Keeps && len(folding.Without(listed, n.Selected)) > 0:
			differing = append(differing, n.Name)
		}
	}
	switch {
	case !hasCatalog:
		notes = append(notes, "there is no catalog.json, so columns come from SQL and from pulls, without types: `dbt docs generate` writes one")
	case len(unlisted) > 0:
		notes = append(notes, "catalog.json lacks "+lineage.Some(unlisted))
	}
	if len(differing) > 0 {
		notes = append(notes, "catalog.json and the SQL differ in the columns of "+lineage.Some(differing)+", and those of both are listed")
	}
	if i.StandIn != "" {
		notes = append(notes, fmt.Sprintf("the project's database %q is taken for the connection's, %q", i.StandIn, i.Connection.Database))
	}
	if others := slices.DeleteFunc(slices.Clone(all), func(other *Import) bool { return other.ID == i.ID || other.Project != i.Project }); len(others) > 0 {
		notes = append(notes, "the project is also imported as "+listed(others))
	}
	return notes
}

func (i *Import) records(ctx context.Context, p *project.Project, resolution *project.Resolution) (*contents, error) {
	all := &contents{own: journal.Encode(i), graph: map[string][]byte{}, nodes: map[string][]byte{}}
	account := budget.Of(ctx)
	var adding sync.Mutex
	return all, project.Begin(resolution.Nodes, func(n *project.Resolved) error {
		size := 0
		add := func(to map[string][]byte, kind journal.Kind, facts any) {
			body := encode(facts)
			adding.Lock()
			defer adding.Unlock()
			to[kind.ID(i.ID, n.ID)], size = body, size+len(body)
		}
		add(all.nodes, nodeRecord, n.Node)
		switch {
		case n.Kind == project.Exposure:
			add(all.graph, exposureRecord, i.exposureFacts(n))
		case n.Kind.Built() && len(n.Inputs) > 0:
			add(all.graph, inputsRecord, i.inputFacts(n))
			fallthrough
		default:
			add(all.graph, tableRecord, i.tableFacts(p, n))
		}
		// The store copies each body, and reads the one that it replaces.
		const copies = 3
		return cmp.Or(account.Work(), account.Hold(copies*size))
	})()
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// encode is [journal.Encode] in half the time. It does not check a script again, and does not heed omitzero.
func encode(facts any) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	var err error
	if *buffer, err = fastjson.Append((*buffer)[:0], facts, fastjson.TrustRawMessage|fastjson.SortMapKeys); err != nil {
		panic(err)
	}
	return bytes.Clone(*buffer)
}
