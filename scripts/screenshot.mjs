// Draws the docs' pictures from the demo. Needs Chromium.
import { fileURLToPath } from "node:url";
import { launchBrowser, showCall } from "./lib/browser.mjs";
import { connectToDemo } from "./lib/connect.mjs";
import { SHOWS_VIEWS } from "./lib/views-capability.mjs";

/** Each picture ends below the `count`th element that matches `rows`, which keeps it small. */
const PICTURES = [
  { name: "attention", tool: "get_attention", args: {}, rows: ".row", count: 6 },
  { name: "forecast", tool: "forecast_storage", args: {}, rows: ".store", count: 4 },
  {
    name: "metrics",
    tool: "get_metrics",
    args: { resourceId: "nextcloud", range: "24h", metrics: ["cpu", "memory"] },
    rows: ".cards",
    count: 1,
  },
];

const [browser, client] = await Promise.all([launchBrowser(), connectToDemo(["--insights"], SHOWS_VIEWS)]);
for (const { name, tool, args, rows, count } of PICTURES) {
  const path = fileURLToPath(new URL(`../docs/images/${name}.png`, import.meta.url));
  const { page, frame } = await showCall(browser, client, tool, args, { deviceScaleFactor: 1.25 });
  const lastRow = frame.locator(rows).nth(count - 1);
  const { y, height } = await lastRow.boundingBox();
  await page.screenshot({
    path,
    clip: { x: 0, y: 0, width: page.viewportSize().width, height: Math.ceil(y + height) },
  });
  console.log(path);
}
await Promise.all([browser.close(), client.close()]);
