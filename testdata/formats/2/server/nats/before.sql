@source(type = 'nats', server.urls = 'nats://127.0.0.1:19210', destination = 'in.>')
define stream Input (n long, text string);
@sink(type = 'nats', server.urls = 'nats://127.0.0.1:19210', destination = 'out')
define stream Output (n long, text string);
from Input insert into Output;
