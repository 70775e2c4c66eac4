// Where the tests find the package, and the native build that they compare it with.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const nativeBuild = process.env.SNIPGATE_TEST_BUILD ?? join(root, "build");
export const version = /project\(snipgate VERSION (\S+)/.exec(
  readFileSync(join(root, "CMakeLists.txt"), "utf8"),
)[1];
// `js/build build-wasm` makes it.
export const tarball = join(root, "build-wasm", `snipgate-${version}.tgz`);

/** A folder with these files, which lasts as long as the process. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "snipgate-js-")));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
