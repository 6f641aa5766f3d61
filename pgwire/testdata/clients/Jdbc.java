import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PGInterval;

/** Uses a server through JDBC: Jdbc.java PORT. Prints "ok" if all went well. */
public final class Jdbc {
  private static final int ROWS = 20; // past the driver's switch to named statements and binary values
  private static final List<Object> PLAIN = List.of(true, -7, 1L << 40, 1.5f, 0.1, "it's \u00e9\\",
      OffsetDateTime.parse("2024-02-29T09:30:00.123456Z"), LocalDate.of(2024, 2, 29), LocalTime.of(9, 30),
      new PGInterval(0, 0, 1, 0, 0, 5));

  public static void main(String[] args) throws Exception {
    try (Connection conn = DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + args[0] + "/any?user=tester");
        Statement statement = conn.createStatement()) {
      statement.execute("define stream Every (b bool, i int, l long, f float, d double, s string,"
          + " ts timestamp, day date, t time, span interval, xs double[], o object)");
      writeAndRead(conn);
      copyAndFollow(conn, statement);
      statement.execute("@Index('lot') create table Lots (sym text, day date, lot int default 100, primary key (day, sym));"
          + " define function twice(x long) return long { x * 2 }");
      describe(conn.getMetaData());
      try {
        statement.execute("select nothing from Every");
      } catch (SQLException e) {
        same(e.getSQLState(), "42703");
        System.out.println("ok");
      }
    }
  }

  private static void writeAndRead(Connection conn) throws SQLException {
    conn.setAutoCommit(false);
    try (PreparedStatement insert = conn.prepareStatement("insert into Every values (?" + ", ?".repeat(11) + ")");
        PreparedStatement select = conn.prepareStatement("select * from Every where ts < ?")) {
      for (int i = 0; i < PLAIN.size(); i++) {
        insert.setObject(i + 1, PLAIN.get(i));
      }
      insert.setArray(11, conn.createArrayOf("float8", new Double[] {1.5, null}));
      insert.setObject(12, "{\"a\": 1}", Types.OTHER);
      for (int row = 0; row < ROWS; row++) {
        insert.addBatch();
      }
      same(Arrays.stream(insert.executeBatch()).sum(), ROWS);
      select.setFetchSize(3);
      select.setTimestamp(1, Timestamp.valueOf("2025-01-01 00:00:00"));
      for (int run = 0; run < ROWS; run++) {
        readAll(select.executeQuery());
      }
    }
    conn.setAutoCommit(true);
  }

  private static void readAll(ResultSet rows) throws SQLException {
    int count = 0;
    for (; rows.next(); count++) {
      for (int i = 0; i < PLAIN.size(); i++) {
        same(rows.getObject(i + 1, PLAIN.get(i).getClass()), PLAIN.get(i));
      }
      same(Arrays.toString((Object[]) rows.getArray("xs").getArray()), "[1.5, null]");
      same(rows.getObject("o").toString(), "{\"a\": 1}");
    }
    same(count, ROWS);
    same(rows.getMetaData().getColumnTypeName(7), "timestamptz");
  }

  private static void copyAndFollow(Connection conn, Statement statement) throws Exception {
    statement.execute("declare live cursor for subscribe Every");
    CopyManager copy = conn.unwrap(PGConnection.class).getCopyAPI();
    same(copy.copyIn("copy Every (i, s) from stdin csv", new StringReader("1,x\n2,\n")), 2L);
    same(cells(statement.executeQuery("fetch 10 from live"), "i", "s"), "[1, x, 2, null]");
    StringWriter out = new StringWriter();
    copy.copyOut("copy (select i from Every where i > 0) to stdout", out);
    same(out.toString(), "1\n2\n");
  }

  private static void describe(DatabaseMetaData meta) throws SQLException {
    same(cells(meta.getCatalogs(), "TABLE_CAT"), "[any]");
    same(cells(meta.getSchemas(), "TABLE_SCHEM"), "[freshet, information_schema, pg_catalog, public]");
    same(cells(meta.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME", "REMARKS"), "[Every, stream, Lots, table]");
    same(cells(meta.getColumns(null, null, "lots", "%"), "COLUMN_NAME", "TYPE_NAME", "IS_NULLABLE", "COLUMN_DEF"),
        "[sym, text, NO, null, day, date, NO, null, lot, int4, YES, 100]");
    same(cells(meta.getColumns(null, null, "Every", "xs"), "DATA_TYPE"), "[" + Types.ARRAY + "]");
    same(cells(meta.getPrimaryKeys(null, null, "Lots"), "COLUMN_NAME", "KEY_SEQ"), "[day, 1, sym, 2]");
    same(cells(meta.getBestRowIdentifier(null, null, "Lots", 0, true), "COLUMN_NAME"), "[sym, day]");
    same(cells(meta.getIndexInfo(null, null, "Lots", false, true), "COLUMN_NAME", "NON_UNIQUE"), "[day, f, sym, f, lot, t]");
    same(cells(meta.getImportedKeys(null, null, "Lots"), "FK_NAME"), "[]");
    same(cells(meta.getTablePrivileges(null, "public", "Lots"), "PRIVILEGE").contains("SELECT"), true);
    same(cells(meta.getFunctions(null, "public", "%"), "FUNCTION_NAME"), "[twice]");
    same(cells(meta.getFunctionColumns(null, "public", "twice", "%"), "COLUMN_NAME", "TYPE_NAME"), "[returnValue, int8, x, int8]");
    same(cells(meta.getProcedures(null, "public", "%"), "PROCEDURE_NAME"), "[]");
    same(cells(meta.getUDTs(null, "public", "%", null), "TYPE_NAME"), "[]");
    same(cells(meta.getTypeInfo(), "TYPE_NAME").contains("timestamptz"), true);
    same(meta.getSQLKeywords().contains("limit"), true);
    same(meta.getMaxTableNameLength(), 63);
    same(meta.getMaxColumnsInIndex(), 32);
    same(meta.getDefaultTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);
  }

  private static String cells(ResultSet rows, String... columns) throws SQLException {
    List<String> cells = new ArrayList<>();
    while (rows.next()) {
      for (String column : columns) {
        cells.add(rows.getString(column));
      }
    }
    return cells.toString();
  }

  private static void same(Object got, Object want) {
    if (!want.equals(got)) {
      throw new AssertionError("got " + got + ", want " + want);
    }
  }
}
