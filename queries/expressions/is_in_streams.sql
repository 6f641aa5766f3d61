-- "is" tells null from false and from other values, which a streaming comparison cannot.
define stream Doors (open bool, code int);
insert into Doors values (true, 1), (false, null), (null, 2);

from Doors select open is false as shut, open is not true as unsure, code is not distinct from null as blank, code is distinct from 1 as other;
--| shut | unsure | blank | other
--| f    | f      | f     | f
--| t    | t      | t     | t
--| f    | t      | f     | t

-- A name of the select list is not a column yet.
from Doors select code + 1 as next, next * 2 as twice;
--! no column "next"
