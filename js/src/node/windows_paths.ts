// The module knows only POSIX paths. To it, C:\a is /C:/a, and \\host\share\a is /UNC:/host/share/a.
import { win32 } from "node:path";
import { systemError } from "../system.js";

/** With a `working` folder, a path on its drive becomes relative, which reads better in a report. */
export function fromWindows(path: string, working?: string): string {
  let it = path.replace(/^\\\\\?\\UNC\\/i, "\\\\").replace(/^\\\\\?\\/, "");
  if (working !== undefined && win32.parse(it).root !== "") {
    const whole = win32.resolve(working, it);
    const rootOf = (folder: string) => win32.parse(folder).root.toLowerCase();
    it = rootOf(whole) === rootOf(working) ? win32.relative(working, whole) || "." : whole;
  }
  return it
    .replaceAll("\\", "/")
    .replace(/^\/\//, "/UNC:/")
    .replace(/^[A-Za-z]:/, "/$&");
}

export function toWindows(path: string): string {
  // A policy wrote it. The module would take it for one name, and look beside the wrong folder.
  if (path.includes("\\")) {
    throw systemError("EINVAL");
  }
  return path
    .replace(/^\/UNC:\//, "//")
    .replace(/^\/([A-Za-z]:)(\/|$)/, "$1/")
    .replaceAll("/", "\\");
}
