-- Settings belong to one connection.
set statement_timeout = 120000;
show statement_timeout;
--| statement_timeout
--| 2min
set statement_timeout = 'soon';
--! invalid value

begin;
set local application_name = 'report';
select current_setting('application_name') as name;
--| name
--| report
commit;
show application_name;
--| application_name
--| ''

set time zone 'Asia/Tokyo';
show time zone;
--| TimeZone
--| Asia/Tokyo
set time zone 'Mars/Olympus';
--! invalid value

-- The server speaks only UTF-8.
set client_encoding = 'LATIN1';
show client_encoding;
--| client_encoding
--| UTF8

show stream;
--! did you mean "streams"
