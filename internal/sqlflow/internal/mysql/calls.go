package mysql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/marino/ast"

	"github.com/schemagate/schemagate/internal/sqlflow/internal/model"
	"github.com/schemagate/schemagate/sources/lex"
)

// builtIn has the usual functions that MySQL and MariaDB share. A bare name is one of these even
// where a stored function has it too. Any other name may be a stored function's.
var builtIn = lex.NewSet(`abs adddate addtime ascii bin ceil ceiling char char_length character_length coalesce concat concat_ws
	connection_id conv convert convert_tz crc32 curdate current_date current_role current_time current_timestamp current_user curtime
	database date date_add date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear elt exp extract field find_in_set
	floor format found_rows from_days from_unixtime greatest hex hour if ifnull insert instr interval isnull json_array json_contains
	json_extract json_keys json_length json_object json_set json_type json_unquote json_valid last_day last_insert_id lcase least left
	length ln localtime localtimestamp locate log lower lpad ltrim makedate microsecond mid minute mod month monthname now nullif
	position pow power quarter quote rand regexp_replace regexp_substr repeat replace reverse right round row_count rpad rtrim schema
	sec_to_time second sha2 sign sleep space sqrt str_to_date strcmp subdate substr substring substring_index sysdate time time_format
	time_to_sec timediff timestamp timestampadd timestampdiff to_days trim truncate ucase unhex unix_timestamp upper user utc_date
	utc_timestamp uuid version week weekday year yearweek`)

func invocation(call *ast.FuncCallExpr) model.Invocation {
	return model.Invocation{Name: model.NewName(call.Schema.O, call.FnName.O), Count: len(call.Args)}
}

// mayBeStored also leaves out the parser's own names for operators and literals.
func mayBeStored(call *ast.FuncCallExpr) bool {
	return call.Schema.O != "" || !builtIn[call.FnName.L] && !strings.HasPrefix(call.FnName.L, "'") && !parsersOwn[call.FnName.L]
}

var parsersOwn = lex.NewSet(`dateliteral timeliteral timestampliteral char_func json_memberof nextval lastval setval`)

func userVariable(seen map[string]bool, name string) model.Name {
	name = "@" + strings.ToLower(name)
	seen[name] = true
	return model.Name{name}
}

// inRoutine is set where a bare name may be a variable.
func (l *lowerer) inRoutine() bool { return l.userVariables != nil }

// withoutColumns keeps what an expression reads beyond the row at hand.
func (l *lowerer) withoutColumns(terms model.Expr) model.Expr {
	return slices.DeleteFunc(terms, func(term model.Term) bool { return term.Column != nil && !l.inRoutine() })
}

func keyColumns(keys []*ast.IndexPartSpecification) (columns []string) {
	for _, term := range (&lowerer{}).expr(keys) {
		columns = append(columns, term.Column...)
	}
	return columns
}

// references is for a routine's statement that needs tables and reads no row, such as ALTER.
func references(node ast.StmtNode) (statements []model.Statement) {
	switch n := node.(type) {
	case *ast.AlterTableStmt:
		refer := model.Statement{Kind: model.Refer, Table: tableName(n.Table)}
		for _, spec := range n.Specs {
			column := spec.OldColumnName
			switch spec.Tp {
			case ast.AlterTableModifyColumn:
				column = spec.NewColumns[0].Name
			case ast.AlterTableAddColumns, ast.AlterTableDropColumn, ast.AlterTableRenameColumn, ast.AlterTableChangeColumn:
			default:
				continue
			}
			refer.Reshapes = true
			if column != nil && !spec.IfExists {
				refer.Columns = append(refer.Columns, bareName(column))
			}
		}
		for _, spec := range n.Specs {
			if part := neededPart(spec); part.Name != "" && !spec.IfExists {
				refer.Parts = append(refer.Parts, part)
			}
			if spec.Constraint != nil && !refer.Reshapes {
				refer.Columns = append(refer.Columns, keyColumns(spec.Constraint.Keys)...)
			}
		}
		return append([]model.Statement{refer}, renames(n)...)
	case *ast.DropIndexStmt:
		if !n.IfExists {
			return []model.Statement{{Kind: model.Refer, Table: tableName(n.Table), Parts: []model.Part{{Kind: model.IndexPart, Name: n.IndexName}}}}
		}
	case *ast.CreateIndexStmt:
		return []model.Statement{{Kind: model.Refer, Table: tableName(n.Table), Columns: keyColumns(n.IndexPartSpecifications)}}
	}
	model.Walk(node, func(node any) bool {
		if table, ok := node.(*ast.TableName); ok {
			statements = append(statements, model.Statement{Kind: model.Refer, Table: tableName(table)})
		}
		return true
	})
	return statements
}

// neededPart has no name where a clause needs none.
func neededPart(spec *ast.AlterTableSpec) model.Part {
	switch spec.Tp {
	case ast.AlterTableDropIndex:
		return model.Part{Kind: model.IndexPart, Name: spec.Name}
	case ast.AlterTableRenameIndex:
		return model.Part{Kind: model.IndexPart, Name: spec.FromKey.O}
	case ast.AlterTableIndexInvisible:
		return model.Part{Kind: model.IndexPart, Name: spec.IndexName.O}
	case ast.AlterTableDropForeignKey:
		return model.Part{Kind: model.ConstraintPart, Name: spec.Name}
	case ast.AlterTableDropCheck:
		return model.Part{Kind: model.ConstraintPart, Name: spec.Constraint.Name}
	}
	return model.Part{}
}
