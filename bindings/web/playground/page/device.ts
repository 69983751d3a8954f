/** Finds the visitor's GPU, and says what it is or why there is none. */

import type { Device } from "pathwave";
import { say } from "./dom.js";
import { Remote } from "./remote.js";

/** Asks a worker, since a browser may offer WebGPU to the page alone. */
export async function findGpu(): Promise<Device | undefined> {
  const remote = new Remote();
  const gpu = (await remote.call("gpus").catch(() => [])).at(0);
  remote.close();
  if (!gpu) {
    say("device", "No WebGPU: CPU only", "warning");
    say("gpu-detail", whyMissing(), "warning");
  } else if (gpu.kind === "software") {
    say("device", "WebGPU in software", "warning");
    say("gpu-name", "Software GPU");
    say("gpu-device", "Emulated on the CPU. Its set-up can take minutes, so try a small map.");
  } else {
    say("device", "WebGPU ready", "good");
    say("gpu-device", gpu.name);
  }
  return gpu;
}

function whyMissing(): string {
  const cause = !isSecureContext
    ? "WebGPU needs a page from https or localhost."
    : "gpu" in navigator
      ? "This browser offers no WebGPU adapter. Its hardware acceleration may be off."
      : "This browser has no WebGPU.";
  return `${cause} All else works, and the paths are the same.`;
}
