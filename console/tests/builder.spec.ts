import { expect, type Page } from "@playwright/test";
import { button, picture, test, trades } from "./server";

const box = (page: Page, id: string) => page.locator(`.react-flow__node[data-id="${id}"]`);
const field = (page: Page, label: string) => page.getByRole("region", { name: "Settings" }).getByLabel(label, { exact: true });

async function wire(page: Page, source: string, column: string, target: string, port: string) {
  await box(page, source)
    .locator(`[data-handleid="${column}"]`)
    .dragTo(box(page, target).locator(`[data-handleid="${port}"]`), { steps: 3 });
}

test("a ten-minute VWAP is built with the mouse, deployed and altered", async ({ page, server }) => {
  await server.sql(trades);
  await page.goto(`${server.url}/#/builder`);
  await expect(button(page, "Trades")).toBeVisible();
  await picture(page, "builder-empty");
  await button(page, "Trades").click();
  await page.getByLabel("Find a block").fill("vwap");
  await page.getByRole("button", { name: "wavg(x, weight)" }).dragTo(page.locator(".react-flow__pane"));
  await expect(box(page, "0")).toContainText("an input is missing");
  await picture(page, "builder-unwired");
  await wire(page, "input", "price", "0", "0");
  await wire(page, "input", "size", "0", "1");
  await wire(page, "input", "sym", "0", "by");
  await field(page, "Column name").fill("vwap");
  await field(page, "Length").fill("10 min");
  await field(page, "Aligned to").fill("12:00");
  await expect(box(page, "0")).toContainText("60, 20, 11, 50");

  await page.getByLabel("Find a block").fill("first of its window");
  await page.keyboard.press("Enter");
  await expect(box(page, "1")).toContainText("true, true, false, true");
  await wire(page, "1", "window_start", "output", "where");
  await expect(page.getByLabel("Query text")).toContainText("where window_start");
  await button(page, "Deploy…").click();
  await page.getByLabel("First run over the rows").check();
  await button(page, "Deploy").click();
  await expect(page.getByRole("region", { name: "Details" })).toContainText("from_trades");
  expect(await server.sql("select sym, vwap from TradesResult")).toEqual([
    ["ACME", "11"],
    ["BOLT", "50"],
    ["ACME", "20"],
  ]);

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await box(page, "output").click();
  await field(page, "Keep rows where").fill("window_start and vwap > 15");
  await expect(page.getByLabel("Query text")).toContainText("vwap > 15");
  await button(page, "Deploy…").click();
  await expect(page.getByRole("table", { name: "State" })).toContainText(/ke(pt|ep)/);
  await picture(page, "alter");
  await button(page, "Change it").click();
  await expect(page.getByLabel("Definition")).toContainText("vwap > 15");
});

test("text and blocks follow each other, by keyboard and with undo", async ({ page, server }) => {
  await server.sql(trades);
  await page.goto(`${server.url}/#/builder`);
  const text = page.getByLabel("Query text");
  await text.fill("from Trades let total = price * size, half = total / 2 + size, odd = sym * 2 insert into Out");
  await expect(box(page, "2")).toContainText("string");
  await expect(box(page, "1")).toContainText("31, 1100");
  await expect(button(page, "Deploy…")).toBeDisabled();
  await picture(page, "builder-error");

  await box(page, "2").focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Delete");
  await expect(text).not.toContainText("odd");
  await expect(button(page, "Deploy…")).toBeEnabled();
  await box(page, "0").focus();
  await page.keyboard.press("Enter");
  await field(page, "Column name").fill("a sum");
  await page.keyboard.press("Enter");
  await expect(text).toContainText("half = `a sum` / 2 + size");
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await expect(text).toContainText("half = total / 2 + size, odd = sym * 2");
  await page.keyboard.press("Control+y");
  await expect(text).not.toContainText("odd");

  await box(page, "input").focus();
  await page.keyboard.press("Enter");
  await field(page, "Put in order by").selectOption("ts");
  await field(page, "Time column").selectOption("ts");
  await field(page, "Start (optional)").fill("2026-01-05 12:10");
  await expect(text).toContainText("#reorder:bounded(ts, 1 sec)");
  await expect(page.getByRole("table", { name: "Preview" }).getByRole("row")).toHaveCount(3);

  await text.fill("from every a=Trades -> b=Trades select a.sym insert into Pairs");
  await button(page, "Open in the editor").click();
  await expect(page.getByLabel("Statements")).toContainText("a=Trades -> b=Trades");
});
