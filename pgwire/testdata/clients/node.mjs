// Uses a server through node-postgres: node.mjs PORT. Prints "ok" if all went well.
import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom, to as copyTo } from "pg-copy-streams";

const client = new pg.Client({ host: "127.0.0.1", port: Number(process.argv[2]), user: "tester" });
await client.connect();
await client.query(`define stream Every (b bool, i int, l long, f float, d double, s string,
  ts timestamp, day date, t time, xs double[], o object, span interval)`);
await client.query("declare live cursor for subscribe Every where i > 0");

/** @type {unknown[]} */
const plain = [true, -7, "1099511627776", 1.5, 0.1, "it's é\\", new Date("2024-02-29T09:30:00.123Z"),
  new Date(2024, 1, 29), "09:30:00", [1.5, null], { a: [1, null] }];
await client.query("insert into Every values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)", [...plain, "1 day 5 sec"]);
const { rows: [row] } = await client.query({ name: "all", text: "select * from Every", rowMode: "array" });
assert.deepEqual({ ...row.pop() }, { days: 1, seconds: 5 });
assert.deepEqual(row, plain);

await pipeline(Readable.from(["1,x\n2", ",\n"]), client.query(copyFrom("copy Every (i, s) from stdin csv")));
assert.deepEqual((await client.query("fetch 10 from live")).rows.map(({ s }) => s), ["x", null]);
assert.equal(await text(client.query(copyTo("copy (select i from Every where i > 0) to stdout"))), "1\n2\n");

await assert.rejects(client.query("select * from Evry"), { code: "42P01", hint: 'did you mean "Every"?' });
await client.end();
console.log("ok");
