import assert from "node:assert/strict";
import { test } from "node:test";
import { fromWindows, toWindows } from "../../../js/dist/node/windows_paths.js";

test("a path of Windows names the same file after the module has had it", () => {
  for (const [given, inner, again] of [
    ["-", "-", "-"],
    ["src\\a.py", "src/a.py", "src\\a.py"],
    ["..\\a/b.py", "../a/b.py", "..\\a\\b.py"],
    ["c:\\work\\src\\a.py", "src/a.py", "src\\a.py"],
    ["C:\\work", ".", "."],
    ["\\other\\a.py", "../other/a.py", "..\\other\\a.py"],
    ["C:a.py", "a.py", "a.py"],
    ["D:/a/b.py", "/D:/a/b.py", "D:\\a\\b.py"],
    ["\\\\?\\D:\\a.py", "/D:/a.py", "D:\\a.py"],
    ["\\\\host\\share\\a.py", "/UNC:/host/share/a.py", "\\\\host\\share\\a.py"],
    ["\\\\?\\UNC\\host\\share\\a.py", "/UNC:/host/share/a.py", "\\\\host\\share\\a.py"],
  ]) {
    assert.equal(fromWindows(given, "C:\\work"), inner);
    assert.equal(toWindows(inner), again);
  }
  assert.equal(fromWindows("C:\\work"), "/C:/work");
  assert.equal(toWindows("/C:"), "C:\\");
});

test("a backslash in a policy's path is refused", () => {
  assert.throws(() => toWindows("..\\base.toml"), { code: "EINVAL" });
});
