package query

import (
	"strings"

	"github.com/schemagate/schemagate/sources/lex"
	"github.com/schemagate/schemagate/sources/syntax"
)

var (
	// units are those of an interval.
	units = lex.NewSet(`year years quarter quarters month months week weeks day days hour hours minute minutes second seconds
		millisecond milliseconds microsecond microseconds nanosecond nanoseconds`)
	// otherDateParts are what else a date function takes for a unit.
	otherDateParts = lex.NewSet(`y yy yyy yyyy yr yrs q qq qtr qtrs m mm mon mons w wk ww woy wy weekofyear d dd dayofmonth dow dw dayofweek
		weekday doy dy dayofyear yearday h hh hr hrs mi min mins n s ss sec secs ms msec us usec ns epoch epoch_second epoch_millisecond
		epoch_microsecond epoch_nanosecond isoweek isoyear weekiso week_iso dayofweekiso dayofweek_iso dow_iso yearofweek yearofweekiso
		decade decades dec decs century centuries c cent cents millennium millennia mil mils timezone timezone_hour timezone_minute
		msecs msecond mseconds millisec millisecs millisecon usecs usecond useconds microsec microsecs nsec nsecs nsecond nseconds nanosec nanosecs
		epoch_seconds epoch_milliseconds epoch_microseconds epoch_nanoseconds weekofyeariso weekofyear_iso weekday_iso dw_iso tzh tzm`)

	// The functions that take a unit before two values, before one, after two, and after one.
	unitThenTwo = lex.NewSet(`dateadd datediff date_add date_diff date_sub timeadd timediff timestampadd timestampdiff timestamp_add timestamp_diff`)
	unitThenOne = lex.NewSet(`date_part date_trunc datepart datename datetrunc pgdate_part`)
	twoThenUnit = lex.NewSet(`date_diff datetime_diff time_diff timestamp_diff`)
	oneThenUnit = lex.NewSet(`date_trunc datetime_trunc time_trunc timestamp_trunc last_day`)

	typeWords = lex.NewSet(`smallint int integer bigint int2 int4 int8 decimal numeric real float float4 float8 double boolean bool char character
		nchar bpchar varchar nvarchar text date datetime time timetz timestamp timestamptz super varbyte tinyint bignumeric
		bigdecimal json jsonb uuid ipaddress binary varbinary string interval`)

	// options say how a function works, and name no value.
	options = lex.NewSet(`ignore respect nulls on overflow error truncate with without count null absent unique keys format json encoding
		utf8 empty array object wrapper conditional unconditional keep omit quotes scalar string true false unknown conversion wellformed
		pretty ascii strict prune when`)

	// keepsFields are the functions whose result, or its elements, has the fields of their arguments or of those's elements.
	keepsFields = lex.NewSet(`array array_agg array_concat array_concat_agg array_reverse array_distinct collect_list collect_set any_value arbitrary
		first last first_value last_value nth_value lag lead min max max_by min_by coalesce ifnull nvl if iff unnest explode explode_outer
		inline inline_outer`)

	// isSyntax are written like functions, and are no routine anywhere.
	isSyntax = lex.NewSet(`any all some struct row nullif greatest least trim grouping rollup cube table`)

	aggregates = lex.NewSet(`count countif sum avg mean min max median mode listagg any_value arbitrary first last every some any corr kurtosis skew
		skewness variance product histogram checksum grouping grouping_id group_concat hll minhash max_by min_by try_sum try_avg geometric_mean
		bit_and bit_or bit_xor bool_and bool_or logical_and logical_or map_union std arrayagg`)
)

func isAggregate(function string) bool {
	kind, _, _ := strings.Cut(function, "_")
	switch kind {
	case "approx", "stddev", "var", "variance", "covar", "regr", "percentile", "collect", "count", "hll":
		return true
	}
	return aggregates[function] || strings.HasSuffix(function, "_agg")
}

// keywordArgument is the place of the argument that is a unit, a type or a name, and no value. It is
// negative where there is none. The parser stands at the parenthesis.
func (p *Parser) keywordArgument(function string) int {
	switch function {
	case "extract", "xmlelement":
		if p.Is(2, "from", "(") || p.Is(2, ",") && p.Dialect.DatePartsFirst || function == "xmlelement" {
			return 0
		}
	case "raise":
		if p.Dialect.Family == syntax.SQLite {
			return 0
		}
	case "convert":
		if typeWords[p.Key(1)] && p.Dialect.DatePartsFirst {
			return 0
		}
	case "normalize", "normalize_and_casefold":
		return 1
	default:
		if unitThenTwo[function] || unitThenOne[function] || twoThenUnit[function] || oneThenUnit[function] || function == "trunc" {
			return p.datePart(function)
		}
	}
	return -1
}

func (p *Parser) datePart(function string) int {
	starts := []int{p.At + 1}
	for i := p.At + 1; i < p.closers[p.At]; i = p.After(i) {
		if p.keys[i] == "," {
			starts = append(starts, i+1)
		}
	}
	isUnit := func(place int) bool {
		key, then := p.KeyAt(starts[place]), p.KeyAt(starts[place]+1)
		if token := p.Tokens.At(starts[place]); token.Kind == lex.Quoted && p.Dialect.DollarNames {
			key = strings.ToLower(token.Text)
		}
		return (units[key] || otherDateParts[key]) && (then == "," || then == ")" || key == "week" && then == "(")
	}
	first, last := p.Dialect.DatePartsFirst, p.Dialect.DatePartsLast
	switch count := len(starts); {
	case count < 2:
	case last && twoThenUnit[function] && count == 3 && isUnit(2):
		return 2
	case last && oneThenUnit[function] && isUnit(1), first && function == "last_day", p.Dialect.DollarNames && function == "trunc" && units[p.KeyAt(starts[1])]:
		return 1
	case first && (unitThenTwo[function] && count == 3 || unitThenOne[function]) && isUnit(0):
		return 0
	}
	return -1
}
