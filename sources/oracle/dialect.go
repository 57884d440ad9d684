package oracle

import (
	"errors"
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
	"github.com/schemagate/schemagate/sources/syntax"
)

func init() {
	sources.Register(sources.Traits{
		Dialect: sources.Oracle, Title: "Oracle", Rank: 30, Schemes: []string{"oracle"},
		Port: 1521, DatabaseTitle: "Service name", Check: checkConfig,
		Tables: sources.FoldUpper, Fields: sources.FoldUpper, UserIsSchema: true, DatabaseIgnoresCase: true,
		SQL: syntax.SQL{
			Family: syntax.PLSQL,
			Tokens: syntax.Tokens{QStrings: true, WordSigns: "#"},
			Names: syntax.Names{
				PseudoColumns: strings.Fields(`rowid rownum level sysdate systimestamp uid ora_rowscn nextval currval sqlcode sqlerrm
					dbtimezone sessiontimezone`),
				Dual: true, AlwaysRecursive: true,
			},
			Queries: syntax.Queries{PivotKeepsQuotes: true},
		},
	})
}

// The library pastes the service name into a descriptor unescaped.
var serviceName = regexp.MustCompile(`^[A-Za-z0-9_.$#-]+$`)

func checkConfig(c sources.Config) error {
	switch {
	case !serviceName.MatchString(c.Database):
		return errors.New("an Oracle service name holds only letters, digits and _ . $ # -")
	case c.Password == "":
		return errors.New("password is required for Oracle")
	}
	return nil
}
