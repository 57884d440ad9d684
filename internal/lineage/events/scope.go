package events

import (
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/lineage"
	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/sources"
)

// runScope says which table a name in a run's SQL means.
type runScope struct {
	*lineage.Compiler
	// byLastPart has the run's datasets, by the lower case of that.
	byLastPart map[string][]runTable
	// home is one of them that has an engine. Where there are none, it has no dialect.
	home identity.Name
	// These are set where the datasets differ so.
	servers, databases, schemas bool
}

type runTable struct {
	node  *lineage.Node
	parts []sources.Identifier
	// short is set where SQL may put more in front of the parts.
	short bool
}

// claimScope takes a name for the run's own dataset that ends in it. Any other is a table beside
// those, if it is clear where, and else may be anything, such as a Spark view.
func claimScope(c *lineage.Compiler, claim *claim) lineage.SQLScope {
	s := &runScope{Compiler: c, byLastPart: map[string][]runTable{}}
	for _, dataset := range slices.Concat(claim.Tables, claim.Columns.Tables, claim.Outputs, claim.Among) {
		node, name := c.Table(dataset), identity.Parse(dataset)
		s.add(node, name)
		s.locate(name)
		// Spark's datasets are paths, and its SQL has the names in their symlinks.
		if best := c.BestName(dataset); best != name.Dataset {
			s.add(node, identity.Parse(best))
		}
	}
	return s.find
}

func (s *runScope) add(node *lineage.Node, name identity.Name) {
	parts := name.Parts()
	last := strings.ToLower(parts[len(parts)-1].Text)
	s.byLastPart[last] = append(s.byLastPart[last], runTable{node, parts, name.InWarehouse()})
}

func (s *runScope) locate(name identity.Name) {
	if name.Dialect == "" {
		s.servers, s.databases = true, true
		return
	}
	if s.home.Dialect != "" {
		at, home := name.Address(), s.home.Address()
		s.databases = s.databases || at != home
		s.servers = s.servers || (catalog.Address{Dialect: at.Dialect, Server: at.Server, Database: home.Database}) != home
		s.schemas = s.schemas || !strings.EqualFold(name.Schema(), s.home.Schema())
	}
	s.home = name
}

func (s *runScope) find(name []sources.Identifier) *lineage.Node {
	// A script that was read in no dialect has `project.dataset.table` as one name.
	if s.home.Dialect.Traits().PathsInQuotes {
		name = s.asWritten(name).Parts()
	}
	var matches []runTable
	for _, table := range s.byLastPart[strings.ToLower(name[len(name)-1].Text)] {
		if endsIn(table.parts, name, strings.EqualFold) || table.short && endsIn(name, table.parts, strings.EqualFold) {
			matches = append(matches, table)
		}
	}
	if len(matches) == 0 {
		return s.unlisted(name)
	}
	if len(matches) > 1 {
		meant := s.beside(name)
		for _, prefers := range []func(runTable) bool{
			func(t runTable) bool { return t.node == meant },
			func(t runTable) bool { return endsIn(t.parts, name, func(a, b string) bool { return a == b }) },
			func(t runTable) bool { return len(t.parts) >= len(name) },
		} {
			if i := slices.IndexFunc(matches, prefers); i >= 0 {
				return matches[i].node
			}
		}
	}
	return matches[0].node
}

// unlisted is for a name that is none of the run's datasets.
func (s *runScope) unlisted(name []sources.Identifier) *lineage.Node {
	traits := s.home.Dialect.Traits()
	switch {
	case s.servers, len(name) == 1 && traits.Lake && traits.Driverless:
		return nil
	case s.home.InWarehouse() && (s.databases || len(name) == 1 && s.schemas):
		return s.Table(s.asWritten(name).Dataset)
	case s.databases && len(name) < traits.Depth:
		return nil
	}
	return s.beside(name)
}

// beside completes a name from the home. It is nil where there is none.
func (s *runScope) beside(name []sources.Identifier) *lineage.Node {
	if s.home.Dialect == "" {
		return nil
	}
	defaults := s.home.Defaults()
	if s.home.InWarehouse() && !s.schemas {
		defaults.Schema = s.home.Schema()
	}
	return s.Table(defaults.Dataset(name...))
}

func (s *runScope) asWritten(name []sources.Identifier) identity.Name {
	return identity.Parse(asset.DatasetID{Namespace: s.home.Dataset.Namespace, Name: sources.JoinName(name...)})
}

func endsIn(full, end []sources.Identifier, same func(a, b string) bool) bool {
	return len(end) <= len(full) && slices.EqualFunc(full[len(full)-len(end):], end, func(a, b sources.Identifier) bool { return same(a.Text, b.Text) })
}
