-- Each kind of trigger.
define trigger Periodic at every 1300 ms;
define trigger Scheduled at '*/3 * * * * ?';
define trigger Started at 'start';
from Periodic select triggered_time, count() as ticks insert into Ticks;
from Scheduled join Trades#window.length(2) select triggered_time, n insert into Samples;
from Started select triggered_time insert into Starts;
{{define "logged"}}
define trigger Later at every 700 ms;
{{end}}
{{define "continued"}}
from Started select triggered_time insert into LaterStarts;
{{end}}
