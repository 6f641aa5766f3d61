-- What @snapshot needs. A test only checks the annotation, and touches no file.
define stream S (sym string, n long);

@info(name = 'total') @snapshot(dir = 'snapshots', every = 1000)
from S select sum(n) as total insert into Totals;

@info(name = 'by_symbol') @snapshot(dir = 'snapshots', every = 1000)
partition with (sym of S) begin from S select sym, sum(n) as total insert into BySymbol; end;

partition with (sym of S) begin
  @info(name = 'inner') @snapshot(dir = 'snapshots', every = 1000) from S insert into Out;
end;
--! they have one snapshot

@info(name = 'q') @snapshot(dir = 'snapshots', every = 0) from S insert into Out;
--! a number of rows above zero

@info(name = 'q') @snapshot(every = 10) from S insert into Out;
--! needs a directory

@info(name = 'q') @snapshot(folder = 'snapshots', every = 10) from S insert into Out;
--! has no setting "folder"

@info(name = '../q') @snapshot(dir = 'snapshots', every = 10) from S insert into Out;
--! that of a file

@info(name = 'qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq') @snapshot(dir = 'snapshots', every = 10) from S insert into Out;
--! that of a file
