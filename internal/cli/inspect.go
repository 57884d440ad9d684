package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/schemagate/schemagate/internal/schemadoc"
	"github.com/schemagate/schemagate/sources"
)

type inspectCommand struct {
	URL    string   `arg:"" help:"The database, as psql or an application's .env names it: postgres://USER:PASSWORD@HOST/DATABASE, mysql://…, sqlite:FILE and others."`
	Tables []string `arg:"" optional:"" help:"Only these tables. In a pattern such as 'sales.*', * is any run of characters and ? is one."`

	Related bool `help:"Add the tables that are one foreign key away from those."`
	// SCHEMAGATE_FORMAT is for check, which has other formats.
	Format        string `default:"text" enum:"text,json,markdown,mermaid" env:"-" help:"text, json, markdown or mermaid."`
	JSON          bool   `help:"The same as --format json."`
	Objects       *bool  `negatable:"" help:"Show defaults, indexes, constraints, triggers, policies, types and routines. By default all formats but JSON do."`
	Password      string `help:"The password or token, to keep it out of the URL." placeholder:"TEXT"`
	CACertificate string `name:"ca-certificate" help:"Trust this PEM file's authority." placeholder:"FILE"`
}

func (c *inspectCommand) Run(program *Program) error {
	if c.JSON && c.Format == "text" {
		c.Format = "json"
	}
	if c.Related && len(c.Tables) == 0 {
		return errors.New("--related needs a table's name or a pattern after the URL")
	}
	db, err := program.databaseAt(c.URL, c.Password, c.CACertificate)
	if err != nil {
		return err
	}
	var document *schemadoc.Document
	var missing error
	err = db.engine().Session(context.Background(), db.source(), func(ctx context.Context, conn sources.Conn) (err error) {
		document, err = c.read(ctx, conn, db.SearchPath)
		// A session passes on only the failures of a source.
		if name, is := errors.AsType[schemadoc.NoTable](err); is {
			missing = withSuggestion(ctx, conn, name)
			return nil
		}
		return err
	})
	switch unseen := db.unseen(); {
	case err != nil:
		return err
	case missing != nil && unseen != "":
		return fmt.Errorf("%w (%s)", missing, oneLine(unseen))
	case missing != nil:
		return missing
	case unseen != "" && (document.Whole || c.Related || slices.ContainsFunc(c.Tables, schemadoc.IsPattern)):
		document.Warnings = append(document.Warnings, sources.Warning{Message: unseen})
	}
	if err := c.print(program, document); err != nil {
		return err
	}
	if traits := db.Config.Dialect.Traits(); len(document.Tables) == 0 && !db.knowsWithheld && !traits.File {
		return fmt.Errorf("no table is visible: there is none, or %s hides them from this account for want of a grant", traits.Title)
	}
	return nil
}

func (c *inspectCommand) read(ctx context.Context, conn sources.Conn, path []string) (*schemadoc.Document, error) {
	began := time.Now().UTC().Truncate(time.Microsecond)
	selection, err := c.selection(ctx, conn, path)
	if err != nil {
		return nil, err
	}
	structure, err := conn.Read(ctx, selection)
	if err == nil {
		err = structure.CheckSize()
	}
	if err != nil {
		return nil, err
	}
	snapshot := sources.NewSnapshot(*structure, began)
	tables, err := schemadoc.Pick(snapshot, c.Tables, path)
	if err != nil {
		return nil, err
	}
	if c.Related {
		tables = schemadoc.WithRelated(snapshot, tables)
	}
	return schemadoc.New(snapshot, tables), nil
}

// selection reads no more than is to be shown, except that only a whole read finds what refers to a table.
func (c *inspectCommand) selection(ctx context.Context, conn sources.Conn, path []string) (sources.Selection, error) {
	selection := sources.Selection{Objects: c.Format != "json"}
	if c.Objects != nil {
		selection.Objects = *c.Objects
	}
	if len(c.Tables) == 0 || c.Related {
		return selection, nil
	}
	selection.Standalone = selection.Objects
	for _, name := range c.Tables {
		selection.Names = append(selection.Names, schemadoc.Spellings(name, path)...)
	}
	if !slices.ContainsFunc(c.Tables, schemadoc.IsPattern) {
		return selection, nil
	}
	rules, all, err := conn.List(ctx)
	for _, pattern := range c.Tables {
		selection.IDs = append(selection.IDs, schemadoc.Matches(&rules, all, pattern)...)
	}
	return selection, err
}

func withSuggestion(ctx context.Context, conn sources.Conn, name schemadoc.NoTable) error {
	rules, all, err := conn.List(ctx)
	if err != nil {
		return name
	}
	return fmt.Errorf("%w%s", name, sources.DidYouMean(name.Suggestions(&rules, all)))
}

// print keeps warnings out of what may be committed, since they depend on the account.
func (c *inspectCommand) print(program *Program, document *schemadoc.Document) error {
	var text, warnings string
	switch c.Format {
	case "json":
		return program.printJSON(document.JSON())
	case "markdown":
		text, warnings = document.Markdown(), document.WarningLines()
	case "mermaid":
		text, warnings = document.Mermaid(), document.WarningLines()
		if !schemadoc.FitsMermaid(text) {
			warnings += "warning: the diagram is larger than Mermaid draws by default; name some tables, with --related\n"
		}
	default:
		text = document.Text()
	}
	_, err := io.WriteString(program.Stdout, text)
	fmt.Fprint(program.Stderr, warnings)
	return err
}
