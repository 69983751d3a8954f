/** A crowd on the worker's map. */

import { AgentStatus, type Crowd, type GridMap } from "pathwave";
import type { Cell } from "../map/lattice.js";
import { below, seeded } from "../map/random.js";
import { regionAround } from "../map/regions.js";
import { cellOf, indexOf } from "../map/world.js";
import { grid, open } from "./grid.js";

export interface CrowdFrame {
  positions: Float32Array;
  /** Those that are stuck count too, as they go on trying. */
  walking: number;
  arrived: number;
  secondsPerStep: number;
}

/** The fastest that agents of the default radius walk without substeps. */
const SPEED = 0.2;
/** A denser crowd could hardly move. */
const CELLS_PER_AGENT = 5;

let released: { crowd: Crowd; ids: BigUint64Array } | undefined;

/** Scatters up to `count` agents over the ground from which the goal can be reached. */
export async function release(map: GridMap, goal: Cell, count: number): Promise<void> {
  await open(map);
  const crowd = await (await grid()).crowd();
  const region = regionAround(map, indexOf(map, goal));
  if (region.length === 0) throw new Error("the goal is on a wall");
  const random = seeded(1);
  const length = Math.min(count, Math.ceil(region.length / CELLS_PER_AGENT));
  const positions = Array.from({ length }, () => {
    const { x, y } = cellOf(map, region[below(random, region.length)]);
    return [x + 0.5, y + 0.5];
  });
  released = { crowd, ids: await crowd.add(positions.flat(), { speed: SPEED }) };
}

export async function send(goal: Cell): Promise<void> {
  await released?.crowd.sendToAny(released.ids, [goal.x, goal.y]);
}

export async function step(count: number): Promise<CrowdFrame> {
  if (!released) throw new Error("no crowd has been released");
  const began = performance.now();
  await released.crowd.step(count);
  const secondsPerStep = (performance.now() - began) / 1000 / count;
  const { positions, statuses } = await released.crowd.read();
  const tally = (status: number) => statuses.reduce((sum, it) => sum + Number(it === status), 0);
  return {
    positions: Float32Array.from(positions),
    walking: tally(AgentStatus.Moving) + tally(AgentStatus.Stuck),
    arrived: tally(AgentStatus.Arrived),
    secondsPerStep,
  };
}
