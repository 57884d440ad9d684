package dbt

import (
	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/dbt/project"
	"github.com/schemagate/schemagate/internal/lineage"
)

// Exposure is a use of its tables that a project declares, such as a dashboard. Its JSON form is stored.
type Exposure struct {
	// Import is the id of one, and Project its name.
	Import  string `json:"import"`
	Project string `json:"project"`
	// ID is dbt's unique id.
	ID   string `json:"id"`
	Name string `json:"name"`
	project.Declaration
	Said asset.Documentation `json:"documentation,omitzero"`
}

// Exposure takes a node of that kind.
func (i *Import) Exposure(n *project.Node) *Exposure {
	e := &Exposure{Import: i.ID, Project: i.Name, ID: n.ID, Name: n.Name, Said: n.Documentation}
	if n.Declared != nil {
		e.Declaration = *n.Declared
	}
	return e
}

// URN implements [asset.Asset].
func (e *Exposure) URN() asset.URN { return asset.NewURN(asset.ExposureScheme, e.Import, e.ID) }

// AssetKind implements [asset.Asset].
func (*Exposure) AssetKind() asset.Kind { return asset.Exposure }

// Title implements [asset.Asset].
func (e *Exposure) Title() string { return e.Name }

// ReportedOwner implements [asset.Asset].
func (e *Exposure) ReportedOwner() string { return e.Said.Owner }

// Documentation has its description, owner and tags.
func (e *Exposure) Documentation() asset.Documentation { return e.Said }

// Description is empty where it has none.
func (e *Exposure) Description() string { return e.Said.Text }

type exposureFacts struct {
	Exposure
	Tables []project.Name `json:"tables,omitempty"`
}

func (i *Import) exposureFacts(n *project.Resolved) *exposureFacts {
	facts := &exposureFacts{Exposure: *i.Exposure(n.Node)}
	for _, input := range withTables(n.Inputs) {
		facts.Tables = append(facts.Tables, input.Table)
	}
	return facts
}

func compileExposure(c *lineage.Compiler, facts *exposureFacts) {
	i := importOf(c, facts.Import)
	if i == nil {
		return
	}
	reader := c.Asset(&facts.Exposure)
	c.Describe(reader, &facts.Exposure)
	for _, name := range facts.Tables {
		// It names no columns, and so may use any.
		c.Link(i.table(c, name), reader).Uncertain = true
	}
}
