@app:name('demo')
--> App{Annotation:Annotation{Namespace:app Name:name Elements:[Element{Value:'demo'}]}}
@source(type = 'file', idle.period = 1 min, "quoted" = true, bare, @map(type = csv, """a "b" c""")) define stream S (ts timestamp, `a.b` double precision, xs int[]);
--> DefineStream{Annotations:[Annotation{Name:source Elements:[Element{Key:type Value:'file'}, Element{Key:idle.period Value:60000000us}, Element{Key:quoted Value:true}, Element{Value:'bare'}] Nested:[Annotation{Name:map Elements:[Element{Key:type Value:'csv'}, Element{Value:'a "b" c'}]}]}] Name:S Columns:[ColumnDef{Name:ts Type:TypeName{Name:timestamp}}, ColumnDef{Name:a.b Type:TypeName{Name:double precision}}, ColumnDef{Name:xs Type:TypeName{Name:int Array:true}}]}
define window W (a int) time(1 sec) output expired events;
--> DefineWindow{Name:W Columns:[ColumnDef{Name:a Type:TypeName{Name:int}}] Window:Step{Kind:1 Name:time Args:[1000000us]} Events:1}
define trigger T at every 1 hour 30 min;
--> DefineTrigger{Name:T Every:5400000000us}
define function f(x double) return double { let y = {"a": "}"}; x };
--> DefineFunction{Name:f Params:[ColumnDef{Name:x Type:TypeName{Name:double}}] Results:[ColumnDef{Type:TypeName{Name:double}}] Body: let y = {"a": "}"}; x }
define function g[expr] return long $$ data[0]; $$;
--> DefineFunction{Name:g Language:expr Results:[ColumnDef{Type:TypeName{Name:long}}] Body: data[0]; }
define aggregate e(xs double) return (lo double, hi double) { [min(xs), max(xs)] };
--> DefineFunction{Aggregate:true Name:e Params:[ColumnDef{Name:xs Type:TypeName{Name:double}}] Results:[ColumnDef{Name:lo Type:TypeName{Name:double}}, ColumnDef{Name:hi Type:TypeName{Name:double}}] Body: [min(xs), max(xs)] }
define aggregation A from S select sum(x) as total group by k aggregate by ts every sec...hour;
--> DefineAggregation{Name:A Input:StreamInput{Stream:S} Items:[Call{Name:sum Args:[x]} Alias:total] GroupBy:[k] By:ts Units:[0, 1, 2]}
-- Siddhi's precedence.
from S select not a == b, a < b == c < d, a == b in T, not a is null, a + b * -c, a or b and c, a not in (1, 2), a between 1 and 2 and b;
--> StreamQuery{Input:StreamInput{Stream:S} Selection:Selection{Items:[((not a) = b), ((a < b) = (c < d)), InTable{Cond:(a = b) Table:T}, (not IsNull{X:a}), (a + (b * (- c))), (a or (b and c)), InList{X:a List:[1, 2] Not:true}, (Between{X:a Low:1 High:2} and b)]}}
from S select "text", 7L, 4d, -5 sec, 1.5 min, math:abs(a), and(a), count(*), cast(a, 'long'), cast(a as long), [1, 2], a[last - 1].b, case when a then 1 end;
--> StreamQuery{Input:StreamInput{Stream:S} Selection:Selection{Items:['text', 7L, 4.0, -5000000us, 90000000us, Call{Namespace:math Name:abs Args:[a]}, Call{Name:and Args:[a]}, Call{Name:count Star:true}, Call{Name:cast Args:[a, 'long']}, Cast{X:a Type:TypeName{Name:long}}, Array{Elements:[1, 2]}, a[last - 1].b, Case{Whens:[When{Cond:a Result:1}]}]}}
from S[a > 1]#reorder:bounded(ts, 200 ms)#window.tumble(ts, 1 day) with (fill = true) select a as b group by a having b order by b desc limit 1 offset 2 output last every 3 events insert all events into O partition by a % 10;
--> StreamQuery{Input:StreamInput{Stream:S Steps:[Step{Filter:(a > 1)}, Step{Kind:2 Namespace:reorder Name:bounded Args:[ts, 200000us]}, Step{Kind:1 Name:tumble Args:[ts, 86400000000us] Options:[Option{Name:fill Value:true}]}]} Selection:Selection{Items:[a Alias:b] GroupBy:[a] Having:b OrderBy:[OrderItem{b Desc:true}] Limit:1 Offset:2} Rate:OutputRate{Kind:2 Events:3} Output:Output{Events:2 Target:O PartitionBy:(a % 10)}}
from A as a unidirectional left outer join B#window.length(1) as b on a.k == b.k within 1, 2 per 'days' update or insert into T set T.x = 1 on T.k == k;
--> StreamQuery{Input:JoinInput{Kind:1 Left:StreamInput{Stream:A Alias:a Unidirectional:true} Right:StreamInput{Stream:B Steps:[Step{Kind:1 Name:length Args:[1]}] Alias:b} On:(a.k = b.k) Range:AggregationRange{From:1 To:2 Per:'days'}} Output:Output{Action:3 Target:T Set:[Assignment{Table:T Column:x Value:1}] On:(T.k = k)}}
from A window join B on A.k == B.k between -5 sec and 0 sec with (max_delayed_time = 1 sec) where x delete T for expired events on y;
--> StreamQuery{Input:JoinInput{Engine:window Left:StreamInput{Stream:A} Right:StreamInput{Stream:B} On:(A.k = B.k) Window:JoinWindow{Low:-5000000us High:0us} Options:[Option{Name:max_delayed_time Value:1000000us}]} Where:x Output:Output{Action:1 Events:1 Target:T On:y}}
from A full snapshot join B#reorder:kslack(ts) with (match = 'all');
--> StreamQuery{Input:JoinInput{Engine:snapshot Kind:3 Left:StreamInput{Stream:A} Right:StreamInput{Stream:B Steps:[Step{Kind:2 Namespace:reorder Name:kslack Args:[ts]}]} Options:[Option{Name:match Value:'all'}]}}
from A left semi join B on a == b time A.ts, B.ts;
--> StreamQuery{Input:JoinInput{Engine:left semi Left:StreamInput{Stream:A} Right:StreamInput{Stream:B} On:(a = b) Time:[A.ts, B.ts]}}
from S cross section L by a, b time ts trigger key count 5 or wait 2 sec last batch only where x;
--> StreamQuery{Input:StreamInput{Stream:S} Section:CrossSection{Name:L Keys:[a, b] Time:ts Trigger:SectionTrigger{Kind:3 Count:5 OrWait:2000000us} LastBatchOnly:true} Where:x}
from A merge B time ts since '2020-01-01' with (max_wait = 1 sec) let x = sum(v) over w, y = f() over (until v > 1 timeout 1 sec), z = 1 window w as (by k every 10 min aligned '12:00');
--> StreamQuery{Input:MergeInput{Streams:[StreamInput{Stream:A}, StreamInput{Stream:B}] Options:[Option{Name:max_wait Value:1000000us}]} Time:TimeClause{Column:ts From:'2020-01-01'} Let:[LetColumn{Name:x Call{Name:sum Args:[v]} Over:Over{By:[k] Kind:1 Size:600000000us Aligned:'12:00'}}, LetColumn{Name:y Call{Name:f} Over:Over{Kind:3 Until:(v > 1) Timeout:1000000us}}, LetColumn{Name:z 1}]}
from every (a=A -> b=B[x > a.x]<2:5>) -> not C for 1 sec -> d=D or e=E within 1 min select a.x insert into O;
--> StreamQuery{Input:PatternInput{Stages:[PatternEvery{Stages:[PatternStage{Input:StreamInput{Stream:A Alias:a}}, PatternStage{Input:StreamInput{Stream:B Steps:[Step{Filter:(x > a.x)}] Alias:b} Count:PatternCount{Min:2 Max:5}}]}, PatternStage{Input:StreamInput{Stream:C} Absent:true For:1000000us}, PatternLogical{Op:or Left:PatternStage{Input:StreamInput{Stream:D Alias:d}} Right:PatternStage{Input:StreamInput{Stream:E Alias:e}}}] Within:60000000us} Selection:Selection{Items:[a.x]} Output:Output{Target:O}}
from every a=A, b=B+, c=C? insert into O;
--> StreamQuery{Input:PatternInput{Sequence:true Stages:[PatternEvery{Stages:[PatternStage{Input:StreamInput{Stream:A Alias:a}}]}, PatternStage{Input:StreamInput{Stream:B Alias:b} Count:PatternCount{Min:1 Max:-1}}, PatternStage{Input:StreamInput{Stream:C Alias:c} Count:PatternCount{Max:1}}]} Output:Output{Target:O}}
partition with (k of A, x < 1 as 'low' or x > 1 or y as 'high' of B) begin from A select case when x then 1 end insert into #I; @info(name = 'q') from #I insert into O; end;
--> Partition{Keys:[PartitionKey{Stream:A Value:k}, PartitionKey{Stream:B Ranges:[PartitionRange{Cond:(x < 1) Label:low}, PartitionRange{Cond:((x > 1) or y) Label:high}]}] Queries:[StreamQuery{Input:StreamInput{Stream:A} Selection:Selection{Items:[Case{Whens:[When{Cond:x Result:1}]}]} Output:Output{Target:#I}}, StreamQuery{Annotations:[Annotation{Name:info Elements:[Element{Key:name Value:'q'}]}] Input:StreamInput{Stream:#I} Output:Output{Target:O}}]}
partition with (k of A) (from A insert into O; from !A insert into P;);
--> Partition{Keys:[PartitionKey{Stream:A Value:k}] Queries:[StreamQuery{Input:StreamInput{Stream:A} Output:Output{Target:O}}, StreamQuery{Input:StreamInput{Stream:!A} Output:Output{Target:P}}]}
-- On demand.
from T on a > 1 select a;
--> StreamQuery{Input:StreamInput{Stream:T} On:(a > 1) Selection:Selection{Items:[a]}}
select "A" as sym insert into T;
--> StreamQuery{Selection:Selection{Items:['A' Alias:sym]} Output:Output{Target:T}}
update T set T.a = 1 on T.b == "x";
--> StreamQuery{Output:Output{Action:2 Target:T Set:[Assignment{Table:T Column:a Value:1}] On:(T.b = 'x')}}
delete T on T.a == 1;
--> StreamQuery{Output:Output{Action:1 Target:T On:(T.a = 1)}}
from S[a is not true and b is distinct from c + 1];
--> StreamQuery{Input:StreamInput{Stream:S Steps:[Step{Filter:((a is distinct from true) and (b is distinct from (c + 1)))}]}}
