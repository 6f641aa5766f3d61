import { expect } from "@playwright/test";
import { button, picture, test, trades } from "./server";

test("the pipeline shows what flows, waits, rejects and is suspended", async ({ page, server }) => {
  await page.goto(server.url);
  await expect(page.getByText("Nothing is flowing yet")).toBeVisible();
  await picture(page, "empty");

  await server.sql(`${trades}
    @info(name = 'sorter') from Trades#reorder:bounded(ts, 1 min) insert into \`<img src=x>\`;
    insert into Trades values ('2026-01-05 13:00', 'A', 1, 1), ('2026-01-05 13:10', 'B', 1, 1), ('2026-01-05 12:00', 'LATE', 1, 1)`);
  const sorter = page.getByLabel("query sorter");
  await expect(sorter).toContainText("rejecting");
  await expect(page.getByLabel("stream <img src=x>")).toContainText("<img src=x>");
  await sorter.click();
  const details = page.getByRole("region", { name: "Details" });
  await expect(details).toContainText("holds 1 row, waiting for");
  await expect(details.getByLabel("Definition")).toContainText("#reorder:bounded(ts, 1 min)");
  for (const [tab, text] of Object.entries({
    Operators: "reorder:bounded",
    "Latest rows": "13:00:00",
    "Rejected rows": "LATE",
  })) {
    await details.getByRole("tab", { name: tab }).click();
    await expect(details.getByRole("table")).toContainText(text);
  }
  await button(page, "Suspend").click();
  await expect(sorter).toContainText("suspended");
  await picture(page, "suspended");
  await button(page, "Resume").click();
  await expect(sorter).not.toContainText("suspended");

  await server.sql(`create materialized view Volumes as select sym, sum(size) as volume from Trades group by sym;
    @watermark(column = 'ts', delay = '1 sec') define stream Ticks (ts timestamp);
    insert into Ticks values ('2026-01-05 12:00:01')`);
  await page.getByLabel("materialized view Volumes").click();
  await details.getByRole("tab", { name: "Latest rows" }).click();
  await expect(details.getByRole("table")).toContainText("ACME500");
  await page.getByLabel("stream Ticks").click();
  await expect(details).toContainText("Watermark of");
  await picture(page, "watermark");
});

test("one of 500 queries is found by its name", async ({ page, server }) => {
  const queries = Array.from({ length: 500 }, (_, i) => `@info(name = 'q${i}') from Trades[size > ${i}] insert into Out${i};`);
  await server.sql(trades + queries.join(""));
  await page.goto(server.url);
  await expect(page.getByText("of 1001.")).toBeVisible();
  await picture(page, "many");
  await page.getByLabel("Find").fill("q499");
  await page.getByRole("link", { name: "q499" }).click();
  await expect(page.getByLabel("stream Out499")).toBeInViewport();
  await expect(page.getByLabel("Definition")).toContainText("size > 499");
  await picture(page, "one-of-many");
});
