-- Each structure of let.
from Trades
let d = deque('string', if(flag, push_back(note), push_front(sym)), if(size(acc) > 6, if(qty > 4, pop_back(), pop_front()))) over (by sym),
    v = vector('long', push_back(n), if(qty == 2, put(1, n * 100)), if(qty == 7, remove(0)), if(qty == 9, pop_back())) over (by sym)
select n, elements(d) as a, front(d) as b, back(before(d)) as c, elements(v) as e, get(v, 2, -1L) as f, empty(before(v)) as g insert into Lists;
from Trades
let s = hash_set('int', if(n % 4 == 0, remove(qty), add(qty))) over (by flag),
    m = hash_map('string', 'double', put(note, price), if(qty == 1, remove('odd lot'))) over (by sym)
select n, elements(s) as a, contains(before(s), qty) as b, keys(m) as c, elements(m) as e, size(m) as f insert into Hashes;
from Trades
let s = tree_set('string', add(note), if(n == 12, clear())),
    m = tree_map('int', 'string', if(n % 5 != 0, put(qty, note), remove(qty))) over (by sym)
select n, elements(s) as a, keys(m) as b, elements(before(m)) as c, floor_key(m, 5) as e, ceiling_key(m, 5) as f insert into Trees;
from Trades time ts
let total = sum(qty) over (by sym every 3 sec), seen = tree_set('long', add(total)) over (by sym)
select n, elements(seen) as totals insert into AfterAWindow;
partition with (sym of Trades) begin
  from Trades let d = deque('long', push_back(n), if(size(acc) > 5, pop_front())) over (by flag) select n, elements(d) as latest insert into BySym;
end;
