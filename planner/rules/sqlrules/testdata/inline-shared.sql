with once as (select k from s) select k from once;
with twice as (select k from s) select k from twice where k in (select k + 1 from twice);
