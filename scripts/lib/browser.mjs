// Shows the views as a chat client does, for their tests and for the docs' pictures.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";

let hostScript;

/** `CHROMIUM` names the browser where it is not in Debian's place. */
export function launchBrowser() {
  // In a process of its own, a frame ignores the page's scale, and its picture is blurred.
  const args = ["--disable-gpu", "--disable-site-isolation-trials"];
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args });
}

/** A blank page, with a list of what went wrong in it or asked for the network. */
export async function openPage(browser, { width = 760, ...options } = {}) {
  const page = await browser.newPage({
    viewport: { width, height: 2000 },
    offline: true,
    timezoneId: "UTC",
    ...options,
  });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => faults.push(`requested ${request.url()}`));
  return { page, faults };
}

/**
 * Opens the view of a tool that `client` lists. `tell` calls a method of the host's `AppBridge`. With `hasOwnClock`,
 * `page.clock` can move the view's time.
 */
export async function openView(browser, client, tool, { theme = "light", hasOwnClock = false, ...options } = {}) {
  const entryPoints = [fileURLToPath(new URL("view-host.js", import.meta.url))];
  hostScript ??= (await build({ entryPoints, bundle: true, write: false })).outputFiles[0].text;
  const { _meta } = (await client.listTools()).tools.find(({ name }) => name === tool);
  const { contents } = await client.readResource({ uri: _meta.ui.resourceUri });
  const { page, faults } = await openPage(browser, options);
  if (hasOwnClock) await page.clock.install();
  await page.addScriptTag({ content: hostScript });
  await page.evaluate(([html, theme]) => globalThis.openView(html, theme), [contents[0].text, theme]);
  const frame = page.frames()[1];
  const tell = async (method, params) => {
    await page.evaluate(([method, params]) => globalThis.bridge[method](params), [method, params]);
    // The message, the drawing and the new height each take a frame.
    for (let turn = 0; turn < 4; turn++) await page.evaluate(() => new Promise(requestAnimationFrame));
  };
  return { page, frame, faults, tell };
}

/** Calls a tool, and hands its result to its view. */
export async function showCall(browser, client, tool, args = {}, options = {}) {
  const view = await openView(browser, client, tool, options);
  await view.tell("sendToolInput", { arguments: args });
  await view.tell("sendToolResult", await client.callTool({ name: tool, arguments: args }));
  await view.frame.getByText("Asking Pulse").waitFor({ state: "detached" });
  return view;
}
