/** Chromium, and a server for what it loads. */

import { execFileSync } from "node:child_process";

import { context } from "esbuild";
import { type Browser, chromium } from "playwright-core";

/** SwiftShader stands in for a GPU. */
const WITH_WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
const WITHOUT_WEBGPU = ["--disable-gpu", "--disable-features=WebGPUService"];

/** `CHROMIUM` names another browser than `chromium`. */
export function launch(webgpu: boolean): Promise<Browser> {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = execFileSync("which", [name], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: webgpu ? WITH_WEBGPU : WITHOUT_WEBGPU });
}

/** Serves `folder` on this machine, which counts as the secure origin that WebGPU needs. */
export async function serve(folder: string): Promise<{ url: string; close(): void }> {
  const server = await context({});
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  return { url: `http://127.0.0.1:${port}/`, close: () => void server.dispose() };
}
