-- Partitions: kinds of key, inner streams, streams without a key, and purges.
@info(name = 'nested') partition with (sym of Trades) begin
  from Trades#reorder:bounded(sent, 600 ms)#window.length(3) select n, sym, avg(qty) as mean insert into #Means;
  from #Means[mean > 3]#window.lengthBatch(3) select sym, max(mean) as high, sum(n) as total insert into #Highs;
  from every a=#Highs -> b=#Means[mean < a.high] select a.sym, a.total, b.n insert into Dips;
  from #Means#window.length(2) as m join #Highs#window.length(1) as h select m.n, h.total insert into Inner;
  from Quotes[lots > 7] select count() as seen insert into Broadcast;
end;
partition with (qty < 4 as 'small' or qty > 2 as 'large' or price > 40 as 'dear' of Trades) begin
  from Trades select n, sum(qty) as total insert into Ranges;
end;
partition with (qty % 4 of Trades, lots % 4 of Quotes) begin
  from Trades select note, count() as seen group by note insert into Computed;
  from Quotes select sum(lots) as total insert into ComputedQuotes;
end;
@purge(idle.period = '1100 ms') partition with (qty of Trades, lots of Quotes) begin
  from Trades select qty, sum(n) as total insert into PurgedTotals;
  from Trades#reorder:bounded(sent, 2 sec) select n insert into PurgedReorder;
  from Trades#window.tumble(ts, 3 sec) select qty, count() as held insert into PurgedTumble;
  from Trades asof join Quotes time ts, quoted select n, bid insert into PurgedJoin;
  from Trades let total = sum(n) over (every 3 rows) select n, total insert into PurgedLet;
  from Trades select n output last every 900 ms insert into PurgedRate;
end;
