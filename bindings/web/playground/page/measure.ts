/** The panel that measures the GPU beside the CPU. */

import type { Device } from "pathwave";
import type { Agreement } from "../worker/agreement.js";
import type { Rate, Side } from "../worker/trial.js";
import type { CrowdPanel } from "./crowd.js";
import { element, onClick, say } from "./dom.js";
import { counted, duration, reason, rounded, whole } from "./format.js";
import { chosenAlgorithm } from "./path.js";
import { Remote } from "./remote.js";
import type { Scene } from "./scene.js";

type Rates = Partial<Record<Side, Rate>>;

export function setUpMeasurement(scene: Scene, crowd: CrowdPanel, gpu: Device | undefined): void {
  // The CPU goes first, so that a slow GPU does not hold up its figure.
  const sides: Side[] = gpu ? ["cpu", "gpu"] : ["cpu"];
  let remote: Remote | undefined;

  function stop() {
    remote?.close();
    remote = undefined;
    crowd.pause(false);
    say("measure", "Measure");
    for (const side of sides) {
      if (element(`${side}-detail`, HTMLElement).dataset.tone === "busy") say(`${side}-detail`, "");
    }
  }

  /** Figures must not stay beside a map or an algorithm that they are not about. */
  function reset() {
    stop();
    showRates({});
    for (const side of sides) say(`${side}-detail`, "");
    say("verdict", "");
  }

  async function measure() {
    reset();
    const worker = (remote = new Remote());
    // The crowd would take processor time from both sides.
    crowd.pause(true);
    say("measure", "Stop");
    const rates: Rates = {};
    for (const side of sides) {
      rates[side] = await measureSide(worker, side, scene);
      showRates(rates);
    }
    if (rates.gpu && rates.cpu) {
      judge(await worker.call("agreement"), perSecond(rates.gpu) / perSecond(rates.cpu));
    } else if (rates.cpu) {
      say("verdict", "There are no paths from a GPU to compare.");
    }
    stop();
  }

  onClick("measure", () => {
    if (remote) stop();
    else {
      measure().catch((error: unknown) => {
        stop();
        say("verdict", `The measurement failed: ${reason(error)}`, "bad");
      });
    }
  });
  scene.on("map", reset);
  scene.on("edit", reset);
  element("algorithm", HTMLSelectElement).addEventListener("change", reset);
  element("measure", HTMLButtonElement).disabled = false;
}

async function measureSide(remote: Remote, side: Side, scene: Scene): Promise<Rate | undefined> {
  const detail = `${side}-detail`;
  try {
    say(detail, "Setting up…", "busy");
    await remote.call("setUp", side, scene.world.map, chosenAlgorithm());
    say(detail, "Warming up…", "busy");
    await remote.call("warmUp", side);
    say(detail, "Timing…", "busy");
    const rate = await remote.call("time", side);
    const work = `${counted(rate.paths, "path")} by ${rate.algorithms.join(" and ")}`;
    const apart = `set-up ${duration(rate.setUpSeconds)}, warm-up ${duration(rate.warmUpSeconds)}`;
    say(detail, `${work}, ${whole(rate.batchSize)} a batch\nNot counted: ${apart}`);
    return rate;
  } catch (error) {
    say(detail, `Not measured: ${reason(error)}`, "bad");
    return undefined;
  }
}

function perSecond(rate?: Rate): number {
  return rate ? rate.paths / rate.seconds : 0;
}

function showRates(rates: Rates): void {
  const best = Math.max(perSecond(rates.gpu), perSecond(rates.cpu));
  for (const side of ["gpu", "cpu"] as const) {
    const rate = perSecond(rates[side]);
    say(`${side}-rate`, rate ? `${rounded(rate)} paths/s` : "–");
    element(`${side}-bar`, HTMLElement).style.width = rate
      ? `max(3px, ${(100 * rate) / best}%)`
      : "0";
  }
}

function judge({ compared, different }: Agreement, speedUp: number): void {
  const paths = counted(compared, "path");
  if (different > 0) {
    say("verdict", `They disagree on ${whole(different)} of ${paths}. That is a bug.`, "bad");
    return;
  }
  const speed =
    speedUp >= 1
      ? `The GPU is ${rounded(speedUp, 2)} times as fast as one CPU thread.`
      : `One CPU thread is ${rounded(1 / speedUp, 2)} times as fast.`;
  say("verdict", `They agree point for point on the first ${paths}. ${speed}`, "good");
}
