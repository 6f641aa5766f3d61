@source(type = 'http', receiver.url = 'http://127.0.0.1:19211/in')
define stream Input (n long, text string);
@sink(type = 'http', publisher.url = 'http://127.0.0.1:19210/out')
define stream Output (n long, text string);
from Input insert into Output;
