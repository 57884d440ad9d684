package model

import (
	"strings"

	"github.com/schemagate/schemagate/sources/lex"
)

// commonFunctions are the built-in ones that users call. One that is missing here only costs a little room.
var commonFunctions = lex.NewSet(`count sum avg min max array_agg string_agg bool_and bool_or every bit_and bit_or stddev stddev_pop
	stddev_samp variance var_pop var_samp corr mode percentile_cont percentile_disc any_value row_number rank dense_rank percent_rank
	cume_dist ntile lag lead first_value last_value nth_value
	abs ceil ceiling floor round trunc sign mod div power pow sqrt cbrt exp ln log log10 pi random degrees radians sin cos tan asin acos
	atan atan2 gcd lcm scale width_bucket
	lower upper initcap length char_length character_length octet_length bit_length concat concat_ws format left right lpad rpad btrim
	ltrim rtrim substr substring strpos position overlay replace translate repeat reverse split_part starts_with ascii chr md5 sha224
	sha256 sha384 sha512 encode decode convert convert_from convert_to to_hex quote_ident quote_literal quote_nullable parse_ident
	normalize hashtext hashtextextended get_byte set_byte get_bit set_bit regexp_replace regexp_match regexp_matches regexp_like
	regexp_count regexp_substr regexp_split_to_array regexp_split_to_table string_to_array string_to_table
	now age clock_timestamp statement_timestamp transaction_timestamp timeofday date_trunc date_part date_bin extract timezone isfinite
	make_date make_time make_timestamp make_timestamptz make_interval justify_days justify_hours justify_interval to_char to_date
	to_number to_timestamp date time timestamp timestamptz interval text int2 int4 int8 float4 float8 numeric bool name oid
	array_append array_prepend array_cat array_length array_lower array_upper array_dims array_ndims array_fill array_position
	array_positions array_remove array_replace array_to_string array_to_json cardinality unnest generate_series generate_subscripts
	to_json to_jsonb row_to_json isempty lower_inc upper_inc lower_inf upper_inf range_merge range_agg int4range int8range numrange
	daterange tsrange tstzrange enum_first enum_last enum_range num_nulls num_nonnulls
	to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery setweight ts_rank ts_rank_cd ts_headline strip
	nextval currval setval lastval gen_random_uuid uuidv4 uuidv7 current_setting set_config current_database current_schema
	current_schemas current_query version txid_current format_type obj_description col_description to_regclass to_regtype to_regproc
	to_regprocedure to_regnamespace to_regrole has_table_privilege has_schema_privilege has_column_privilege has_function_privilege
	inet_client_addr host network family masklen point box circle polygon path area center radius width height xpath xmlagg`)

// IsCommon reports whether a function, in lower case, is likely to be a built-in one.
func IsCommon(function string) bool {
	if kind, _, found := strings.Cut(function, "_"); found && (kind == "pg" || kind == "json" || kind == "jsonb") {
		return commonOfKind[strings.TrimPrefix(function, kind+"_")] || kind == "pg"
	}
	return commonFunctions[function]
}

// commonOfKind follow json_ and jsonb_.
var commonOfKind = lex.NewSet(`agg object_agg build_object build_array object array_length each each_text extract_path extract_path_text
	object_keys populate_record populate_recordset to_record to_recordset array_elements array_elements_text typeof strip_nulls set
	set_lax insert pretty path_exists path_match path_query path_query_array path_query_first`)
