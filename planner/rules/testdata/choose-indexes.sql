define stream Trades (ts timestamp, sym string, price double, qty long);
@PrimaryKey('sym') @Index('cap') define table Ref (sym string, sector string, cap double);

from Trades as t join Ref as r on t.sym == r.sym select sector insert into Out;
from Trades as t join Ref as r on r.sector == t.sym select cap insert into Out;
from Trades[(Ref.cap between price and price + 1) in Ref] select sym insert into Out;
from Trades delete Ref on Ref.cap != price;
