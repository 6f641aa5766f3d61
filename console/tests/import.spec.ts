import { expect } from "@playwright/test";
import { button, picture, test } from "./server";

test("a dropped file is corrected and loaded", async ({ page, server }) => {
  await page.goto(server.url);
  await page.getByRole("link", { name: "Import a file" }).click();
  await expect(page.getByText("Drop a file here")).toBeVisible();
  await picture(page, "import-empty");
  await page.getByLabel("File").setInputFiles({ name: "empty.csv", mimeType: "text/csv", buffer: Buffer.from("") });
  await expect(page.getByRole("alert")).toContainText("cannot read the file");

  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(
      new File(["When;Zip;Heat `C\n2026-01-05 10:00;1234;1,5\n2026-01-05 10:01;N1 9GU;2,5\n"], "my-readings.csv"),
    );
    return dropped;
  });
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByLabel("Type of When")).toHaveValue("timestamp");
  await page.getByLabel("Name of When").fill("ts");
  await page.getByLabel("Type of Zip").selectOption("long");
  await button(page, "Load").click();
  await expect(page.getByRole("table", { name: "Unreadable rows" })).toContainText("N1 9GU");
  await picture(page, "import-rejects");

  await page.getByLabel("Type of Zip").selectOption("string");
  await button(page, "Load").click();
  await expect(page.getByRole("status")).toHaveText("Loaded 2 rows into MyReadings");
  expect(await server.sql('select ts, zip, "Heat `C" from MyReadings limit 1')).toEqual([
    ["2026-01-05 10:00:00+00", "1234", "1.5"],
  ]);
});
