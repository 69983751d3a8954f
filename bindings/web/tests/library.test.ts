/** Drives `tests/browser`: the Rust library itself, on each backend of a browser. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { launch, serve } from "./browser.js";

const FOLDER = "../../target/browser-tests";

interface Tests {
  default(): Promise<unknown>;
  goldenNames(): string[];
  goldenHashes(name: string, isOnGpu: boolean): Promise<string[]>;
  blockingCalls(): Promise<void>;
}

/** SwiftShader takes long over the others, so those wait for `cargo xtask release`. */
const QUICK = ["smoothing", "diffusion"];

declare const tests: Tests;

await test("the Rust library", { timeout: 3_600_000 }, async (t) => {
  writeFileSync(`${FOLDER}/index.html`, "<!doctype html><title>Tests</title>");
  const [server, browser] = [await serve(FOLDER), await launch(true)];
  t.after(async () => {
    server.close();
    await browser.close();
  });
  const page = await browser.newPage();
  // A panic leaves its promise pending.
  const panic = new Promise<never>((_, reject) => page.on("pageerror", reject));
  page.on("console", (message) => {
    t.diagnostic(message.text());
  });
  await page.goto(server.url);
  const names = await page.evaluate(async (module) => {
    Object.assign(globalThis, { tests: (await import(module)) as Tests });
    await tests.default();
    return tests.goldenNames();
  }, "/pathwave.js");
  assert.ok(names.includes("exact_paths"));

  await t.test("blocking calls", () =>
    Promise.race([panic, page.evaluate(() => tests.blockingCalls())]),
  );
  for (const isOnGpu of [false, true]) {
    const areAllDue = !isOnGpu || process.env.PATHWAVE_ALL_HASHES !== undefined;
    for (const name of areAllDue ? names : QUICK) {
      await t.test(`${name} on ${isOnGpu ? "WebGPU" : "the CPU"}`, async () => {
        const hashes = page.evaluate((it) => tests.goldenHashes(...it), [name, isOnGpu] as const);
        const [found, expected] = await Promise.race([panic, hashes]);
        assert.equal(found, expected);
      });
    }
  }
});
