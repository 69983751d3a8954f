/** The package as a user gets it: installed from its packed file, away from the checkout. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, test } from "node:test";

import { build } from "esbuild";
import type * as Package from "pathwave";
import type { Browser, JSHandle, Page } from "playwright-core";

import { launch, serve } from "./browser.js";
import * as checks from "./user/checks.js";

const ENTRY = "/node_modules/pathwave/dist/index.js";
const project = mkdtempSync(join(tmpdir(), "pathwave-"));
let server: Awaited<ReturnType<typeof serve>>;

function run(program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd: project, encoding: "utf8", stdio: "pipe" });
}

/** The manual's examples are one program. */
function manual(): string {
  const blocks = readFileSync("../../docs/browser.md", "utf8").matchAll(/^```ts\n(.*?)^```/gms);
  return Array.from(blocks, (block) => block[1]).join("\n");
}

before(async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8")) as { version: string };
  cpSync("tests/user", project, { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(join(project, "index.html"), "<!doctype html><title>User</title>");
  writeFileSync(join(project, "manual.ts"), `${manual()}\nexport { paths };`);
  run("npm", "install", "--offline", resolve(`../../target/npm/pathwave-${version}.tgz`));
  await build({
    absWorkingDir: project,
    entryPoints: ["checks.ts", "worker.ts", "golden.ts", "manual.ts"],
    outdir: "built",
    bundle: true,
    format: "esm",
    alias: { pathwave: ENTRY },
    external: [ENTRY],
  });
  server = await serve(project);
});

after(() => {
  server.close();
  rmSync(project, { recursive: true });
});

void test("its types hold in a strict project", () => {
  const flags = "--strict --noEmit --target es2022 --module nodenext".split(" ");
  run(resolve("node_modules/.bin/tsc"), ...flags, "checks.ts", "manual.ts");
});

void test("Node runs it on the CPU", () => {
  const program = `
    import { readFileSync } from "node:fs";
    import { Engine, init } from "pathwave";
    await init(readFileSync(new URL(import.meta.resolve("pathwave/pathwave.wasm"))));
    const grid = await (await Engine.create({ backend: "prefer-gpu" })).addGrid({ width: 3, height: 1, weights: [1, 2, 1] });
    console.log((await grid.findPaths([0, 0], [2, 0])).costs.join());`;
  assert.equal(run("node", "--input-type=module", "--eval", program), "3\n");
});

for (const hasWebGpu of [false, true]) {
  const backend = hasWebGpu ? "gpu" : "auto";

  void describe(hasWebGpu ? "with WebGPU" : "without WebGPU", { timeout: 900_000 }, () => {
    let browser: Browser;
    let page: Page;
    let engine: JSHandle<Package.Engine>;
    before(async () => {
      browser = await launch(hasWebGpu);
      page = await browser.newPage();
      await page.goto(server.url);
      engine = await page.evaluateHandle(
        async ([entry, backend]) =>
          ((await import(entry)) as typeof Package).Engine.create({ backend }),
        [ENTRY, backend] as const,
      );
    });
    after(() => browser.close());

    void test("the backends do as they say", async () => {
      const found = await page.evaluate(async (entry) => {
        const { Engine, gpus } = (await import(entry)) as typeof Package;
        const kinds = [(await gpus()).map((it) => it.kind).join()];
        for (const backend of ["auto", "cpu", "prefer-gpu", "gpu"] as const) {
          const kind = async (engine: Package.Engine) => {
            const grid = await engine.addGrid({ width: 3, height: 1, weights: [1, 2, 1] });
            return (await grid.findPaths([0, 0], [2, 0])).report.device.kind;
          };
          kinds.push(await Engine.create({ backend }).then(kind, String));
        }
        return kinds.join(" ");
      }, ENTRY);
      const without = /^ cpu cpu cpu Error: there is no WebGPU/;
      assert.match(found, hasWebGpu ? /^software cpu cpu software software$/ : without);
    });

    for (const name of Object.keys(checks) as (keyof typeof checks)[]) {
      void test(name, () =>
        engine.evaluate(
          async (engine, [module, name, backend]) =>
            ((await import(module)) as typeof checks)[name](engine, backend),
          ["/built/checks.js", name, backend] as const,
        ),
      );
    }

    void test("a worker gives a golden hash", async () => {
      const wrong = await page.evaluate((backend) => {
        const worker = new Worker("/built/worker.js", { type: "module" });
        worker.postMessage(backend);
        return new Promise((resolve, reject) => {
          worker.onmessage = ({ data }) => {
            resolve(data);
          };
          worker.onerror = reject;
        });
      }, backend);
      assert.equal(wrong, "nothing");
    });

    void test("the manual's examples run", async () => {
      const hash = await page.evaluate(
        async ([manual, golden]) => {
          const { paths } = (await import(manual)) as { paths: Package.Paths };
          return ((await import(golden)) as typeof import("./user/golden.js")).hashOf(paths);
        },
        ["/built/manual.js", "/built/golden.js"],
      );
      assert.equal(hash, "4c95c7ac3ac78e33");
    });
  });
}

void test("a lack of memory rejects every promise", { timeout: 300_000 }, async (t) => {
  const browser = await launch(false);
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.url);
  const errors = await page.evaluate(async (entry) => {
    // The module's memory cannot be capped from outside, so it is taken away.
    const bytes = await (
      await fetch(entry.replace("dist/index.js", "wasm/pathwave_bg.wasm"))
    ).arrayBuffer();
    const glue = (await import(entry.replace("dist/index.js", "wasm/pathwave.js"))) as {
      default(options: object): Promise<{ memory: WebAssembly.Memory }>;
    };
    const { memory } = await glue.default({ module_or_path: bytes });
    const engine = await ((await import(entry)) as typeof Package).Engine.create();
    const grid = await engine.addGrid({
      width: 999,
      height: 999,
      weights: new Uint8Array(999 * 999).fill(1),
    });
    memory.grow(2 ** 16 - memory.buffer.byteLength / 2 ** 16);
    const calls = [grid.field([0, 0]), grid.findPaths([0, 0], [1, 1])];
    const outcomes = await Promise.all(calls.map((it) => it.then(() => "none", String)));
    return [...outcomes, await grid.prepare().then(() => "none", String)];
  }, ENTRY);
  for (const error of errors) assert.match(error, /lack of memory/);
});
