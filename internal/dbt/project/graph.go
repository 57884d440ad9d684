package project

import (
	"slices"

	"github.com/schemagate/schemagate/internal/dbt/artifact"
	"github.com/schemagate/schemagate/internal/fault"
)

// maxParents bounds the parents of all nodes together. Through ephemeral models, they can be the square of the nodes.
const maxParents = 2_000_000

// graph follows a manifest's depends_on. What it finds of a resource it finds once, and a cycle adds nothing.
type graph struct {
	manifest  *artifact.Manifest
	resources map[string]*artifact.Node
	parents   map[string][]string
	digests   map[string]artifact.Digest
	listed    int
}

func newGraph(m *artifact.Manifest) graph {
	g := graph{manifest: m, resources: map[string]*artifact.Node{}, parents: map[string][]string{}, digests: map[string]artifact.Digest{}}
	for _, group := range []map[string]artifact.Node{m.Nodes, m.Sources, m.Exposures, m.Metrics, m.SemanticModels, m.SavedQueries, m.Functions} {
		for id, n := range group {
			g.resources[id] = &n
		}
	}
	return g
}

func (g *graph) refusal() error {
	if g.listed > maxParents {
		return fault.New(fault.LimitExceeded, "the project's nodes have more than %d parents together", maxParents)
	}
	return nil
}

// passesOn reports what stands between a table and its reader: an ephemeral model, a metric and the like.
func passesOn(n *artifact.Node) bool {
	return n != nil && (n.Config.Materialized == "ephemeral" || !slices.Contains([]Kind{Model, Seed, Snapshot, Source}, Kind(n.ResourceType)))
}

// parentsOf keeps an id that the manifest lacks.
func (g *graph) parentsOf(id string) []string {
	parents, known := g.parents[id]
	if known {
		return parents
	}
	g.parents[id] = nil
	for _, parent := range g.resources[id].DependsOn.Nodes {
		found := []string{parent}
		if passesOn(g.resources[parent]) {
			found = g.parentsOf(parent)
		}
		g.listed += len(found)
		if g.listed > maxParents {
			return nil
		}
		parents = append(parents, found...)
	}
	g.parents[id] = distinct(parents)
	return g.parents[id]
}

// digestOf takes the id of a node or a macro. dbt's own macros are left out, as each of its releases changes some.
func (g *graph) digestOf(id string) artifact.Digest {
	digest, known := g.digests[id]
	if known {
		return digest
	}
	g.digests[id] = ""
	var texts, parts []string
	if n := g.resources[id]; n != nil {
		texts = []string{n.Checksum.Checksum}
		inlined := slices.DeleteFunc(slices.Clone(n.DependsOn.Nodes), func(parent string) bool { return !passesOn(g.resources[parent]) })
		parts = distinct(inlined, n.DependsOn.Macros)
	} else if macro, found := g.manifest.Macros[id]; found && macro.Package != "dbt" && macro.Package != "dbt_"+g.manifest.Metadata.Adapter {
		texts, parts = []string{string(macro.SQL)}, distinct(macro.DependsOn.Macros)
	} else {
		return ""
	}
	for _, part := range parts {
		if digest := g.digestOf(part); digest != "" {
			texts = append(texts, string(digest))
		}
	}
	g.digests[id] = artifact.DigestOf(texts...)
	return g.digests[id]
}
