define stream Trades (ts long, sym string, price double, volume long);

-- The driver repeats the next line for each number from 1 to 100.
from Trades[volume == ${n} and price > 250] select ts, sym, price * ${n} as notional insert into Out;
