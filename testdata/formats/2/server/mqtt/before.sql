@source(type = 'mqtt', url = 'tcp://127.0.0.1:19210', topic = 'in/#')
define stream Input (n long, text string);
@sink(type = 'mqtt', url = 'tcp://127.0.0.1:19210', topic = 'out/{{n}}')
define stream Output (n long, text string);
from Input insert into Output;
