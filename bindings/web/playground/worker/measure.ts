/** The stages of a measurement. The page calls them one by one, so that it can show progress. */

import type { Algorithm, GridMap } from "pathwave";
import { largestRegion } from "../map/regions.js";
import { type Agreement, compare } from "./agreement.js";
import { type Rate, type Side, Trial } from "./trial.js";

const trials = new Map<Side, Trial>();

function trial(side: Side): Trial {
  const found = trials.get(side);
  if (!found) throw new Error(`the ${side} has not been set up`);
  return found;
}

export async function setUp(side: Side, map: GridMap, algorithm: Algorithm): Promise<void> {
  const region = largestRegion(map);
  if (region.length < 2) throw new Error("the map has no two open cells with a path between them");
  trials.set(side, await Trial.setUp({ map, algorithm, region }, side));
}

export function warmUp(side: Side): Promise<void> {
  return trial(side).warmUp();
}

export async function time(side: Side): Promise<Rate> {
  try {
    return await trial(side).time();
  } finally {
    trial(side).free();
  }
}

export function agreement(): Agreement {
  return compare(trial("cpu").answers, trial("gpu").answers);
}
