/** The worker. It runs the page's calls one after another, in the order in which they came. */

import { gpus, init } from "pathwave";
import { reason } from "../page/format.js";
import { release, send, step } from "./crowd.js";
import { edit, findPath, open } from "./grid.js";
import { generate, read } from "./load.js";
import * as measure from "./measure.js";

const jobs = { init, gpus, generate, read, open, edit, findPath, release, send, step, ...measure };

export type Jobs = typeof jobs;
export type Reply = { value: unknown } | { error: string };

interface Call {
  name: keyof Jobs;
  args: unknown[];
}

async function run({ name, args }: Call): Promise<void> {
  try {
    const value: unknown = await Reflect.apply(jobs[name], undefined, args);
    postMessage({ value } satisfies Reply);
  } catch (error) {
    postMessage({ error: reason(error) } satisfies Reply);
  }
}

let queue = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<Call>) => {
  queue = queue.then(() => run(data));
});
