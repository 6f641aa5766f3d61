-- PostgreSQL's precedence, which is not that of tidb's own dialect.
select 1 + 2 || 3, 1 || 2 + 3, a || b like c || d, -2 ^ 2, -a ^ 2, 2 * 3 ^ 2, -1::text, a - -1;
--> Select{Body:SelectCore{Items:[((1 + 2) || 3), (1 || (2 + 3)), Like{X:(a || b) Pattern:(c || d)}, (-2 ^ 2), ((- a) ^ 2), (2 * (3 ^ 2)), (- Cast{X:1 Type:TypeName{Name:text}}), (a - -1)]}}
select not a = b, a = not b and c, not a is null, a or b and not c, a is null = b, a = b is true;
--> Select{Body:SelectCore{Items:[(not (a = b)), ((a = (not b)) and c), (not IsNull{X:a}), (a or (b and (not c))), (IsNull{X:a} = b), ((a = b) is not distinct from true)]}}
select a is distinct from b = c, a is not distinct from b, a isnull, a is not false, a in (1) = b;
--> Select{Body:SelectCore{Items:[(a is distinct from (b = c)), (a is not distinct from b), IsNull{X:a}, (a is distinct from false), (InList{X:a List:[1]} = b)]}}
select a between 1 and 2 and b, a not between b + 1 and c * 2 = d, a & 1 = 1, a | b & c, ~a << 2;
--> Select{Body:SelectCore{Items:[(Between{X:a Low:1 High:2} and b), (Between{X:a Low:(b + 1) High:(c * 2) Not:true} = d), ((a & 1) = 1), ((a | b) & c), ((~ a) << 2)]}}
select a like 'x!%' escape '!', a not ilike b, a ~~ b, a !~* b, a operator(pg_catalog.~) 'x' collate pg_catalog.default;
--> Select{Body:SelectCore{Items:[Like{X:a Pattern:'x!%' Escape:'!'}, Like{X:a Pattern:b Not:true IgnoreCase:true}, Like{X:a Pattern:b}, (a !~* b), (a ~ 'x')]}}
select j -> 'a' ->> 0 = 'x', j #>> '{a}', a @> array[1], a && b, j ? 'k';
--> Select{Body:SelectCore{Items:[(((j -> 'a') ->> 0) = 'x'), (j #>> '{a}'), (a @> Array{Elements:[1]}), (a && b), (j ? 'k')]}}
select a = any(b), a <> all(array[1, 2]), a like any(b), a in (select 1), a not in (select 1) or b, a > all (select 1);
--> Select{Body:SelectCore{Items:[Quantified{X:a Op:= Array:b}, Quantified{X:a Op:<> All:true Array:Array{Elements:[1, 2]}}, Quantified{X:a Op:~~ Array:b}, Quantified{X:a Op:= Query:Select{Body:SelectCore{Items:[1]}}}, (Quantified{X:a Op:<> All:true Query:Select{Body:SelectCore{Items:[1]}}} or b), Quantified{X:a Op:> All:true Query:Select{Body:SelectCore{Items:[1]}}}]}}
-- Literals and casts.
select 1, 2147483648, -2147483648, 9223372036854775808, 1.5, .5, 1e3, 10L, 1.5f, null, TRUE, $1;
--> Select{Body:SelectCore{Items:[1, 2147483648, -2147483648, 9223372036854775808.0, 1.5, .5, 1e3, 10L, 1.5f, null, true, $1]}}
select 'it''s', E'a\tb\x41\101\u00e9\uD83D\uDE00\'', $$a'b$$, $x$a$$b$x$, "Odd ""name""";
--> Select{Body:SelectCore{Items:['it''s', 'a	bAAé😀''', 'a''b', 'a$$b', Odd "name"]}}
select a::int::text, cast(a + 1 as double precision), a::numeric(10, 2), a::pg_catalog.regclass, a::text[], a::"char";
--> Select{Body:SelectCore{Items:[Cast{X:Cast{X:a Type:TypeName{Name:int}} Type:TypeName{Name:text}}, Cast{X:(a + 1) Type:TypeName{Name:double precision}}, Cast{X:a Type:TypeName{Name:numeric Modifiers:[10, 2]}}, Cast{X:a Type:TypeName{Name:regclass}}, Cast{X:a Type:TypeName{Name:text Array:true}}, Cast{X:a Type:TypeName{Name:char}}]}}
select date '2020-01-01', timestamp with time zone '2020-01-01', interval '1' day, time(3) '10:00', ts at time zone 'UTC' + x;
--> Select{Body:SelectCore{Items:[Cast{X:'2020-01-01' Type:TypeName{Name:date}}, Cast{X:'2020-01-01' Type:TypeName{Name:timestamp with time zone}}, Cast{X:'1 day' Type:TypeName{Name:interval}}, Cast{X:'10:00' Type:TypeName{Name:time Modifiers:[3]}}, (Call{Name:timezone Args:['UTC', ts]} + x)]}}
-- Arrays, rows and records.
select array[1, 2][1], a[1:2], a[:2], a[i:f(x)], array[]::int[], array[[1], [2]], array(select 1), (1, 2) < row(a, b), (f(x)).n;
--> Select{Body:SelectCore{Items:[Subscript{X:Array{Elements:[1, 2]} Index:1}, Subscript{X:a Index:1 Upper:2 Slice:true}, Subscript{X:a Upper:2 Slice:true}, Subscript{X:a Index:i Upper:Call{Name:f Args:[x]} Slice:true}, Cast{X:Array{} Type:TypeName{Name:int Array:true}}, Array{Elements:[Array{Elements:[1]}, Array{Elements:[2]}]}, Subquery{Kind:2 Query:Select{Body:SelectCore{Items:[1]}}}, (Row{Fields:[1, 2]} < Row{Fields:[a, b]}), Field{X:Call{Name:f Args:[x]} Name:n}]}}
-- Calls.
select count(*) filter (where a), count(distinct a), string_agg(a, ',' order by b desc nulls last), pg_catalog.left(a, 1), if(a, b, c);
--> Select{Body:SelectCore{Items:[Call{Name:count Star:true Filter:a}, Call{Name:count Args:[a] Distinct:true}, Call{Name:string_agg Args:[a, ','] OrderBy:[OrderItem{b Desc:true Nulls:2}]}, Call{Name:left Args:[a, 1]}, Call{Name:if Args:[a, b, c]}]}}
select percentile_cont(0.5) within group (order by a) filter (where b), math:abs(a), information_schema._pg_expandarray(a);
--> Select{Body:SelectCore{Items:[Call{Name:percentile_cont Args:[0.5] OrderBy:[OrderItem{a}] WithinGroup:true Filter:b}, Call{Namespace:math Name:abs Args:[a]}, Call{Namespace:information_schema Name:_pg_expandarray Args:[a]}]}}
select extract(EPOCH from a), position('a' || b in c), substring(a from 2 for 3), substring(a for 3), overlay(a placing b from 2);
--> Select{Body:SelectCore{Items:[Call{Name:extract Args:['epoch', a]}, Call{Name:position Args:[c, ('a' || b)]}, Call{Name:substring Args:[a, 2, 3]}, Call{Name:substring Args:[a, 1, 3]}, Call{Name:overlay Args:[a, b, 2]}]}}
select trim(a), trim(leading 'x' from a), trim(both from a), current_timestamp(3), current_schema(), exists (select 1), not exists (select 1);
--> Select{Body:SelectCore{Items:[Call{Name:btrim Args:[a]}, Call{Name:ltrim Args:[a, 'x']}, Call{Name:btrim Args:[a]}, Cast{X:Call{Name:current_timestamp} Type:TypeName{Name:timestamptz Modifiers:[3]}}, Call{Name:current_schema}, Subquery{Kind:1 Query:Select{Body:SelectCore{Items:[1]}}}, (not Subquery{Kind:1 Query:Select{Body:SelectCore{Items:[1]}}})]}}
select case when a then 1 else 2 end, case a when 1 then 2 end::text, ((select 1) + 1), ((select 1) union (select 2));
--> Select{Body:SelectCore{Items:[Case{Whens:[When{Cond:a Result:1}] Else:2}, Cast{X:Case{Operand:a Whens:[When{Cond:1 Result:2}]} Type:TypeName{Name:text}}, (Subquery{Query:Select{Body:SelectCore{Items:[1]}}} + 1), Subquery{Query:Select{Body:SetOperation{Op:union Left:SelectCore{Items:[1]} Right:SelectCore{Items:[2]}}}}]}}
-- Words that tidb reserves are plain names.
select key, rank, interval, long, time, value, t.order, load match, 1 as from from index;
--> Select{Body:SelectCore{Items:[key, rank, interval, long, time, value, t.order, load Alias:match, 1 Alias:from] From:TableRef{Table:index}}}
select a not between symmetric 2 and 1, (a, b) overlaps (c, d), make_interval(1, days => a + 1);
--> Select{Body:SelectCore{Items:[Between{X:a Low:2 High:1 Not:true Symmetric:true}, Call{Name:overlaps Args:[a, b, c, d]}, Call{Name:make_interval Args:[1, 0, 0, (a + 1)]}]}}
select a overlaps (c, d);
--> overlaps needs (start, end) or (start, length) on each side
--> | select a overlaps (c, d);
--> |          ^^^^^^^^
select make_interval(days => 1, days => 2);
--> make_interval takes each of years, months, weeks, days, hours, mins, secs once
--> | select make_interval(days => 1, days => 2);
--> |                                 ^^^^
select make_interval(minutes => 1);
--> syntax error at or near "minutes": expected years, months, weeks, days, hours, mins or secs
--> | select make_interval(minutes => 1);
--> |                      ^^^^^^^
