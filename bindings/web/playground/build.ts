/** Bundles the playground into a folder for any static host. Run it from the package's folder. */

import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const { values } = parseArgs({
  options: { serve: { type: "boolean" }, port: { type: "string", default: "8080" } },
});
const port = Number(values.port);
if (!/^\d+$/.test(values.port) || port > 65535) {
  console.error(`--port must be a number up to 65535, not "${values.port}"`);
  process.exit(2);
}

const outdir = resolve("../../target/playground");
await rm(outdir, { recursive: true, force: true });
const bundler = await context({
  entryPoints: {
    index: "playground/index.html",
    icon: "playground/icon.svg",
    style: "playground/styles/index.css",
    page: "playground/page/main.ts",
    worker: "playground/worker/main.ts",
    pathwave: "pathwave/pathwave.wasm",
  },
  loader: { ".html": "copy", ".svg": "copy", ".wasm": "copy" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});

try {
  await bundler.rebuild();
  if (values.serve) {
    const server = await bundler.serve({ host: "127.0.0.1", port, servedir: outdir });
    console.log(`The playground is at http://127.0.0.1:${server.port}/ until you press Ctrl-C.`);
  } else {
    console.log(`The playground is in ${outdir}.`);
    await bundler.dispose();
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
