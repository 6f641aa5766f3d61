@source(type = 'file', file.uri = 'file:broker/in.log', @map(type = 'json'))
define stream Input (n long, text string);
@sink(type = 'file', file.uri = 'broker/out/rows', @map(type = 'jsonl', row.id = 'id'))
define stream Output (n long, text string);
from Input insert into Output;
