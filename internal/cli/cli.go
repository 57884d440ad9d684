// Package cli is the commands of the schemagate binary.
package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources"
)

// Program is what main gives every command.
type Program struct {
	Version string
	Drivers []sources.Driver
	// Pages is the web catalog, or nil.
	Pages          fs.FS
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

type commands struct {
	Serve    serveCommand    `cmd:"" help:"Run the gateway."`
	Inspect  inspectCommand  `cmd:"" help:"Print a database's tables and objects, as text, JSON, Markdown or a diagram. Needs no server."`
	Check    checkCommand    `cmd:"" help:"Print what a migration or a changed dbt project would break, with a gateway or without."`
	Diff     diffCommand     `cmd:"" help:"Print what differs between two connections or databases."`
	Search   searchCommand   `cmd:"" help:"Find tables, fields and other assets by their names and descriptions."`
	Describe describeCommand `cmd:"" help:"Print a table's fields, keys, indexes, notes and owner."`
	MCP      mcpCommand      `cmd:"" name:"mcp" help:"Serve a coding assistant over standard input and output, with a gateway or without."`
	Config   struct {
		Check configCheckCommand `cmd:"" help:"Report a config file's mistakes, or print its plan."`
	} `cmd:"" help:"Work with the config file."`

	Validate validateCommand `cmd:"" group:"Against a running gateway:" help:"Check a mapping file."`
	Impact   impactCommand   `cmd:"" group:"Against a running gateway:" help:"Print what breaks if a table or a field is dropped."`
	Import   struct {
		DBT importDBTCommand `cmd:"" name:"dbt" help:"Import a dbt project from its target folder."`
	} `cmd:"" group:"Against a running gateway:" help:"Send what another tool knows."`
	Run runCommand `cmd:"" group:"Against a running gateway:" help:"Run a command, and report it as a job's run."`

	Backup     backupCommand     `cmd:"" group:"Upkeep:" help:"Copy the embedded store to a file. Safe while serving."`
	Restore    restoreCommand    `cmd:"" group:"Upkeep:" help:"Make a data folder's store from a backup."`
	RotateKey  rotateKeyCommand  `cmd:"" group:"Upkeep:" help:"Encrypt every stored secret under a new key."`
	Completion completionCommand `cmd:"" group:"Upkeep:" help:"Print the script that completes commands and flags in bash, zsh or fish."`
	Version    versionCommand    `cmd:"" group:"Upkeep:" help:"Print the version."`
}

// exitCode is the error of a command that has said all that it has to say.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

const (
	exitFindings exitCode = 1
	// exitTrouble is an error, or an answer that may be incomplete.
	exitTrouble exitCode = 2
)

// Main runs a command and returns the process's exit code.
func Main(args []string, program *Program) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&commands{},
		kong.Name("schemagate"), kong.Description("A GraphQL gateway to the structure and the lineage of your databases."),
		kong.DefaultEnvars("SCHEMAGATE"), kong.Writers(program.Stdout, program.Stderr), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if args[0] == completeArgument && len(args) > 2 {
		complete(program.Stdout, parser.Model.Node, args[1], args[2:])
		return 0
	}
	command, err := parser.Parse(args)
	if err == nil {
		err = program.run(command)
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	fmt.Fprintln(program.Stderr, "schemagate:", withoutPasswords(err.Error(), args))
	return int(exitTrouble)
}

func (p *Program) run(command *kong.Context) error {
	slow, is := command.Selected().Target.Addr().Interface().(waiter)
	if !is {
		return command.Run(p)
	}
	watched, end := p.withProgress(slow.activity())
	defer end()
	return command.Run(watched)
}

type versionCommand struct{}

func (versionCommand) Run(program *Program) error {
	_, err := fmt.Fprintf(program.Stdout, "schemagate %s (%s, %s/%s)\n", program.version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func (p *Program) version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(p.Version, info.Main.Version)
	}
	return p.Version
}

func (p *Program) printJSON(value any) error {
	encoder := json.NewEncoder(p.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

var oneLine, plural = report.OneLine, report.Plural

// secretPatterns find a password in a URL, in Go's and Oracle's forms, and in a parameter. They take too much rather than too little.
var secretPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?s)://(.+@)`), regexp.MustCompile(`(?s)^[^:]*(:[^/].*@)`), regexp.MustCompile(`(?is)((?:password|pwd|token)\s*=.+)`),
}

// withoutPasswords is for an error that repeats an argument, as one about a misplaced or unquoted URL does.
func withoutPasswords(message string, args []string) string {
	for _, arg := range args {
		var secrets []string
		for _, pattern := range secretPatterns {
			if found := pattern.FindStringSubmatch(arg); found != nil {
				quoted := strconv.Quote(found[1])
				mask := "…"
				if strings.HasSuffix(found[1], "@") {
					mask = "…@"
				}
				secrets = append(secrets, found[1], mask, quoted[1:len(quoted)-1], mask)
			}
		}
		message = strings.NewReplacer(secrets...).Replace(message)
	}
	return message
}
