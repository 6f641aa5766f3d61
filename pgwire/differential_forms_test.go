//go:build unix

package pgwire_test

// A kind is a type of SQL, and also the name of the column of that type in every table.
type kind = byte

const allKinds = "ilfsbtdvaj"

var typeNames = map[kind]string{
	'i': "int", 'l': "bigint", 'f': "float8", 's': "text", 'b': "bool",
	't': "timestamptz", 'd': "date", 'v': "interval", 'a': "int[]", 'j': "jsonb",
}

// texts has the values of each kind. The fractions are exact in binary, so that sums are the same in any order.
var texts = map[kind][]string{
	'i': {"-7", "-2", "-1", "0", "1", "1", "2", "2", "3", "5", "12"},
	'l': {"-9", "-1", "0", "1", "2", "3", "4", "100"},
	'f': {"-2.5", "-0.5", "0", "0.25", "0.5", "1", "1.5", "2", "3.75", "10"},
	's': {"", "a", "ab", "ab", "Ab c", " b ", "a,b,,c", "naïve", "12", "a_%", "x\ny"},
	'b': {"true", "false"},
	't': {"2024-01-31 00:00:00Z", "2024-02-29 23:59:59.5Z", "2024-03-10 07:30:00Z", "2023-12-31 12:00:00.123456Z", "1999-01-03 04:05:06Z"},
	'd': {"2024-01-31", "2024-02-29", "2023-01-01", "2020-12-31", "1969-07-20"},
	'v': {"0", "1 day", "90 minutes", "-1 day 02:00", "1 year 2 months", "1.5 seconds", "3 4:05:06", "1-6", "-1 month"},
	'a': {"{}", "{1}", "{1,2,3}", "{3,1,1}", "{2,NULL}"},
	'j': {`{}`, `{"a": 1}`, `{"a": {"b": [1, 2]}, "ab": "x"}`, `{"a": null}`, `[1, "a", true]`, `[]`, `["ab", {"a": 2}]`},
}

// forms has the expressions of each kind. In one, $i stands for any expression of the kind i, and #i for a constant.
// $x is of the form's own kind, and $y of any one kind that has an order. A form that starts with ! may fail, or
// round differently in its last bit, and so is not used where the plan decides which rows reach it.
var forms = map[kind][]string{
	'i': {
		"$i + $i", "$i - $i", "$i * #i", "- $i", "abs($i)", "!$i / $i", "!$i % $i", "$i / 2", "$i % 3", "!mod($i, $i)",
		"$i & $i", "$i | $i", "$i # $i", "~ $i", "$i << 2", "$i >> 1", "gcd($i, $i)::int", "$b::int", "$l::int", "$f::int", "!$s::int",
		"length($s)", "octet_length($s)", "position($s in $s)", "strpos($s, #s)", "ascii($s)", "regexp_count($s, 'a.')",
		"$d - $d", "cardinality($a)", "array_length($a, 1)", "$a[$i]", "array_position($a, $i)", "!jsonb_array_length($j)",
		"num_nulls($y, $i)", "width_bucket($f, 0, 4, 4)", "($i * 1.5)::int",
	},
	'l': {"$l + $i", "$l - $l", "$l * #i", "!$l / $i", "$l % 4", "$i::bigint", "abs($l)", "$f::bigint", "extract(year from $d)::bigint"},
	'f': {
		"$f + $f", "$f - $i", "$f * #f", "$l * $f", "!$f / $f", "$f / 4", "abs($f)", "- $f + 1", "$i::float8", "sign($f)",
		"floor($f)", "ceil($f)", "round($f)", "trunc($f)", "!sqrt($f)", "!ln($f)", "!exp($f)", "!power($f, #i)",
		"date_part('dow', $t)", "date_part('doy', $d)", "date_part('week', $t)", "date_part('isoyear', $d)", "date_part('quarter', $d)",
		"date_part('hour', $t)", "date_part('hour', $v)", "date_part('month', $v)", "!date_part('second', $t)", "!date_part('epoch', $v)",
		"!($i / nullif($i, 0.0))::float8", "round($i / 4.0)::float8",
	},
	's': {
		"$s || $s", "$s || $i", "upper(translate($s, 'ï', 'i'))", "concat($s, $i, $d)", "concat_ws('-', $s, $s, $l)", "left($s, $i)", "right($s, $i)",
		"substr($s, $i)", "!substr($s, $i, $i)", "substring($s from 'a(.)')", "btrim($s)", "ltrim($s, #s)", "trim(trailing 'b' from $s)",
		"lpad($s, $i % 9, $s)", "rpad($s, $i % 9)", "repeat($s, $i % 3)", "replace($s, $s, #s)", "reverse($s)", "translate($s, 'ab', 'x')",
		"!split_part($s, #s, $i)", "!overlay($s placing #s from $i)", "md5($s)", "quote_literal($s)", "format('%s:%L', $i, $s)",
		"regexp_replace($s, '[ab]+', '<\\&>', 'g')", "regexp_substr($s, '.b')", "$i::text", "$b::text", "$d::text", "$t::text", "$v::text", "$a::text",
		"array_to_string($a, '+')", "array_to_string(string_to_array($s, ','), '|', '*')", "jsonb_typeof($j)", "$j #>> '{a,b,0}'", "$j ->> 'ab'",
		"to_char($t, 'Dy DD Mon YYYY HH12:MI:SS.MS AM')", "to_char($d, 'IYYY-IW-ID FMDDth')", "to_char($i, 'FM999th')", "to_char($i, 'S0999')",
		"to_char($i / 4.0, '990.99')", "to_char($i / 4.0, 'FM999.99')", "to_char($i, '99MI')", "to_char($i, 'SG999')", "to_char($i, 'RN')",
		"to_char($i, '99V9')", "to_char($l, '9.99EEEE')", "to_char($l, '9,999PR')", "to_char($l + 123456, 'FM999-999')", "to_char($i / 4.0, 'fm90d0')", "to_hex($i)",
	},
	'b': {
		"$y = $y", "$y <> $y", "$y < $y", "$y >= $y", "$i = $l", "$i < $f", "$d < $t", "$y is distinct from $y", "$y is null", "$j is not null",
		"$y between $y and $y", "$y not between symmetric $y and $y", "$y in ($y, #y)", "$y not in (#y, $y, #y)",
		"$i in (1, 2, 3, 5, 8, 13, 21, null)", "($i, $s) < ($i, $s)", "($i, $b) = ($i, $b)", "($i, $l) between (#i, #l) and ($i, $l)",
		"$b and $b", "$b or $b", "not $b", "$b is true", "$b is not false", "$b is unknown",
		"$s like 'a%'", "$s ilike '%B_'", "$s not like '_'", "$s ~ '^x.y|b$'", "$s !~* 'A'", "$s similar to '(a|x)%'", "starts_with($s, $s)",
		"$i = any ($a)", "$i > all ($a)", "$i <> all ('{1,2,3,4,5,6,7,8,9,10,11,12}'::int[])", "$a @> $a", "$a && $a",
		"$j ? $s", "$j @> #j", "$j ?| array['a', 'c']", "$j @? '$.a.b[*] ? (@ > 1)'", "($t, $t) overlaps ($t, $t)",
	},
	't': {
		"$t + $v", "$t - $v", "$d::timestamptz", "date_trunc('week', $t)", "date_trunc('hour', $t)", "date_trunc('quarter', $t)",
		"date_trunc('day', $t, 'America/New_York')", "$t::timestamptz(0)", "$t::timestamptz(2)", "to_timestamp($l)",
		"($t at time zone 'Asia/Tokyo') at time zone 'PST'", "($d + $v) at time zone 'Europe/Berlin'",
		"date_bin('15 minutes', $t, timestamptz '1960-01-01 00:05Z')",
	},
	'd': {"$d + $i", "$d - $i", "$t::date", "($d + $v)::date", "!make_date(2024, $i, $i)", "to_date(to_char($d, 'YYYYDDD'), 'YYYYDDD')"},
	'v': {
		"$v + $v", "$v - $v", "- $v", "$v * ($i % 5)", "$v / 2", "$t - $t", "age($t, $t)", "justify_hours($v)", "justify_interval($v)",
		"make_interval(days => $i, mins => $i)", "date_trunc('hour', $v)", "$v::interval(0)",
	},
	'a': {"array[$i, $i]", "$a || $a", "$a || $i", "array_prepend($i, $a)", "array_remove($a, $i)", "array_replace($a, $i, $i)", "$a[$i:$i]", "array_positions($a, $i)"},
	'j': {
		"$j -> 'a'", "jsonb_build_array($j, 1) -> $i", "$j #> '{a,b}'", "!$j - $s", "!$j - array['a', 'b']", "!$j #- '{0}'", "jsonb_strip_nulls($j)", "to_jsonb($a)", "to_jsonb($i)",
		"jsonb_insert(jsonb_build_array($j, 1), array[coalesce($i, 0)::text], #j, $b)",
		"jsonb_build_array($i, $b, $d)", "jsonb_build_object('a', $j)", "jsonb_path_query_array($j, '$[*].a')",
	},
}

// commonForms are of every kind that has an order.
var commonForms = []string{
	"coalesce($x, $x)", "nullif($x, $x)", "greatest($x, $x)", "least($x, #x, $x)",
	"case when $b then $x else $x end", "case when $b then $x when $b then #x end", "case $i when 1 then $x when $i then $x else #x end",
}

// aggregateForms have the same result whatever order the rows come in. They also serve as window functions.
var aggregateForms = []string{
	"count(*)", "count($y)", "sum($i)", "sum($l)", "sum($f)", "avg($i)", "avg($f)", "min($s)", "max($t)", "min($d)", "max($i)",
	"bool_and($b)", "bool_or($b)", "bit_or($i)", "count(*) filter (where $b)", "sum($i) filter (where $b)",
}

// groupForms do not serve as window functions.
var groupForms = []string{
	"count(distinct $y)", "count(distinct $v)", "sum(distinct $i)", "var_pop($i)", "stddev_samp($i)", "sum($i) / nullif(sum($l), 0)",
	"percentile_cont(0.25) within group (order by $f)", "percentile_disc(0.5) within group (order by $s)", "mode() within group (order by $i)",
}

// rankForms need an order without ties, and peerForms do not.
var (
	rankForms = []string{"row_number()", "ntile(3)", "lag($y)", "lead($i, 2, 0)", "first_value($y)", "last_value($s)", "nth_value($i, 2)"}
	peerForms = []string{"rank()", "dense_rank()", "percent_rank()", "cume_dist()"}
)
