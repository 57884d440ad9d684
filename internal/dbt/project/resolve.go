package project

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/internal/sqlflow/use"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/object"
)

// Resolved is a node, with what its SQL comes to.
type Resolved struct {
	*Node
	// Selected are the columns that its SQL is known to give. Readable is set where that was read, and Whole where they are all.
	Selected        []sources.Field
	Readable, Whole bool
	// Columns are those that its readers see. Complete is set where there are no others.
	Columns  []sources.Field
	Complete bool
	Inputs   []*Input
	// Problem says why Inputs are not exact. Cut is set where whole tables may be missing from them.
	Problem string
	Cut     bool
	Faults  []use.Fault

	parsed *sqlflow.Script
}

// Options are what a project is resolved against.
type Options struct {
	// Known gives the columns that a node's table has, whatever its SQL selects. It is told of that.
	Known func(*Resolved) []sources.Field
	// Outside gives the columns of a table that is no node's, or nil.
	Outside func(Name) []sources.Field
	// Earlier, if set, has the names that the tables have in another target, which SQL may use as well.
	Earlier *Project
	// Faults asks for what is wrong with each node's SQL.
	Faults bool
	// Probe, if set, chooses the tests and semantic models to read, once their parents have been.
	Probe func(*Node) bool
}

// Resolution has the nodes, each after its parents.
type Resolution struct {
	Nodes []*Resolved
	ByID  map[string]*Resolved
}

// A project's SQL may cost this much work, which is some ten times what real SQL of its size does.
const workPerProject, workPerNode, workPerByte = 50_000_000, 200_000, 200

type resolver struct {
	*Project
	Options
	Resolution
	ctx          context.Context
	own, earlier names
	begun        map[string]bool
	// tables are by node, and outsideTables by name.
	tables, outsideTables map[string]*sources.Table
	work                  int
}

// Resolve reads each node's SQL against the columns of its parents, at the expense of the context's account.
func (p *Project) Resolve(ctx context.Context, options Options) (*Resolution, error) {
	r := &resolver{Project: p, Options: options, ctx: ctx, own: p.names(), begun: map[string]bool{}, outsideTables: map[string]*sources.Table{}, work: workPerProject}
	r.tables = map[string]*sources.Table{}
	r.ByID = make(map[string]*Resolved, len(p.Nodes))
	if options.Earlier != nil {
		r.earlier = options.Earlier.names()
	}
	var ordered []*Resolved
	for _, n := range p.Sorted() {
		ordered = r.appendAfterParents(ordered, n)
	}
	// Some are parsed while those before them are resolved.
	var parsed []*Resolved
	for _, some := range append(slices.Collect(slices.Chunk(ordered, parsedAtOnce)), nil) {
		ahead := slices.DeleteFunc(slices.Clone(some), func(n *Resolved) bool { return n.Kind.Probes() })
		finish := Begin(ahead, func(n *Resolved) error { return p.parse(ctx, n) })
		if err := cmp.Or(r.resolveEach(parsed), finish()); err != nil {
			return nil, err
		}
		parsed = some
	}
	return &Resolution{r.Resolution.Nodes, r.ByID}, nil
}

func (r *resolver) appendAfterParents(ordered []*Resolved, n *Node) []*Resolved {
	if n == nil || r.begun[n.ID] || n.Kind.Probes() && r.Probe == nil {
		return ordered
	}
	r.begun[n.ID] = true
	for _, id := range n.Parents {
		ordered = r.appendAfterParents(ordered, r.Project.Nodes[r.makerOf(id)])
	}
	return append(ordered, &Resolved{Node: n})
}

func (r *resolver) resolveEach(nodes []*Resolved) error {
	for _, n := range nodes {
		if err := r.resolve(n); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) resolve(resolved *Resolved) error {
	n, account := resolved.Node, budget.Of(r.ctx)
	if n.Kind.Probes() {
		if !r.Probe(n) {
			return nil
		}
		if err := r.parse(r.ctx, resolved); err != nil {
			return err
		}
	}
	if resolved.parsed != nil {
		if err := cmp.Or(account.Work(), r.analyze(resolved, nil)); err != nil {
			return err
		}
		resolved.parsed = nil
		account.Release(resolved.parsedBytes())
	}
	r.addParents(resolved)
	r.addBranches(resolved)
	if n.Table != nil {
		known := r.Known(resolved)
		resolved.Complete = resolved.Whole || len(known) > 0
		if resolved.Whole {
			resolved.Columns = r.Union(resolved.Selected, known)
		} else {
			resolved.Columns = r.Union(known, resolved.Selected)
		}
	}
	r.Resolution.Nodes, r.ByID[n.ID] = append(r.Resolution.Nodes, resolved), resolved
	const bytesPerColumn, bytesPerFlow = 300, 150
	kept := bytesPerColumn * len(resolved.Columns)
	for _, input := range resolved.Inputs {
		kept += bytesPerColumn + bytesPerFlow*len(input.Flows)
	}
	return account.Hold(kept)
}

// makerOf gives, for a source that is one of the project's own tables, the node that makes it.
func (r *resolver) makerOf(id string) string {
	if n := r.Project.Nodes[id]; n != nil && n.Kind == Source {
		return r.own.find(n.Table, n).ID
	}
	return id
}

// idOf is empty for a table that is no node's, here or earlier.
func (r *resolver) idOf(name Name, reader *Node) string {
	indexes := []names{r.own, r.earlier}
	if reader.SQL == "" {
		slices.Reverse(indexes) // Its script was carried over.
	}
	for _, index := range indexes {
		if n := index.find(name, reader); n != nil {
			return r.makerOf(n.ID)
		}
	}
	return ""
}

// scope is the database as one node's SQL sees it.
type scope struct {
	*resolver
	reader *Node
	// itself is the reader's own table, or nil.
	itself *sources.Table
}

func (s scope) Table(name []sources.Identifier) *sources.Table {
	id := s.idOf(name, s.reader)
	if id == "" {
		full := Qualify(s.Dialect, name, s.reader.Table)
		table, known := s.outsideTables[full.String()]
		if !known {
			table = s.newTable(full.Last(), s.Outside(full))
			s.outsideTables[full.String()] = table
		}
		return table
	}
	if id == s.reader.ID {
		return s.itself
	}
	n := s.ByID[id]
	if n == nil || !n.Complete {
		return nil
	}
	if s.tables[id] == nil {
		s.tables[id] = s.newTable(n.Name, n.Columns)
	}
	return s.tables[id]
}

func (scope) SearchPath() []string                   { return nil }
func (scope) Routines(_, _ string) []*object.Routine { return nil }
func (scope) DataType(_, _ string) *object.DataType  { return nil }
func (scope) Sequence(_, _ string) *object.Sequence  { return nil }
func (scope) Named(string) []sources.Ref             { return nil }
func (scope) Lists(string) bool                      { return false }

// newTable returns nil without columns.
func (r *resolver) newTable(name string, columns []sources.Field) *sources.Table {
	if len(columns) == 0 {
		return nil
	}
	table := sources.Table{TableID: sources.TableID{Name: name}, Fields: TopLevel(columns)}
	rules := sources.NameRules{Tables: sources.ExactCase, Fields: r.Dialect.Traits().Fields}
	return sources.NewSnapshot(sources.Structure{Rules: rules, Tables: []sources.Table{table}}, time.Time{}).Tables()[0]
}

// TopLevel leaves out the members of a struct, which a catalog may list after it as "address.city".
func TopLevel(columns []sources.Field) []sources.Field {
	if !slices.ContainsFunc(columns, func(column sources.Field) bool { return strings.Contains(column.Name, ".") }) {
		return columns
	}
	listed := map[string]bool{}
	for _, column := range columns {
		listed[column.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column sources.Field) bool {
		outer, _, nested := strings.Cut(column.Name, ".")
		return nested && listed[outer]
	})
}

// analyze takes nil where the node's own table is not known yet.
func (r *resolver) analyze(n *Resolved, itself *sources.Table) (err error) {
	account, held := budget.Of(r.ctx), 0
	r.work += workPerNode + workPerByte*len(n.SQL)
	afford := func(work int) bool {
		r.work, held = r.work-work, held+work*sqlflow.BytesPerWork
		err = cmp.Or(err, account.Hold(work*sqlflow.BytesPerWork))
		return err == nil && r.work > 0
	}
	var analysis sqlflow.Analysis
	if in := (scope{r, n.Node, itself}); r.Faults {
		resolution := n.parsed.ResolveCode(sources.Ref{}, nil, in, func(sources.ObjectID) *sqlflow.Script { return nil }, afford)
		analysis, n.Faults = resolution.Analysis, resolution.Faults
	} else {
		analysis = n.parsed.ResolveWithin(in, afford)
	}
	account.Release(held)
	n.Problem, n.Cut = analysis.Problem, analysis.Cut()
	n.Readable = len(analysis.Columns) > 0 && !n.Cut && r.work > 0
	spellings := r.selectColumns(n, analysis.Columns)
	n.Inputs = InputsOf(analysis, func(name Name) (string, Name) {
		id := r.idOf(name, n.Node)
		if known := r.Project.Nodes[id]; known != nil && known.Table != nil {
			return id, known.Table
		}
		return id, Qualify(r.Dialect, name, n.Table)
	})
	// An incremental model reads itself to find what is new.
	isItself := func(input *Input) bool { return input.ID == n.ID }
	if err == nil && itself == nil && (n.Whole || len(n.Catalog) > 0) && slices.ContainsFunc(n.Inputs, isItself) {
		itself = r.newTable(n.Name, r.Union(n.Selected, n.Catalog))
		*n = Resolved{Node: n.Node, parsed: n.parsed}
		return r.analyze(n, itself)
	}
	n.Inputs = slices.DeleteFunc(n.Inputs, isItself)
	for _, input := range n.Inputs {
		for i, flow := range input.Flows {
			input.Flows[i].To = spellings[flow.To]
		}
	}
	if !n.Whole && n.SQL != "" {
		n.Outline = r.outline(n.SQL)
	}
	return err
}

// unnamed is what an analysis calls a column that SQL gives no name.
var unnamed = regexp.MustCompile(`^_col\d+$`)

// selectColumns returns what each of the analysis's columns is called in the table, if that is known.
func (r *resolver) selectColumns(n *Resolved, columns []string) (spellings map[string]string) {
	listed, spellings := make(map[string]string, len(n.Catalog)), make(map[string]string, len(columns))
	for _, field := range n.Catalog {
		listed[r.Fold(field.Name)] = field.Name
	}
	n.Whole, n.Selected = n.Readable, slices.Grow(n.Selected, len(columns))
	for i, column := range slices.Concat(columns, n.Added) {
		name := cmp.Or(listed[r.Fold(column)], column)
		nameless := strings.HasPrefix(column, "_col") && unnamed.MatchString(column)
		if nameless && len(n.Catalog) == len(columns)+len(n.Added) {
			name, nameless = n.Catalog[i].Name, false
		}
		if nameless || column == sqlflow.UnknownColumns {
			n.Whole = false
			continue
		}
		spellings[column], n.Selected = name, append(n.Selected, sources.Field{Name: name})
	}
	return spellings
}

// outline leaves out literals and qualifiers, which differ from one run or target to the next.
func (r *resolver) outline(sql string) artifact.Digest {
	var words []string
	tokens := lex.All(r.Dialect.Traits(), sql[:min(len(sql), sqlflow.MaxSize)])
	for i, token := range tokens {
		if token.Kind == lex.Symbol || token.IsName() && !tokens.At(i+1).Is(".") {
			words = append(words, token.Text)
		}
	}
	return artifact.DigestOf(words...)
}

// addParents makes depends_on the floor. A parent that the SQL does not read may have shaped it when it was compiled.
func (r *resolver) addParents(n *Resolved) {
	read := map[string]bool{n.ID: true}
	for _, input := range n.Inputs {
		read[input.ID] = true
	}
	for _, id := range n.Parents {
		input := &Input{ID: r.makerOf(id), Uncertain: true}
		if parent := r.Project.Nodes[input.ID]; parent != nil {
			input.Table = parent.Table
		}
		if !read[input.ID] {
			read[input.ID], n.Inputs = true, append(n.Inputs, input)
		}
	}
}

// addBranches takes a word of a branch that was not compiled for a parent's column, where there is one of that name.
func (r *resolver) addBranches(n *Resolved) {
	if len(n.Branches) == 0 {
		return
	}
	unseen := map[string]bool{}
	for _, word := range n.Branches {
		unseen[strings.ToLower(word)] = true
	}
	for _, input := range n.Inputs {
		for _, flow := range input.Flows {
			if !flow.Star {
				delete(unseen, strings.ToLower(flow.From))
			}
		}
	}
	for _, input := range n.Inputs {
		if parent := r.ByID[input.ID]; parent != nil {
			for _, column := range parent.Columns {
				if unseen[strings.ToLower(column.Name)] {
					input.Flows = append(input.Flows, Flow{From: column.Name, Indirect: true, Guessed: true})
				}
			}
		}
	}
}

// Names reports whether its SQL names a column of any table.
func (n *Resolved) Names(column string) bool {
	return slices.ContainsFunc(n.Inputs, func(input *Input) bool {
		return slices.ContainsFunc(input.Flows, func(flow Flow) bool { return !flow.Star && !flow.Guessed && strings.EqualFold(flow.From, column) })
	})
}
