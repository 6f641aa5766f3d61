import { expect, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import templates from "../src/editor/templates.json" with { type: "json" };
import { button, password, picture, test, trades } from "./server";

async function run(page: Page, sql: string) {
  await page.getByLabel("Statements").fill(sql);
  await page.keyboard.press("Control+Enter");
  return page.getByRole("region", { name: "Results" });
}

test("the editor completes, marks errors, runs, scrolls and downloads", async ({ page, server }) => {
  await server.sql(trades);
  await page.goto(`${server.url}/#/editor`);
  const editor = page.getByLabel("Statements");
  await editor.fill("from Trades select prise");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("prise");
  await editor.pressSequentially(", wav");
  await expect(page.getByText("The weighted mean")).toBeVisible();
  await picture(page, "completion");
  await page.keyboard.press("Tab");
  await expect(editor).toContainText("wavg(");

  const results = await run(page, "select nope from Trades");
  await expect(results.getByRole("alert")).toContainText('"nope"');

  await run(page, "select i, 'row ' || i as label from generate_series(1, 100001) as g(i)");
  await expect(results).toContainText("The first 100,000 rows");
  await results.getByRole("table").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(results.getByText("row 100000")).toBeInViewport();

  await run(page, `select '=1+1' as "@a", '<b>"x", y</b>' as b, -2 as c, null::int as d`);
  await expect(results.getByRole("cell").nth(1)).toHaveText('<b>"x", y</b>');
  const download = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe(`\uFEFF'@a,b,c,d\r\n'=1+1,"<b>""x"", y</b>",-2,\r\n`);

  await page.reload();
  await page.getByRole("tab", { name: "History" }).click();
  await button(page, "select nope from Trades").click();
  await expect(editor).toHaveText("select nope from Trades");
});

test("a subscription goes on after a restart, until it is cancelled", async ({ page, server }) => {
  await server.sql(trades);
  await page.goto(`${server.url}/#/editor`);
  const results = await run(page, "subscribe Trades");
  await expect(results.getByRole("table")).toBeVisible();
  await server.kill();
  await expect(results).toContainText("Reconnecting");
  await server.start();
  await expect(results).toContainText("Running");
  await server.sql("insert into Trades values (now(), 'AFTER', 1, 1)");
  await expect(results).toContainText("AFTER");
  await button(page, "Cancel").click();
  await expect(results).toContainText("Cancelled");
  await expect.poll(() => server.sql("select query from pg_stat_activity where query like 'subscribe%'")).toEqual([]);
});

test("every template runs", async ({ server }) => {
  for (const { sql } of templates) {
    expect(await server.post("check", sql), sql).toContain('"problems":[]');
    if (!sql.startsWith("subscribe")) await server.sql(sql);
  }
});

test.describe("a read-only user", () => {
  test.use({ httpCredentials: { username: "guest", password } });

  test("can read and build, but change nothing", async ({ page, server }) => {
    await server.sql(trades);
    await page.goto(`${server.url}/#/editor`);
    await expect(await run(page, "drop stream Trades")).toContainText('user "guest" is read-only');
    await run(page, "from Trades let total = price * size insert into Totals");
    await button(page, "Open as blocks").click();
    await expect(page.getByRole("table", { name: "Preview" })).toContainText("3000");
    await expect(button(page, "Deploy…")).toBeDisabled();
    await button(page, "Chart it").click();
    await expect(page.getByText("5 rows")).toBeVisible();
    await expect(button(page, "Pin to a board")).toBeDisabled();
    await page.getByRole("link", { name: "Import" }).click();
    await expect(page.getByText("You are read-only")).toBeVisible();
  });
});
