// The package in Node, which loads the checker on first use and can read a policy's files.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { nodeFiles } from "./node/files.js";
import { setPlatform } from "./runtime.js";

setPlatform({
  files: nodeFiles,
  read: readFileSync,
  unpack: (gzip) => gunzipSync(gzip, { chunkSize: 8 << 20 }),
});

export * from "./index.js";
