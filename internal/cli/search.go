package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/answer"
	"github.com/schemagate/schemagate/resolvers"
	"github.com/schemagate/schemagate/sources/dburl"
)

type searchCommand struct {
	Words      []string `arg:"" optional:"" help:"Words of a name or a description. Without any, all that passes the filters is listed."`
	Connection string   `help:"Only this connection's assets." placeholder:"NAME"`
	Kind       []string `help:"Only these kinds, such as table, field, routine, job or dashboard." placeholder:"KIND"`
	Owner      string   `help:"Only this owner's." placeholder:"NAME"`
	Tag        []string `sep:"none" help:"Only those with this tag. May be repeated." placeholder:"TAG"`
	Limit      int      `default:"20" help:"How many to print: 1,000 at most."`
	JSON       bool     `help:"Print JSON."`
	Database   string   `help:"A database's URL, as for inspect, in place of a gateway." placeholder:"URL"`
	signIn
	remote
}

func (c *searchCommand) Run(program *Program) error {
	if c.Limit < 1 || c.Limit > 1000 {
		return fmt.Errorf("--limit takes 1 to 1000, and not %d", c.Limit)
	}
	if slices.ContainsFunc(c.Words, func(word string) bool { return dburl.Is(word) && withoutPasswords(word, c.Words) != word }) {
		return errors.New("a URL was given in place of a word: put --database before it")
	}
	question := answer.Search{Text: strings.Join(c.Words, " "), Connection: c.Connection, Owner: c.Owner, Tags: c.Tag, Count: c.Limit}
	kinds := resolvers.EnumValues("AssetKind")
	for _, kind := range c.Kind {
		value := strings.ToUpper(strings.ReplaceAll(kind, "-", "_"))
		if !slices.Contains(kinds, value) {
			return fmt.Errorf("--kind takes %s, and not %q", strings.ToLower(strings.Join(kinds, ", ")), kind)
		}
		question.Kinds = append(question.Kinds, answer.AssetKind(value))
	}
	var found *answer.Answer
	var err error
	if c.Database == "" {
		found, err = question.Answer(context.Background(), c.ask)
	} else {
		found, err = program.answerHere(c.Database, c.signIn, func(ctx context.Context, here *local) (*answer.Answer, error) {
			if err := here.pull(ctx); err != nil {
				return nil, err
			}
			return question.Answer(ctx, here.ask)
		})
	}
	if err != nil {
		return err
	}
	lines := found.Whole()
	if found.Unlisted > 0 {
		lines = append(lines, fmt.Sprintf("… %d more: raise --limit.", found.Unlisted))
	}
	if c.JSON {
		program.printGaps(found)
	}
	return program.report(c.JSON, found.Data, lines, len(found.Lines) == 0, false)
}

type describeCommand struct {
	Connection  string `arg:"" help:"The connection's name, or a database's URL as for inspect."`
	Table       string `arg:"" help:"A table or view, such as orders or sales.orders."`
	CachePolicy string `default:"live" enum:"live,cached,stored" help:"Where the structure comes from: live, cached or stored."`
	JSON        bool   `help:"Print JSON."`
	signIn
	remote
}

func (c *describeCommand) Run(program *Program) error {
	question := answer.Describe{Table: c.Table}
	question.Connection, question.CachePolicy = c.Connection, answer.CachePolicy(strings.ToUpper(c.CachePolicy))
	var table *answer.Answer
	var err error
	if dburl.Is(c.Connection) {
		table, err = program.answerHere(c.Connection, c.signIn, func(ctx context.Context, here *local) (*answer.Answer, error) {
			return answer.Describe{Table: c.Table, Path: here.database.SearchPath}.Answer(ctx, here.ask)
		})
	} else {
		table, err = question.Answer(context.Background(), c.ask)
	}
	if err != nil {
		return err
	}
	return program.report(c.JSON, table.Data, table.Whole(), false, false)
}

// printGaps is for JSON, which has only what the API said.
func (p *Program) printGaps(a *answer.Answer) {
	for _, line := range a.Head {
		if strings.HasPrefix(line, "gap: ") {
			fmt.Fprintln(p.Stderr, oneLine(line))
		}
	}
}
