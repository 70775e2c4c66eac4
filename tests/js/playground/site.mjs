// Builds the playground, serves it under a sub-path on loopback, and opens it in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const BUILD = fileURLToPath(new URL("../../../js/playground/build", import.meta.url));
const SUB_PATH = "/some/where/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

function chromiumOnPath() {
  const places = process.env.PATH.split(delimiter).map((it) => join(it, "chromium"));
  return places.find(existsSync) ?? assert.fail("these tests need `chromium` on PATH");
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), "snipgate-playground-"));
  /** Each request that the server got, as `METHOD PATH`. */
  served = [];

  async start() {
    execFileSync(BUILD, [this.folder], { stdio: ["ignore", 2, 2] });
    this.server = createServer(({ method, url }, response) => {
      this.served.push(`${method} ${url}`);
      const name = url.slice(SUB_PATH.length) || "index.html";
      const path = join(this.folder, name);
      if (!url.startsWith(SUB_PATH) || !existsSync(path)) return response.writeHead(404).end();
      response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "text/plain" });
      response.end(readFileSync(path));
    }).listen(0, "127.0.0.1");
    await once(this.server, "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}${SUB_PATH}`;
    this.browser = await createRequire(BUILD)("playwright-core").chromium.launch({
      executablePath: chromiumOnPath(),
      args: ["--disable-gpu", "--disable-quic"],
    });
  }

  async stop() {
    await this.browser?.close();
    this.server?.close();
    rmSync(this.folder, { recursive: true });
  }

  /** A page that is still blank. The test fails if a script of it throws. */
  async newPage(test, options = {}) {
    const page = await this.browser.newPage(options);
    const errors = [];
    page.on("pageerror", (it) => errors.push(it));
    page.setDefaultTimeout(60_000);
    test.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    return page;
  }
}

/** Waits for the check to end. */
export async function verdictOf(page) {
  await page.waitForSelector("#results:not([data-verdict=waiting])");
  return page.textContent("#verdict-title");
}

export async function write(page, editor, text) {
  await page.getByRole("textbox", { name: editor, exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  // The editor reads a change from the page a moment later.
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return verdictOf(page);
}

export async function textIn(page, id) {
  return (await page.locator(`#${id} .cm-line`).allTextContents()).join("\n");
}

export function marksIn(page, id) {
  return page.locator(`#${id} .cm-lintRange`).allTextContents();
}
