"""Uses a server through one Python driver: drivers.py DRIVER PORT. Prints "ok" if all went well."""

import asyncio
import datetime as dt
import io
import json
import sys
from collections.abc import Callable
from urllib.parse import urlsplit

DEFINE = """define stream Every (b bool, i int, l long, f float, d double, s string,
    ts timestamp, day date, t time, span interval, xs double[], o object)"""
MOMENT = dt.datetime(2024, 2, 29, 9, 30, 0, 123456, dt.timezone.utc)
DOCUMENT = {"a": [1, None]}
PLAIN = (True, -7, 2**40, 1.5, 0.1, "it's é\\", MOMENT, MOMENT.date(), MOMENT.time(),
         dt.timedelta(days=1, seconds=5), [1.5, None])
INSERT = f"insert into Every values ({', '.join(['%s'] * 12)})"


def same(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def use_psycopg2(url: str) -> None:
    import psycopg2
    from psycopg2.extras import Json

    with psycopg2.connect(url) as conn, conn.cursor() as cur:
        cur.execute(DEFINE)
        live = conn.cursor("live")
        live.execute("subscribe Every where i > 0")
        cur.executemany(INSERT, [(*PLAIN, Json(DOCUMENT)), (None,) * 12])
        cur.execute("select * from Every")
        same(cur.fetchall(), [(*PLAIN, DOCUMENT), (None,) * 12])
        cur.copy_from(io.StringIO("1\tx\n2\t\\N\n"), "Every", columns=("i", "s"))
        same([row[1] for row in live.fetchmany(10)], [1, 2])
        out = io.StringIO()
        cur.copy_expert("copy (select i, s from Every where i > 0) to stdout csv", out)
        same(out.getvalue(), "1,x\n2,\n")
        try:
            cur.execute("select nothing from Every")
        except psycopg2.errors.UndefinedColumn as error:
            same(error.diag.statement_position, "8")
            print("ok")


def use_psycopg(url: str) -> None:
    import psycopg
    from psycopg.types.json import Jsonb

    with psycopg.connect(url) as conn, conn.cursor() as cur, conn.cursor("live") as live:
        cur.execute(DEFINE)
        live.execute("subscribe Every where i > %s", [0])
        cur.executemany(INSERT, [(*PLAIN, Jsonb(DOCUMENT)), (None,) * 12])
        for binary in (False, True):
            same(cur.execute("select * from Every", binary=binary).fetchall(), [(*PLAIN, DOCUMENT), (None,) * 12])
        with cur.copy("copy Every (i, s) from stdin") as copy:
            copy.write_row((1, "x"))
            copy.write_row((2, None))
        same([row[1] for row in live.fetchmany(10)], [1, 2])
        with cur.copy("copy (select i, s from Every where i > 0) to stdout (format binary)") as copy:
            copy.set_types(["int4", "text"])
            same(list(copy.rows()), [(1, "x"), (2, None)])
        info = psycopg.types.TypeInfo.fetch(conn, "float8")
        same(info and info.array_oid, 1022)
        try:
            cur.execute("select 1 / %s", [0])
        except psycopg.errors.DivisionByZero:
            print("ok")


async def use_asyncpg(url: str) -> None:
    import asyncpg

    conn = await asyncpg.connect(url)
    await conn.execute(DEFINE)
    await conn.execute("declare live cursor for subscribe Every where i > 0")
    rows = [(*PLAIN, json.dumps(DOCUMENT)), (None,) * 12]
    await conn.executemany(INSERT % tuple(f"${n + 1}" for n in range(12)), rows)
    same([tuple(row) for row in await conn.fetch("select * from Every")], rows)
    await conn.copy_records_to_table("Every", records=[(1, "x"), (2, None)], columns=["i", "s"])
    same([row["i"] for row in await conn.fetch("fetch 10 from live")], [1, 2])
    async with conn.transaction():
        same([row["i"] async for row in conn.cursor("select i from Every where i = any($1)", [1, 2], prefetch=1)], [1, 2])
    await conn.reset()  # as a pool does
    try:
        await conn.fetch("select * from Nothing")
    except asyncpg.UndefinedTableError:
        print("ok")


def use_sqlalchemy(url: str) -> None:
    import sqlalchemy as sa

    engine = sa.create_engine(url)
    with engine.begin() as conn:
        conn.exec_driver_sql(DEFINE)
        conn.exec_driver_sql("""define window Recent (s string) length(2);
            @Index('lot') create table Lots (sym text, day date, lot int default 100, primary key (sym, day))""")
    inspector = sa.inspect(engine)
    same(sorted(inspector.get_table_names()), ["Every", "Lots"])
    same(inspector.get_view_names(), ["Recent"])
    same(" ".join(type(column["type"]).__name__ for column in inspector.get_columns("every")),
         "BOOLEAN INTEGER BIGINT REAL DOUBLE_PRECISION TEXT TIMESTAMP DATE TIME INTERVAL ARRAY JSONB")
    same(inspector.get_pk_constraint("Lots")["constrained_columns"], ["sym", "day"])
    same([index["column_names"] for index in inspector.get_indexes("Lots")], [["lot"]])
    metadata = sa.MetaData()
    metadata.reflect(engine)
    lots = metadata.tables["Lots"]
    with engine.begin() as conn:
        conn.execute(lots.insert(), [{"sym": sym, "day": MOMENT.date()} for sym in "AB"])
        conn.execute(lots.update().where(lots.c.sym == "B").values(lot=5))
        same(conn.execute(sa.select(sa.func.sum(lots.c.lot))).scalar(), 105)
    metadata.drop_all(engine, [lots])
    same(sa.inspect(engine).has_table("Lots"), False)
    print("ok")


def use_pandas(url: str) -> None:
    import pandas
    import sqlalchemy

    engine = sqlalchemy.create_engine(url)
    frame = pandas.DataFrame({"sym": ["A", None], "price": [0.1, 2.5], "size": [1, 2], "ts": [MOMENT, MOMENT]})
    for _ in range(2):
        frame.to_sql("Prices", engine, index=False, if_exists="replace")
    pandas.testing.assert_frame_equal(pandas.read_sql_table("Prices", engine), frame)
    pandas.testing.assert_frame_equal(pandas.read_sql("select * from Prices", engine), frame)
    frame.to_sql("Indexed", engine)
    same(list(pandas.read_sql_table("Indexed", engine)["index"]), [0, 1])
    print("ok")


def use_adbc(url: str) -> None:
    import adbc_driver_postgresql.dbapi
    import pyarrow

    with adbc_driver_postgresql.dbapi.connect(url) as conn, conn.cursor() as cur:
        table = pyarrow.table({
            "b": [True, None], "i": pyarrow.array([-7, None], pyarrow.int32()), "l": [2**40, None],
            "f": pyarrow.array([1.5, None], pyarrow.float32()), "d": [0.1, None], "s": ["it's é", None],
            "ts": [MOMENT, None], "day": [MOMENT.date(), None],
        })
        cur.adbc_ingest("arrows", table, mode="create")
        cur.adbc_ingest("arrows", table, mode="append")
        conn.commit()
        cur.execute("select * from arrows")
        same(cur.fetch_arrow_table().to_pylist(), table.to_pylist() * 2)
        same(conn.adbc_get_table_schema("arrows"), table.schema)

        cur.executemany("insert into arrows (i, s) values ($1, $2)", [(1, "x"), (2, "y")])
        cur.execute("select array_agg(s order by i), time '09:30', interval '5 seconds' from arrows where i > 0")
        texts, time, span = cur.fetchall()[0]
        same((texts, time, span.nanoseconds), (["x", "y"], dt.time(9, 30), 5 * 10**9))

        found = conn.adbc_get_objects(db_schema_filter="public").read_all().to_pylist()
        listed = found[0]["catalog_db_schemas"][0]["db_schema_tables"][0]
        same([column["column_name"] for column in listed["table_columns"]], table.column_names)
    print("ok")


def use_pgcli(url: str) -> None:
    from pgcli.completion_refresher import CompletionRefresher
    from pgcli.pgcompleter import PGCompleter
    from pgcli.pgexecute import PGExecute
    from prompt_toolkit.document import Document

    server = PGExecute(database="any", user="tester", host="127.0.0.1", port=urlsplit(url).port)
    with server.conn.cursor() as cur:
        cur.execute(DEFINE)
        cur.execute("define function spread(bid double, ask double) return double { ask - bid }")
    completer = PGCompleter()
    for name, refresh in CompletionRefresher.refreshers.items():
        if name != "casing":  # it only reads a file
            refresh(completer, server)
    for typed, wanted in [("select * from Ev", '"Every"'), ("select spre", "spread(")]:
        offered = [c.text for c in completer.get_completions(Document(typed), None)]
        if not any(text.startswith(wanted) for text in offered):
            raise AssertionError(f"after {typed!r} it offers {offered!r}")
    print("ok")


USES: dict[str, Callable[[str], None]] = {
    "psycopg2": use_psycopg2,
    "psycopg": use_psycopg,
    "asyncpg": lambda url: asyncio.run(use_asyncpg(url)),
    "sqlalchemy": use_sqlalchemy,
    "pandas": use_pandas,
    "adbc": use_adbc,
    "pgcli": use_pgcli,
}

if __name__ == "__main__":
    USES[sys.argv[1]](f"postgresql://tester@127.0.0.1:{sys.argv[2]}/any")
