// Runs a migration of knex up and down: knex.mjs PORT. Prints "ok" if all went well.
import assert from "node:assert/strict";
import knex from "knex";

/** @type {import("knex").Knex.Migration} */
const migration = {
  up: (db) => db.schema.createTable("readings", (table) => {
    table.increments("id");
    table.string("name").notNullable();
    table.timestamp("at").defaultTo(db.fn.now());
  }),
  down: (db) => db.schema.dropTable("readings"),
};
const db = knex({
  client: "pg",
  connection: { host: "127.0.0.1", port: Number(process.argv[2]), user: "tester" },
  migrations: {
    migrationSource: {
      getMigrations: async () => ["first"],
      getMigrationName: String,
      getMigration: async () => migration,
    },
  },
});

assert.deepEqual(await db.migrate.latest(), [1, ["first"]]);
assert.deepEqual(await db.migrate.latest(), [1, []]);
for (let round = 0; round < 2; round++) {
  assert.deepEqual(await db("readings").insert([{ name: "a" }, { name: "b" }]).returning("id"), [{ id: 1 }, { id: 2 }]);
  await db("readings").truncate();
}
await db.migrate.rollback();
assert.equal(await db.schema.hasTable("readings"), false);
await db.destroy();
console.log("ok");
