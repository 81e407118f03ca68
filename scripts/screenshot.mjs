// Draws the README's picture from the demo. Needs Chromium.
import { fileURLToPath } from "node:url";
import { launchBrowser, showCall } from "./lib/browser.mjs";
import { connectToDemo } from "./lib/connect.mjs";
import { SHOWS_VIEWS } from "./lib/views-capability.mjs";

const path = fileURLToPath(new URL("../docs/images/forecast.png", import.meta.url));
const [browser, client] = await Promise.all([launchBrowser(), connectToDemo(["--insights"], SHOWS_VIEWS)]);
const { page, frame } = await showCall(browser, client, "forecast_storage", {}, { deviceScaleFactor: 1.5 });
const { y: height } = await frame.locator(".store").last().boundingBox();
await page.screenshot({ path, clip: { x: 0, y: 0, width: page.viewportSize().width, height } });
await Promise.all([browser.close(), client.close()]);
console.log(path);
