import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { check } from "../../../js/dist/node.js";
import { marksIn, Site, textIn, verdictOf, write } from "./site.mjs";

const site = new Site();
before(() => site.start());
after(() => site.stop());

const FINE = "df = sales.head()";

async function opened(t, options) {
  const page = await site.newPage(t, options);
  await page.goto(site.url);
  await verdictOf(page);
  return page;
}

function linkTo(state) {
  return `${site.url}#v1=${deflateSync(JSON.stringify(state)).toString("base64url")}`;
}

test("each example shows what its title says", async (t) => {
  const page = await opened(t);
  const seen = {};
  for (const label of await page.locator("#example option:enabled").allTextContents()) {
    await page.getByLabel("Example").selectOption({ label });
    seen[label] = [
      await verdictOf(page),
      ...new Set(await page.locator(".rule").allTextContents()),
    ];
  }
  assert.deepEqual(seen, {
    "A first attempt": ["Denied", "forbidden-import", "file-access"],
    "The same, repaired": ["Allowed"],
    "Ways around a ban": ["Denied", "unlisted-member", "private-attribute", "forbidden-capability"],
    "Numbers from memory": ["Denied", "literal-data"],
    "A chart": ["Allowed"],
    "A web API": ["Denied", "unlisted-domain"],
    "A cell of a session": ["Denied", "forbidden-capability"],
    "A mistake in a policy": ["Not checked", "unknown-key"],
  });
});

test("a finding is marked in place after emoji, and its entry leads there", async (t) => {
  const page = await opened(t);
  const code = 'note = "👩‍👩‍👧 é 𝒳"; df = sales.__class__';
  assert.equal(await write(page, "Snippet", code), "Denied");
  assert.deepEqual(await marksIn(page, "snippet"), ["__class__"]);
  const report = check(code, { inputs: ["sales"] });
  assert.equal(await page.textContent("#feedback"), report.feedback());
  assert.equal(
    await page.textContent(".finding .hint"),
    report.findings[0].hint.replaceAll("`", ""),
  );
  // With the keyboard alone: out of the editor, onto the finding, and typing over its place.
  for (const key of ["Escape", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("T");
  await page.waitForSelector("[data-verdict=allowed]");
  assert.equal(await textIn(page, "snippet"), code.replace("__class__", "T"));
  assert.deepEqual(await marksIn(page, "snippet"), []);
});

test("the profile, the inputs and the earlier cell all count", async (t) => {
  const page = await opened(t);
  await write(page, "Policy", '# extends = "skill"\n[limits]\nmemory_mib = 512');
  assert.equal(await page.getByLabel("Profile").inputValue(), "");
  assert.equal(await write(page, "Snippet", "import matplotlib\nprint(year)"), "Denied");
  await page.getByLabel("Inputs").fill("sales, year");
  for (const [profile, verdict] of Object.entries({ data: "Denied", plot: "Allowed" })) {
    await page.getByLabel("Profile").selectOption(profile);
    assert.equal(await verdictOf(page), verdict);
  }
  assert.match(await textIn(page, "policy"), /^extends = "plot"\n# extends = "skill"\n\[/);
  await page.getByLabel("Inputs").fill("not-a-name");
  assert.equal(await verdictOf(page), "Not checked");
  await page.getByLabel("Inputs").fill("");
  await page.click("#earlier-panel summary");
  assert.equal(await write(page, "Earlier cell", "year = 1"), "Allowed");
  assert.equal(await write(page, "Earlier cell", "import socket\nyear = 1"), "Denied");
  assert.match(await page.textContent("#verdict-text"), /counts as never run/);
});

test("a policy with an error is marked, and never gives `Allowed`", async (t) => {
  const page = await opened(t);
  assert.equal(await write(page, "Snippet", FINE), "Allowed");
  const misspelt = 'extends = "data"\ntext = {deny = ["😀"], denny = []}';
  assert.equal(await write(page, "Policy", misspelt), "Not checked");
  assert.deepEqual(await marksIn(page, "policy"), ["denny"]);
  assert.ok(await page.isHidden("#feedback"));
  for (const policy of ["extends = ", 'extends = "other.toml"']) {
    assert.equal(await write(page, "Policy", policy), "Not checked");
  }
  const dead = 'extends = "data"\nmembers.deny = ["pandas.DataFrame.haed"]';
  assert.equal(await write(page, "Policy", dead), "The policy has errors");
});

test("a checker that is missing, slow, stuck or crashed leaves no verdict", async (t) => {
  const page = await site.newPage(t);
  await page.clock.install();
  await page.route("**/checker.js", (it) => it.abort(), { times: 1 });
  await page.goto(site.url);
  assert.equal(await verdictOf(page), "Not checked");
  assert.match(await page.textContent("#verdict-text"), /checker\.js did not load/);
  await page.click("#retry");
  assert.equal(await verdictOf(page), "Denied");

  const breakThread = async (script) => {
    assert.equal(await write(page, "Snippet", FINE), "Allowed");
    await page.workers().at(-1).evaluate(script);
    await page.keyboard.type("  # more");
  };
  await breakThread(() => {
    globalThis.postMessage = () => {};
  });
  assert.equal(await page.textContent("#verdict-title"), "Checking…");
  assert.equal(await textIn(page, "snippet"), `${FINE}  # more`);
  // The thread is replaced for the text that was typed meanwhile.
  await page.clock.fastForward(31_000);
  assert.equal(await verdictOf(page), "Allowed");

  await page
    .workers()
    .at(-1)
    .evaluate(() => {
      globalThis.postMessage = () => reportError(new Error("a fault"));
    });
  await page.evaluate(() => addEventListener("error", (it) => it.preventDefault()));
  await page.getByLabel("Inputs").fill("sales, more");
  assert.equal(await verdictOf(page), "Not checked");
  assert.ok(await page.isHidden("#feedback"));
  await page.click("#retry");
  assert.equal(await verdictOf(page), "Allowed");
});

test("a link holds the whole state, and nothing is sent", async (t) => {
  const page = await site.newPage(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const requested = [];
  page.context().on("request", (it) => requested.push(it.url()));
  site.served.length = 0;
  await page.goto(site.url);
  await page.getByLabel("Example").selectOption("A cell of a session");
  await page.getByLabel("Inputs").fill("año");
  assert.equal(await write(page, "Snippet", "print(orders, año, '😀 secret #&%')"), "Allowed");
  const shown = () => Promise.all(["snippet", "earlier", "policy"].map((it) => textIn(page, it)));
  const written = await shown();
  await page.click("#share");
  await page.getByText("Copied").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(link, page.url());
  await page.goto("about:blank");
  await page.goto(link);
  assert.equal(await verdictOf(page), "Allowed");
  assert.deepEqual(await shown(), written);

  // Neither the page nor its thread could send, even to their own server.
  const trySending = (url) => fetch(url).then(Boolean, () => false);
  const files = ["", "checker.js", "playground.css", "playground.js"].map((it) => site.url + it);
  const overNetwork = requested.filter((it) => !/^(blob|data):/.test(it));
  assert.deepEqual([...new Set(overNetwork)].sort(), files);
  assert.equal(await page.evaluate(trySending, `${site.url}licences.txt`), false);
  assert.equal(await page.workers().at(-1).evaluate(trySending, `${site.url}licences.txt`), false);
  const gets = files.map((it) => `GET ${new URL(it).pathname}`);
  assert.deepEqual([...new Set(site.served)].sort(), gets);
});

test("a bad link gives a message, and markup in a link stays text", async (t) => {
  const page = await opened(t);
  const markup = "<img src=x onerror=alert(1)><b id=made>";
  const policy = `extends = "data"\n"${markup}" = 1`;
  const state = { snippet: markup, earlier: markup, policy, inputs: markup };
  await page.goto(linkTo(state));
  await page.locator(".finding", { hasText: markup }).waitFor();
  assert.equal(await textIn(page, "snippet"), markup);
  assert.equal(await page.locator("img[src=x], #made").count(), 0);
  for (const [link, message] of [
    [linkTo(state).slice(0, -3), "is broken"],
    [linkTo({ ...state, snippet: "a".repeat(20_000_000) }), "too much text"],
    [linkTo({ ...state, snippet: 1 }), "is broken"],
    [`${site.url}#v1=${"A".repeat(300_000)}`, "too much text"],
    [`${site.url}#%<b>`, "is broken"],
  ]) {
    await page.goto(link);
    await page.getByRole("alert").getByText(message).waitFor();
    assert.match(await textIn(page, "snippet"), /^import os/);
  }
});

test("it works from a file, and fits a phone", async (t) => {
  const page = await site.newPage(t, { viewport: { width: 320, height: 640 }, isMobile: true });
  await page.goto(pathToFileURL(join(site.folder, "index.html")).href);
  assert.equal(await verdictOf(page), "Denied");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("the site has the licences of what it bundles", () => {
  const text = readFileSync(join(site.folder, "licences.txt"), "utf8");
  for (const name of [
    "snipgate",
    "tree-sitter",
    "@codemirror/view",
    "@lezer/python",
    "style-mod",
  ]) {
    assert.ok(text.includes(`==> ${name} <==\n`), name);
  }
});
