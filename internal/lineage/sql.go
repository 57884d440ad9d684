package lineage

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/schemagate/schemagate/internal/lineage/identity"
	"github.com/schemagate/schemagate/internal/lineage/journal"
	"github.com/schemagate/schemagate/internal/sqlflow"
	"github.com/schemagate/schemagate/sources"
)

// SQLScope resolves the table names of one script.
type SQLScope func(name []sources.Identifier) *Node

// Table implements [sqlflow.Catalog].
func (find SQLScope) Table(name []sources.Identifier) *sources.Table {
	if n := find(name); n != nil {
		return n.Structure()
	}
	return nil
}

// Node returns nil for a nil reference, and for a table that is to be left out.
func (find SQLScope) Node(ref *sqlflow.TableRef) *Node {
	if ref == nil || len(ref.Name) == 0 {
		return nil
	}
	return find(ref.Name)
}

// Remembering looks each of an analysis's tables up once, however many flows name it.
func (find SQLScope) Remembering() SQLScope {
	type spelling struct {
		first *sources.Identifier
		parts int
	}
	found := map[spelling]*Node{}
	return func(name []sources.Identifier) *Node {
		key := spelling{&name[0], len(name)}
		n, known := found[key]
		if !known {
			n = find(name)
			found[key] = n
		}
		return n
	}
}

// ScopeAt takes every name for a dataset.
func (c *Compiler) ScopeAt(h identity.Defaults) SQLScope {
	return func(name []sources.Identifier) *Node { return c.Table(h.Dataset(name...)) }
}

// Analyze resolves a stored script.
func (c *Compiler) Analyze(script json.RawMessage, scope SQLScope) sqlflow.Analysis {
	var decoded sqlflow.Script
	if err := decoded.UnmarshalJSON(script); err != nil {
		return sqlflow.Analysis{Problem: "its SQL is not known"}
	}
	return c.ResolveSQL(&decoded, scope)
}

// WritesInto gives the fields of a table that some SQL writes, and the commands that do.
func WritesInto(table *Node, analysis sqlflow.Analysis, nodeOf func(*sqlflow.TableRef) *Node) (fields, commands []string) {
	for _, write := range analysis.Writes {
		if nodeOf(write.TableRef) == table {
			fields, commands = append(fields, write.Fields...), append(commands, write.Commands...)
		}
	}
	return fields, commands
}

// FlagsOf says how a flow uses its field.
func FlagsOf(flow sqlflow.Flow) PairFlags {
	return FlagIf(flow.Direct, FlowsDirectly) | FlagIf(flow.Guessed, Guessed)
}

// Script is SQL without its literals.
type Script struct {
	JSON       json.RawMessage
	ReadsTable bool
	// OnlyCalls is set where it names no table, and calls a routine that may.
	OnlyCalls bool
}

// ParseSQL is told whether the dialect is only a guess.
func (s *Service) ParseSQL(dialect sources.Dialect, guessed bool, sql string) Script {
	key := sha256.Sum256(fmt.Appendf(nil, "%s %t %s", dialect, guessed, sql))
	result, known := s.scripts.GetIfPresent(key)
	if !known {
		read := sqlflow.Parse
		if guessed {
			read = sqlflow.ParseGuessed
		}
		script := read(dialect, sql)
		names := namesIn(script)
		result = Script{journal.Encode(script), len(names.Reads) > 0, len(names.Reads)+len(names.Writes) == 0 && len(names.Calls) > 0}
		s.scripts.Set(key, result)
	}
	return result
}

// namesIn follows columns only as far as an ordinary statement needs, since tables are found without.
func namesIn(script *sqlflow.Script) sqlflow.Analysis {
	left := 100_000
	return script.ResolveWithin(nil, func(work int) bool {
		left -= work
		return left > 0
	})
}
