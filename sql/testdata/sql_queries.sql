select distinct on (a) t.*, extremes(x) as (low, high) from s.t where a group by 1, b having c order by a desc nulls first, 2 limit 1 + 1 offset $1;
--> Select{Body:SelectCore{DistinctOn:[a] Items:[t.*, SelectItem{Call{Name:extremes Args:[x]} Aliases:[low, high]}] From:TableRef{Table:s.t} Where:a GroupBy:[1, b] Having:c} OrderBy:[OrderItem{a Desc:true Nulls:1}, OrderItem{2}] Limit:(1 + 1) Offset:$1}
select distinct a from t offset 2 rows fetch first row only;
--> Select{Body:SelectCore{Distinct:true Items:[a] From:TableRef{Table:t}} Limit:1 Offset:2}
select 1 having true limit all;
--> Select{Body:SelectCore{Items:[1] Having:true}}
select * from a, b cross join c join d using (k) full outer join e on x natural left join f;
--> Select{Body:SelectCore{Items:[*] From:Join{Left:TableRef{Table:a} Right:Join{Kind:1 Natural:true Left:Join{Kind:3 Left:Join{Left:Join{Left:TableRef{Table:b} Right:TableRef{Table:c}} Right:TableRef{Table:d} Using:[k]} Right:TableRef{Table:e} On:x} Right:TableRef{Table:f}}}}}
select * from a join b left join c on x on y, (d right join e on z);
--> Select{Body:SelectCore{Items:[*] From:Join{Left:Join{Left:TableRef{Table:a} Right:Join{Kind:1 Left:TableRef{Table:b} Right:TableRef{Table:c} On:x} On:y} Right:Join{Kind:2 Left:TableRef{Table:d} Right:TableRef{Table:e} On:z}}}}
select * from t asof left join q on t.ts >= q.ts asof join r asof on true;
--> Select{Body:SelectCore{Items:[*] From:Join{Asof:true Left:Join{Kind:1 Asof:true Left:TableRef{Table:t} Right:TableRef{Table:q} On:(t.ts >= q.ts)} Right:TableRef{Table:r Alias:TableAlias{Name:asof}} On:true}}}
select * from (values (1, 2), (3, 4)) v (a, b), lateral (select a) l, unnest(x) with ordinality as u (e, n), ((select 1) s cross join !S);
--> Select{Body:SelectCore{Items:[*] From:Join{Left:Join{Left:Join{Left:DerivedTable{Query:Select{Body:Values{Rows:[[1, 2], [3, 4]]}} Alias:TableAlias{Name:v Columns:[a, b]}} Right:DerivedTable{Lateral:true Query:Select{Body:SelectCore{Items:[a]}} Alias:TableAlias{Name:l}}} Right:FunctionTable{Call:Call{Name:unnest Args:[x]} Ordinality:true Alias:TableAlias{Name:u Columns:[e, n]}}} Right:Join{Left:DerivedTable{Query:Select{Body:SelectCore{Items:[1]}} Alias:TableAlias{Name:s}} Right:TableRef{Table:!S}}}}}
select 1 union all select 2 intersect select 3 intersect values (4) except table t order by 1 limit 2;
--> Select{Body:SetOperation{Op:except Left:SetOperation{Op:union All:true Left:SelectCore{Items:[1]} Right:SetOperation{Op:intersect Left:SetOperation{Op:intersect Left:SelectCore{Items:[2]} Right:SelectCore{Items:[3]}} Right:Values{Rows:[[4]]}}} Right:SelectCore{Items:[*] From:TableRef{Table:t}}} OrderBy:[OrderItem{1}] Limit:2}
(select 1 order by 1 limit 1) union (with w as (select 2) select * from w);
--> Select{Body:SetOperation{Op:union Left:Select{Body:SelectCore{Items:[1]} OrderBy:[OrderItem{1}] Limit:1} Right:Select{With:[CommonTable{Name:w Query:Select{Body:SelectCore{Items:[2]}}}] Body:SelectCore{Items:[*] From:TableRef{Table:w}}}}}
((select 1 limit 5)) order by 1;
--> Select{Body:Select{Body:SelectCore{Items:[1]} Limit:5} OrderBy:[OrderItem{1}]}
with recursive n (i) as materialized (select 1 union all select i + 1 from n) select * from n;
--> Select{With:[CommonTable{Name:n Columns:[i] Query:Select{Body:SetOperation{Op:union All:true Left:SelectCore{Items:[1]} Right:SelectCore{Items:[(i + 1)] From:TableRef{Table:n}}}}}] Recursive:true Body:SelectCore{Items:[*] From:TableRef{Table:n}}}
select rank() over w, sum(x) over (w rows between 2 preceding and current row) from t window p as (partition by a), w as (p order by b) order by lag(x) over p;
--> Select{Body:SelectCore{Items:[Call{Name:rank Over:WindowSpec{PartitionBy:[a] OrderBy:[OrderItem{b}]}}, Call{Name:sum Args:[x] Over:WindowSpec{PartitionBy:[a] OrderBy:[OrderItem{b}] Frame:Frame{Start:FrameBound{Kind:1 Offset:2} End:FrameBound{Kind:2}}}}] From:TableRef{Table:t}} OrderBy:[OrderItem{Call{Name:lag Args:[x] Over:WindowSpec{PartitionBy:[a]}}}]}
select avg(x) filter (where y) over (order by ts range between interval '1 min' preceding and unbounded following), f() over (groups 1 preceding);
--> Select{Body:SelectCore{Items:[Call{Name:avg Args:[x] Filter:y Over:WindowSpec{OrderBy:[OrderItem{ts}] Frame:Frame{Unit:1 Start:FrameBound{Kind:1 Offset:Cast{X:'1 min' Type:TypeName{Name:interval}}} End:FrameBound{Kind:4}}}}, Call{Name:f Over:WindowSpec{Frame:Frame{Unit:2 Start:FrameBound{Kind:1 Offset:1} End:FrameBound{Kind:2}}}}]}}
insert into t values (1, -2.5, 'a', null), (default, $1, '1'::int, 1 + 1);
--> Insert{Table:t Query:Select{Body:Values{Rows:[[1, -2.5, 'a', null], [default, $1, Cast{X:'1' Type:TypeName{Name:int}}, (1 + 1)]]}}}
insert into t as o (a, b) select * from s on conflict (a) do update set b = excluded.b, (c, d) = (1, default) where o.b < 1 returning *, a x;
--> Insert{Table:t Alias:o Columns:[a, b] Query:Select{Body:SelectCore{Items:[*] From:TableRef{Table:s}}} OnConflict:OnConflict{Columns:[a] Set:[Assignment{Column:b Value:excluded.b}, Assignment{Column:c Value:1}, Assignment{Column:d Value:default}] Where:(o.b < 1)} Returning:[*, a Alias:x]}
insert into t (select 1) on conflict do nothing;
--> Insert{Table:t Query:Select{Body:SelectCore{Items:[1]}} OnConflict:OnConflict{}}
insert into t values (1) union values (2);
--> Insert{Table:t Query:Select{Body:SetOperation{Op:union Left:Values{Rows:[[1]]} Right:Values{Rows:[[2]]}}}}
with w as (select 1) insert into t select * from w;
--> Insert{Table:t Query:Select{With:[CommonTable{Name:w Query:Select{Body:SelectCore{Items:[1]}}}] Body:SelectCore{Items:[*] From:TableRef{Table:w}}}}
update t x set a = a + 1 from s join u on p where q returning a;
--> Update{Table:t Alias:x Set:[Assignment{Column:a Value:(a + 1)}] From:Join{Left:TableRef{Table:s} Right:TableRef{Table:u} On:p} Where:q Returning:[a]}
delete from t using s where t.a = s.a;
--> Delete{Table:t Using:TableRef{Table:s} Where:(t.a = s.a)}
create table if not exists public.t (a int primary key, b varchar(10) not null default 'x' || 'y', c timestamp with time zone null);
--> DefineTable{Annotations:[Annotation{Name:PrimaryKey Elements:[Element{Value:'a'}]}] Name:t Columns:[ColumnDef{Name:a Type:TypeName{Name:int}}, ColumnDef{Name:b Type:TypeName{Name:varchar Modifiers:[10]} NotNull:true Default:('x' || 'y')}, ColumnDef{Name:c Type:TypeName{Name:timestamp with time zone}}] Create:true IfNotExists:true}
create table t (a int, b long, constraint k primary key (a, b));
--> DefineTable{Annotations:[Annotation{Name:PrimaryKey Elements:[Element{Value:'a'}, Element{Value:'b'}]}] Name:t Columns:[ColumnDef{Name:a Type:TypeName{Name:int}}, ColumnDef{Name:b Type:TypeName{Name:long}}] Create:true}
select a from t order by a fetch first 2 rows with ties;
--> Select{Body:SelectCore{Items:[a] From:TableRef{Table:t}} OrderBy:[OrderItem{a}] Limit:2 WithTies:true}
select a from t fetch first row with ties;
--> with ties needs an order by
--> | select a from t fetch first row with ties;
--> |                       ^^^^^
select j.a from (t join u using (a)) as j (b), (t cross join u) k;
--> Select{Body:SelectCore{Items:[j.a] From:Join{Left:DerivedTable{Query:Select{Body:SelectCore{Items:[*] From:Join{Left:TableRef{Table:t} Right:TableRef{Table:u} Using:[a]}}} Alias:TableAlias{Name:j Columns:[b]}} Right:DerivedTable{Query:Select{Body:SelectCore{Items:[*] From:Join{Left:TableRef{Table:t} Right:TableRef{Table:u}}}} Alias:TableAlias{Name:k}}}}}
select sum(a) over (order by a groups between 1 preceding and current row exclude ties) from t;
--> Select{Body:SelectCore{Items:[Call{Name:sum Args:[a] Over:WindowSpec{OrderBy:[OrderItem{a}] Frame:Frame{Unit:2 Start:FrameBound{Kind:1 Offset:1} End:FrameBound{Kind:2} Exclude:3}}}] From:TableRef{Table:t}}}
select sum(a) over (rows current row exclude others) from t;
--> syntax error at or near "others": expected current, group, ties or no
--> | select sum(a) over (rows current row exclude others) from t;
--> |                                              ^^^^^^
with x as (select 1) update t set a = 1 where a in (table x);
--> Update{With:[CommonTable{Name:x Query:Select{Body:SelectCore{Items:[1]}}}] Table:t Set:[Assignment{Column:a Value:1}] Where:Quantified{X:a Op:= Query:Select{Body:SelectCore{Items:[*] From:TableRef{Table:x}}}}}
with recursive x as (select 1) delete from t using x;
--> Delete{With:[CommonTable{Name:x Query:Select{Body:SelectCore{Items:[1]}}}] Recursive:true Table:t Using:TableRef{Table:x}}
select a from t order by a for no key update of t nowait limit 1;
--> Select{Body:SelectCore{Items:[a] From:TableRef{Table:t}} OrderBy:[OrderItem{a}] Limit:1}
select a from t for update skip locked;
--> skip locked is not supported
--> | select a from t for update skip locked;
--> |                            ^^^^
--> hint: rows are never locked; to take a row from a queue, use update or delete with returning
