@source(type = 'kafka', bootstrap.servers = '127.0.0.1:19210', topic.list = 'in', group.id = 'tests', threading.option = 'single.thread')
define stream Input (n long, text string);
@sink(type = 'kafka', bootstrap.servers = '127.0.0.1:19210', topic = 'out', key = '{{n}}')
define stream Output (n long, text string);
from Input insert into Output;
