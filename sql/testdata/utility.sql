set extra_float_digits = -3;
--> Set{Name:extra_float_digits Value:-3}
SET LOCAL search_path TO "$user", Public;
--> Set{Name:search_path Value:$user, public Local:true}
set time zone 'UTC';
--> Set{Name:timezone Value:UTC}
set session characteristics as transaction isolation level read committed, read only;
--> Set{Name:transaction Value:isolation level read committed, read only Modes:session characteristics as transaction}
reset all;
--> Set{Name:all Default:true Reset:true}
show transaction isolation level;
--> Show{Name:transaction_isolation}
begin isolation level serializable read only;
--> Transaction{Kind:BEGIN ReadOnly:true}
end;
--> Transaction{Kind:COMMIT}
rollback to savepoint s;
--> Transaction{Kind:ROLLBACK Savepoint:s}
release s;
--> Transaction{Kind:RELEASE Savepoint:s}
declare c binary no scroll cursor with hold for subscribe S where a = "b";
--> Declare{Name:c Binary:true Hold:true Query:Subscribe{Stream:S Where:(a = b)}}
fetch forward 10 from c;
--> Fetch{Cursor:c Count:10}
move all in c;
--> Fetch{Cursor:c Count:1 All:true Move:true}
close all;
--> Close{}
deallocate prepare p;
--> Deallocate{Name:p}
discard temporary;
--> Discard{What:temp}
copy S (a, b) from stdin with csv header delimiter as ';' force not null a, b;
--> Copy{Table:S Columns:[a, b] From:true Options:[CopyOption{Name:format Value:csv}, CopyOption{Name:header Value:true}, CopyOption{Name:delimiter Value:;}, CopyOption{Name:force_not_null Columns:[a, b]}]}
copy (from S select "x" as a) to stdout (format CSV, header, force_quote *);
--> Copy{Query:StreamQuery{Input:StreamInput{Stream:S} Selection:Selection{Items:['x' Alias:a]}} Options:[CopyOption{Name:format Value:csv}, CopyOption{Name:header Value:true}, CopyOption{Name:force_quote Value:*}]}
explain (analyze, format json) select 1;
--> Explain{Analyze:true Format:json Statement:Select{Body:SelectCore{Items:[1]}}}
explain partition with (k of S) begin from S insert into O; end;
--> Explain{Statement:Partition{Keys:[PartitionKey{Stream:S Value:k}] Queries:[StreamQuery{Input:StreamInput{Stream:S} Output:Output{Target:O}}]}}
explain q;
--> Explain{Name:q}
drop query if exists 'a b', c cascade;
--> Drop{Kind:query Names:[a b, c] IfExists:true Cascade:true}
truncate table t;
--> Truncate{Tables:[t]}
flush S;
--> Flush{Stream:S}
checkpoint;
--> Checkpoint{}
advance clock by 1 min 500 ms;
--> AdvanceClock{By:60500000us}
prepare p (pg_catalog.oid, text[]) as update t set a = $1;
--> Prepare{Name:p Types:[TypeName{Name:oid}, TypeName{Name:text Array:true}] Statement:Update{Table:t Set:[Assignment{Column:a Value:$1}]}}
prepare p as flush;
--> prepare takes a select, insert, update, delete or merge
--> | prepare p as flush;
--> |              ^^^^^
execute p('1', array['a']);
--> Execute{Name:p Args:['1', Array{Elements:['a']}]}
lock table only public.t, u in share row exclusive mode nowait;
--> Needless{Command:lock table Tables:[public.t, u]}
