package lex

import (
	"regexp"
	"strings"

	"github.com/schemagate/schemagate/sources"
)

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// reserved has the words that any engine reserves, since quotes that are not needed do no harm.
var reserved = NewSet(`access accessible add all alter analyse analyze and any array as asc asensitive asymmetric audit authorization
	autoincrement backup before begin between bigint binary blob both break browse bulk by call cascade case cast change char character
	check checkpoint close cluster clustered coalesce collate collation column comment commit compress compute concurrently condition
	connect constraint contains containstable continue convert create cross cube cume_dist current current_catalog current_date
	current_path current_role current_schema current_time current_timestamp current_user cursor database databases date day_hour
	day_microsecond day_minute day_second dbcc deallocate dec decimal declare default deferrable delayed delete dense_rank deny desc
	describe deterministic disk distinct distinctrow distributed div do double drop dual dump each else elseif empty enclosed end errlvl
	escape escaped except exclusive exec execute exists exit explain external extract false fetch file fillfactor first_value float float4
	float8 for force foreign freetext freetexttable freeze from full fulltext function generated get goto grant group grouping groups
	having high_priority holdlock hour_microsecond hour_minute hour_second identified identity identity_insert identitycol if ignore ilike
	immediate in increment index infile initial initially inner inout insensitive insert int int1 int2 int3 int4 int8 integer intersect
	interval into io_after_gtids io_before_gtids is isnull iterate join json_array json_exists json_object json_query json_table json_value
	key keys kill lag last_value lateral lead leading leave left level library like limit linear lineno lines listagg load localtime
	localtimestamp lock long longblob longtext loop low_priority manual match maxextents maxvalue mediumblob mediumint mediumtext merge
	middleint minus minute_microsecond minute_second mlslabel mod mode modifies modify national natural no_write_to_binlog noaudit nocheck
	nocompress nonclustered normalize not nothing notnull nowait nth_value ntile null nullif number numeric of off offline offset offsets on
	online only open opendatasource openquery openrowset openxml optimize optimizer_costs option optionally or order out outer outfile
	over overlaps parallel partition pctfree percent percent_rank pivot placing plan precision prepare primary print prior proc procedure
	public purge qualify raiserror range rank raw read read_write reads readtext real reconfigure recursive references regexp release
	rename repeat replace replication require resignal resource restore restrict return returning revert revoke right rlike rollback rollup
	row row_number rowcount rowguidcol rowid rownum rows rule save schema schemas second_microsecond select sensitive separator session
	session_user set setuser share show shutdown signal similar size skip smallint some spatial specific sql sql_big_result
	sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl start starting statistics stored straight_join successful
	symmetric synonym sysdate system system_user table tablesample terminated textsize then tinyblob tinyint tinytext to top trailing tran
	transaction trigger trim true truncate try_convert tsequal uescape uid undo union unique unlock unnest unpivot unsigned update
	updatetext usage use user using utc_date utc_time utc_timestamp validate values varbinary varchar varchar2 varcharacter variadic
	varying verbose view virtual waitfor when whenever where while window with write writetext xor year_month zerofill`)

// Identifier writes a name for the engine's SQL, in quotes only where it may need them.
func Identifier(dialect *sources.Traits, name string) string {
	if plainName.MatchString(name) && !reserved[strings.ToLower(name)] && Folding(dialect).Fold(name) == name {
		return name
	}
	return dialect.Quote(name)
}

// TableName writes a table's name, without the namespace in which bare names are found.
func TableName(rules *sources.NameRules, id sources.TableID) string {
	dialect := rules.Dialect.Traits()
	if id.Namespace == "" || id.Namespace == rules.DefaultNamespace {
		return Identifier(dialect, id.Name)
	}
	return Identifier(dialect, id.Namespace) + "." + Identifier(dialect, id.Name)
}
