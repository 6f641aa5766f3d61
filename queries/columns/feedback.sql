-- Columns that feed one another: a group by a value that waits, structures that read each other, and a scan that widens.
define stream Bids (ts long, price double, size long);
from Bids time ts
let peers = count() over (by above every 1 sec), above = price > avg(price) over (every 1 sec),
    depth = tree_map('double', 'long', if(size > 0, put(price, size), remove(price))),
    best = back(depth), was = get(before(depth), best, 0),
    tops = hash_set('double', add(best)), standing = contains(depth, front(tops)),
    total = scan(0, acc + price)
select peers, best, was, standing, total
insert into Out;
insert into Bids values (0, 1.5, 10), (1, 1.5, 20), (2, 4, 5), (3, 1.5, 0);
insert into Bids values (1000, 9, 1);
select * from Out;
--| peers | best | was | standing | total
--| 3     | 1.5  | 0   | true     | 1.5
--| 3     | 1.5  | 10  | true     | 3
--| 1     | 4    | 0   | true     | 7
--| 3     | 4    | 5   | false    | 8.5
from Bids let s = hash_set('long', add(size)), known = contains(s, max(size)) over (every 2 rows) insert into Wrong;
--! waits for a window
from Bids let x = scan(0L, sum(acc)) over (every 2 rows) insert into Wrong;
--! cycle
