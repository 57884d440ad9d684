package model

// Routine is code that lives in a database: a function, procedure, event, trigger or view, or the
// expressions of a policy, index or default.
//
// A variable is read as a [Term.Column] or [Term.Row], and expanded as an [Item.Of]: "total",
// "new.coupon", "label.total", "@total", "$1". The resolver tells it from a column, by Conflict.
// A table variable is a temporary [Create], as in a script.
type Routine struct {
	// Name may qualify the parameters.
	Name string `json:"n,omitempty"`
	// Parameters are also known as $1, $2 and so on. The columns of RETURNS TABLE are Out ones.
	Parameters []Variable `json:"args,omitempty"`
	// Returns is the type of the result, or of each of its rows.
	Returns Type        `json:"gives,omitzero"`
	Body    []Statement `json:"do,omitempty"`

	// OwnPath is set where Path, which may be empty, replaces the database's search path.
	OwnPath bool     `json:"ownPath,omitempty"`
	Path    []string `json:"path,omitempty"`
	// HomeFirst is set where a bare name is looked for in the code's own namespace before any other.
	HomeFirst bool     `json:"home,omitempty"`
	Conflict  Conflict `json:"clash,omitempty"`
	// ByID is set where the engine binds the body's names once, when the code is made.
	ByID bool `json:"byId,omitempty"`
	// TypesByID is the same for the types of the parameters and the result.
	TypesByID bool `json:"typesById,omitempty"`
	// HidesOuts is set where Out parameters only name the result, and are no variables.
	HidesOuts bool `json:"noOuts,omitempty"`
	// AsOwner is set for PostgreSQL's SECURITY DEFINER.
	AsOwner bool `json:"asOwner,omitempty"`
	// OverRow is set where the body sees the columns of the table that the code belongs to.
	OverRow bool `json:"overRow,omitempty"`

	// Trigger is set for a trigger. ForTriggers is set for a function that triggers run, and that
	// sees their rows as "new" and "old".
	Trigger     *Trigger `json:"on,omitempty"`
	ForTriggers bool     `json:"forTriggers,omitempty"`
	// Words, in lower case, are those of its strings and unread parts that the catalog knew. [Reading] gathers them.
	Words []string `json:"words,omitempty"`
}

// Conflict says what a name means that is both a variable's and a column's.
type Conflict uint8

// The rules. Their numbers are stored.
const (
	// ColumnWins in SQL functions and PL/SQL.
	ColumnWins Conflict = 0
	// VariableWins in MySQL and T-SQL.
	VariableWins Conflict = 1
	// Ambiguous is an error, as in PL/pgSQL.
	Ambiguous Conflict = 2
)

// Trigger is the head of a trigger. Its table is the one that the code belongs to.
type Trigger struct {
	// Events are INSERT, UPDATE, DELETE and TRUNCATE.
	Events []string `json:"events,omitempty"`
	// Columns are those of UPDATE OF.
	Columns []string `json:"cols,omitempty"`
	When    Expr     `json:"when,omitempty"`
	// Rows are the variables that hold one row, as "new" and "old". Tables are the names of all changed
	// rows, as T-SQL's "inserted" and "deleted". Both are spelled as the body's names are.
	Rows   []string `json:"rows,omitempty"`
	Tables []string `json:"tables,omitempty"`
	// Runs is the function, where the trigger has no body. [Routine.Words] has those of its arguments.
	Runs Name `json:"runs,omitempty"`
}

// Variable is a parameter, a local variable or a cursor.
type Variable struct {
	Name string `json:"n,omitempty"`
	Type Type   `json:"t,omitzero"`
	Mode Mode   `json:"mode,omitempty"`
	// Value is the first one.
	Value Expr `json:"x,omitempty"`
	// Cursor is a cursor's query, which sees Parameters.
	Cursor     *Query     `json:"q,omitempty"`
	Parameters []Variable `json:"args,omitempty"`
	// Alias is the variable that this is another name for.
	Alias Name `json:"alias,omitempty"`
}

// Mode is the way that a parameter's value goes.
type Mode uint8

// The modes. Their numbers are stored.
const (
	In    Mode = 0
	Out   Mode = 1
	InOut Mode = 2
)

// Type is a declared type. With none, a variable takes the shape of what is put in it, as a record does.
type Type struct {
	// Name may be a built-in type, a user's, or a table, whose row is then meant. One that is certainly
	// built in may have the namespace [BuiltIn], and is then spelled as the catalog writes it.
	Name  Name   `json:"n,omitempty"`
	Copy  Copies `json:"of,omitempty"`
	Array bool   `json:"array,omitempty"`
}

// BuiltIn is the namespace of the engine's own types.
const BuiltIn = "pg_catalog"

// Copies says what a [Type] is taken from.
type Copies uint8

// What a type's name is. The numbers are stored.
const (
	// OwnName is a type's.
	OwnName Copies = 0
	// RowOf is a table's or a cursor's: %ROWTYPE.
	RowOf Copies = 1
	// TypeOf is a column's or a variable's: %TYPE.
	TypeOf Copies = 2
)

// Invocation is a call of a routine, which may be a built-in one.
type Invocation struct {
	Name Name `json:"n"`
	// Count is the number of arguments, or AnyCount.
	Count int `json:"args,omitempty"`
	// Common is set where a built-in function has the name too.
	Common bool `json:"common,omitempty"`
	// RunsText is set where the function runs SQL that it is given in a string, as dblink does.
	RunsText bool `json:"text,omitempty"`
	// Named are the parameters that it passes by name.
	Named []string `json:"named,omitempty"`
	// Hints, which may be left out, tell overloads apart: for each argument by position, the Column
	// that it is, the Type that it has, the Labels that it spells, or else nothing.
	Hints []Term `json:"hints,omitempty"`
}

// AnyCount is for a call whose number of arguments says nothing, as with EXEC.
const AnyCount = -1

// Arm is one way through a [Branch].
type Arm struct {
	// When is evaluated if no earlier arm was taken.
	When Expr `json:"when,omitempty"`
	// Else is set on a last arm that is taken whenever it is reached.
	Else bool `json:"else,omitempty"`
	// Test is what When asks of the trigger that runs the code, if anything.
	Test *Test       `json:"test,omitempty"`
	Body []Statement `json:"do,omitempty"`
}

// Test is a condition on a trigger. One of All, Any and Fact is set, or none where it cannot be decided.
type Test struct {
	All []Test `json:"all,omitempty"`
	Any []Test `json:"any,omitempty"`
	// Fact is tested for being one of Values.
	Fact   Fact     `json:"fact,omitempty"`
	Values []string `json:"in,omitempty"`
	Not    bool     `json:"not,omitempty"`
}

// Fact is something that is known of a trigger.
type Fact uint8

// The facts. Their numbers are stored.
const (
	Event          Fact = 1
	TableName      Fact = 2
	TableNamespace Fact = 3
)

// Evaluating is the statement for an expression whose value goes nowhere, as in RAISE or PRINT.
func Evaluating(e Expr) []Statement {
	if len(e) == 0 {
		return nil
	}
	return Running(&Query{Shape: e})
}

// Setting is the statement for "variable := value". The variable may be a field: new.total.
func Setting(variable Name, value Expr) Statement {
	return Statement{Kind: Set, Into: []Name{variable}, Query: &Query{Items: []Item{{Expr: value}}}, Single: true}
}

// Calling is the statement for CALL and EXEC. It is unread wherever the procedure is not known.
func Calling(procedure Invocation, arguments Expr) []Statement {
	statements := Unseen("a procedure")
	statements[0].Call, statements[0].Query = &procedure, &Query{Shape: arguments}
	return statements
}

// ReturnsOwnRow reports whether a Return gives just a trigger's "new" or "old".
func (s *Statement) ReturnsOwnRow() bool {
	if !s.Single || len(s.Query.Items) != 1 || len(s.Query.Items[0].Expr) != 1 {
		return false
	}
	term := s.Query.Items[0].Expr[0]
	return len(term.Column) == 1 && term.Field == "" && (term.Column[0] == "new" || term.Column[0] == "old")
}
