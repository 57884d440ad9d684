package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/schemagate/schemagate/internal/budget"
	"github.com/schemagate/schemagate/internal/catalog"
	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/check/database"
	"github.com/schemagate/schemagate/internal/querylog"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/internal/schedule"
	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/dburl"
)

type checkCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"Migrations that have not been run, or a folder of them; - for standard input."`

	Connection string `group:"The database, as it is now:" help:"A connection of the gateway." placeholder:"NAME"`
	Database   string `group:"The database, as it is now:" help:"Its URL, as for inspect, in place of a gateway." placeholder:"URL"`
	Password   string `group:"The database, as it is now:" help:"The password, to keep it out of that URL." placeholder:"TEXT"`
	Schema     string `group:"The database, as it is now:" help:"Where bare names are looked for, in place of its own search path." placeholder:"NAME"`

	QueryLog        *bool `group:"With --database:" negatable:"" help:"Demand the engine's statement statistics, or leave them unread. By default they are read where the account can."`
	StatementWindow span  `group:"With --database:" default:"7d" help:"Leave out the logged statements that the server says have not run for this long." placeholder:"SPAN"`

	After         string `group:"In place of files:" help:"A scratch database that your own tool has migrated." placeholder:"URL"`
	AfterPassword string `group:"In place of files:" help:"The password, to keep it out of that URL." placeholder:"TEXT"`
	AfterSchema   string `group:"In place of files:" help:"Its schema that stands for the default one, if that is not plain." placeholder:"NAME"`

	DBT       string `name:"dbt" group:"In place of files:" help:"The target folder of a changed dbt project, which is compared with its import." placeholder:"TARGET_DIR"`
	Namespace string `group:"With --dbt, where the project has several imports:" env:"-" help:"That of the import, in place of --connection." placeholder:"NAMESPACE"`
	Name      string `group:"With --dbt, where the project has several imports:" env:"-" help:"That of the import." placeholder:"NAME"`

	Var           []string `sep:"none" help:"A placeholder's value. May be repeated." placeholder:"NAME=VALUE"`
	Allow         []string `sep:"none" help:"A waiver, as in a comment. May be repeated." placeholder:"'KIND NAME: REASON'"`
	Strict        bool     `help:"Count it as a gap where a routine builds its SQL when it runs."`
	Format        string   `default:"text" enum:"text,json,markdown,github,sarif" help:"text, json, markdown, github or sarif."`
	JSON          bool     `help:"The same as --format json."`
	CachePolicy   string   `default:"live" enum:"live,cached,stored" help:"Where a connection's structure comes from: live, cached or stored."`
	CACertificate string   `name:"ca-certificate" help:"Trust this PEM file's authority for the databases." placeholder:"FILE"`
	remote
}

// checkInput has the migration, or else the database after it.
type checkInput struct {
	migration check.Migration
	after     *database.Reading
}

func (c *checkCommand) Run(program *Program) error {
	outcome, err := c.check(program)
	if err != nil {
		return err
	}
	outcome.Complete(c.Connection, c.Strict)
	found, gaps := len(outcome.Open()) > 0, len(outcome.Gaps) > 0
	switch {
	case c.JSON || c.Format == "json":
		return program.report(true, outcome, nil, found, gaps)
	case c.Format == "sarif":
		return program.report(true, outcome.SARIF(program.version()), nil, found, gaps)
	}
	lines := map[string]func() []string{"text": outcome.Text, "markdown": outcome.Markdown, "github": outcome.GitHub}[c.Format]
	return program.report(false, nil, lines(), found, gaps)
}

func (c *checkCommand) check(program *Program) (*report.Check, error) {
	if c.DBT != "" {
		return c.checkDBT()
	}
	input, err := c.readInput(program)
	if err != nil {
		return nil, err
	}
	if c.Connection == "" {
		return c.checkHere(program, input)
	}
	return c.askGateway(input)
}

func (c *checkCommand) readInput(program *Program) (input checkInput, err error) {
	switch {
	case c.Namespace != "" || c.Name != "":
		return input, errors.New("--namespace and --name go with --dbt")
	case (c.Connection == "") == (c.Database == ""):
		return input, errors.New("name the database with either --connection NAME or --database URL")
	case dburl.Is(c.Connection):
		return input, errors.New("--connection takes a connection's name: give a URL with --database")
	case (len(c.Files) == 0) == (c.After == ""):
		return input, errors.New("give either the migration's files or --after URL")
	case c.After != "":
		input.after, _, err = program.readDatabase("--after", c.After, c.AfterPassword, c.CACertificate)
		return input, err
	}
	input.migration.Variables = map[string]string{}
	for _, setting := range c.Var {
		name, value, found := strings.Cut(setting, "=")
		if !found {
			return input, errors.New("--var takes NAME=VALUE")
		}
		input.migration.Variables[strings.TrimPrefix(name, ":")] = value
	}
	input.migration.Files, err = program.readMigrations(c.Files)
	return input, err
}

const (
	checkFilesQuery = `query ($connection: String!, $files: [MigrationFile!]!, $variables: [MigrationVariable!], $schema: String, $waivers: [String!], $policy: CachePolicy!) {
  connection(name: $connection) {
    check: checkMigration(files: $files, variables: $variables, defaultNamespace: $schema, waivers: $waivers, cachePolicy: $policy) ` + report.CheckFields + `
  }
}` + report.Fragments
	checkAfterQuery = `query ($connection: String!, $structure: StructureInput!, $afterSchema: String, $schema: String, $waivers: [String!], $policy: CachePolicy!) {
  connection(name: $connection) {
    check: checkStructure(after: $structure, afterNamespace: $afterSchema, defaultNamespace: $schema, waivers: $waivers, cachePolicy: $policy) ` + report.CheckFields + `
  }
}` + report.Fragments
)

func (c *checkCommand) askGateway(input checkInput) (_ *report.Check, err error) {
	query, variables := checkFilesQuery, map[string]any{"connection": c.Connection, "schema": c.Schema, "waivers": c.Allow, "policy": strings.ToUpper(c.CachePolicy)}
	if input.after != nil {
		query, variables["afterSchema"] = checkAfterQuery, c.AfterSchema
		if variables["structure"], err = upload(input.after); err != nil {
			return nil, err
		}
	} else {
		var files, values []map[string]string
		for _, file := range input.migration.Files {
			files = append(files, map[string]string{"name": file.Name, "sql": file.SQL})
		}
		for name, value := range input.migration.Variables {
			values = append(values, map[string]string{"name": name, "value": value})
		}
		variables["files"], variables["variables"] = files, values
	}
	var data struct {
		Connection struct{ Check report.Check }
	}
	err = c.query(query, variables, &data)
	return &data.Connection.Check, err
}

func (c *checkCommand) checkHere(program *Program, input checkInput) (*report.Check, error) {
	db, err := program.databaseAt(c.Database, c.Password, c.CACertificate)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	// One schema in the URL is what --schema would say. Several go ahead of the database's own path.
	ctx, options := context.Background(), check.Options{DefaultNamespace: c.Schema, Waivers: c.Allow}
	if c.Schema == "" && len(db.SearchPath) == 1 {
		options.DefaultNamespace = db.SearchPath[0]
	}
	db.heedsPath = options.DefaultNamespace == ""
	target, err := c.localTarget(ctx, db)
	if err != nil {
		return nil, err
	}
	var found *check.Report
	if input.after != nil {
		found, err = target.CheckAfter(ctx, input.after, c.AfterSchema, options)
	} else if err = input.migration.Validate(target.Connection.Dialect); err == nil {
		found, err = target.Check(ctx, input.migration, options)
	}
	if err != nil {
		return nil, err
	}
	return report.Of(found), nil
}

func (c *checkCommand) localTarget(ctx context.Context, db *ownDatabase) (*check.Target, error) {
	reading, err := db.read()
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	structure, err := reading.Reduce(ctx, sources.Coverage{}, nil)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	target := &check.Target{Baseline: database.NewBaseline(structure, reading.Unseen), Connection: &catalog.Connection{}, Origin: sources.FromSource, Bill: budget.NewBill(ctx)}
	target.Connection.ID, target.Connection.Dialect = "local", db.Config.Dialect
	target.RoutineTexts = func(context.Context) (map[sources.ObjectID]string, error) { return reading.RoutineTexts(), nil }
	target.Connection.LogsByDefault, target.Connection.Pull = true, &schedule.Plan{QueryLog: c.QueryLog}
	reader := &querylog.Reader{Engine: db.engine(), Source: db.source(), Snapshot: structure.Snapshot, Window: time.Duration(c.StatementWindow), Now: time.Now()}
	target.Statements = querylog.FromSource(ctx, reader, target.Connection)
	return target, nil
}
