package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dburl"
)

type diffCommand struct {
	From string `arg:"" name:"a" help:"A connection's name, or a database's URL as for inspect."`
	To   string `arg:"" name:"b" help:"Another of the same engine."`

	JSON          bool   `help:"Print JSON."`
	Password      string `help:"The password, to keep it out of the first URL." placeholder:"TEXT"`
	AfterPassword string `help:"That of the second, where both are URLs." placeholder:"TEXT"`
	CachePolicy   string `default:"live" enum:"live,cached,stored" help:"Where a connection's structure comes from: live, cached or stored."`
	CACertificate string `name:"ca-certificate" help:"Trust this PEM file's authority for the databases." placeholder:"FILE"`
	remote
}

// comparison is what --json prints.
type comparison struct {
	Differences []difference `json:"differences"`
	Gaps        []string     `json:"gaps"`
}

type difference struct {
	Kind       sources.ChangeKind `json:"kind"`
	Table      string             `json:"table,omitempty"`
	Field      string             `json:"field,omitempty"`
	Object     string             `json:"object,omitempty"`
	ObjectKind string             `json:"objectKind,omitempty"`
	Before     string             `json:"before,omitempty"`
	After      string             `json:"after,omitempty"`
	Breaking   bool               `json:"breaking"`
}

const (
	comparisonFields = `{ differences { kind table field object objectKind before after breaking } gaps }`
	compareQuery     = `query ($connection: String!, $with: String!, $policy: CachePolicy!) {
  connection(name: $connection) { compare(with: $with, cachePolicy: $policy) ` + comparisonFields + ` }
}`
	compareStructureQuery = `query ($connection: String!, $structure: StructureInput!, $reversed: Boolean!, $policy: CachePolicy!) {
  connection(name: $connection) { compare: compareStructure(with: $structure, reversed: $reversed, cachePolicy: $policy) ` + comparisonFields + ` }
}`
)

func (c *diffCommand) Run(program *Program) error {
	compare := c.askGateway
	if dburl.Is(c.From) && dburl.Is(c.To) {
		compare = c.compareHere
	}
	found, err := compare(program)
	if err != nil {
		return err
	}
	var lines []string
	breaking := 0
	for _, d := range found.Differences {
		lines = append(lines, oneLine(d.String()))
		if d.Breaking {
			breaking++
		}
	}
	verdict := fmt.Sprintf("%s, %d breaking.", plural(len(found.Differences), "difference"), breaking)
	if len(found.Differences) == 0 {
		verdict = "No differences."
	}
	lines = report.Inert(append(append(lines, report.GapLines(found.Gaps, nil)...), verdict))
	return program.report(c.JSON, found, lines, len(found.Differences) > 0, len(found.Gaps) > 0)
}

func (c *diffCommand) askGateway(program *Program) (_ comparison, err error) {
	var gaps []string
	query, variables := compareQuery, map[string]any{"connection": c.From, "with": c.To}
	if reversed := dburl.Is(c.From); reversed || dburl.Is(c.To) {
		connection, address := c.From, c.To
		if reversed {
			connection, address = address, connection
		}
		reading, unseen, err := program.readDatabase("the URL", address, c.Password, c.CACertificate)
		if err != nil {
			return comparison{}, err
		}
		gaps = unseenAt("the URL", unseen)
		query, variables = compareStructureQuery, map[string]any{"connection": connection, "reversed": reversed}
		// The structure has a digest of all code, so the texts stay here.
		if variables["structure"], err = upload(&database.Reading{Structure: reading.Structure}); err != nil {
			return comparison{}, err
		}
	}
	variables["policy"] = strings.ToUpper(c.CachePolicy)
	var data struct {
		Connection struct{ Compare comparison }
	}
	err = c.query(query, variables, &data)
	found := data.Connection.Compare
	found.Gaps = append(found.Gaps, gaps...)
	return found, err
}

func unseenAt(what, unseen string) (gaps []string) {
	if unseen == "" {
		return nil
	}
	return []string{"at " + what + ", " + unseen}
}

func (c *diffCommand) compareHere(program *Program) (comparison, error) {
	gaps := []string{}
	read := func(what, address, password string) (*sources.Snapshot, error) {
		reading, unseen, err := program.readDatabase(what, address, password, c.CACertificate)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, unseenAt(what, unseen)...)
		return reading.Snapshot(sources.Coverage{})
	}
	from, err := read("the first URL", c.From, c.Password)
	if err != nil {
		return comparison{}, err
	}
	to, err := read("the second URL", c.To, c.AfterPassword)
	if err != nil {
		return comparison{}, err
	}
	diff, err := check.NewDiff(from, to)
	if err != nil {
		return comparison{}, err
	}
	found := comparison{[]difference{}, append(gaps, diff.Gaps...)}
	for _, d := range diff.Differences {
		shown := difference{d.Kind, d.Table, d.Field(), d.ObjectLabel, "", d.Before, d.After, d.Breaking}
		if d.ObjectLabel != "" {
			shown.ObjectKind = strings.ToUpper(d.Object.Kind)
		}
		found.Differences = append(found.Differences, shown)
	}
	return found, nil
}

// String is as in "~ column orders.note, type: text → integer (breaking)".
func (d difference) String() string {
	subject := "table " + d.Table
	switch {
	case d.Object != "" && d.Table != "":
		subject = strings.ToLower(d.ObjectKind) + " " + d.Object + " on " + d.Table
	case d.Object != "":
		subject = strings.ToLower(d.ObjectKind) + " " + d.Object
	case d.Field != "":
		subject = "column " + d.Table + "." + d.Field
	}
	var line string
	switch part, _ := strings.CutSuffix(string(d.Kind), "_CHANGED"); {
	case strings.HasSuffix(part, "_ADDED"):
		line = strings.TrimSuffix("+ "+subject+": "+d.After, ": ")
	case strings.HasSuffix(part, "_REMOVED"):
		line = strings.TrimSuffix("- "+subject+": "+d.Before, ": ")
	case d.Kind == sources.ViewChanged:
		line = "~ view " + d.Table + ": its definition"
	default:
		if d.Kind != sources.ObjectChanged {
			subject += ", " + strings.ToLower(strings.ReplaceAll(part, "_", " "))
		}
		line = "~ " + subject + ": " + cmp.Or(d.Before, "none") + " → " + cmp.Or(d.After, "none")
	}
	if d.Breaking {
		line += " (breaking)"
	}
	return line
}
