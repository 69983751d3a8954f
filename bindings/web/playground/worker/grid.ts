/** The worker's own copy of the map, and single paths on it. */

import { type Algorithm, Engine, type Grid, type GridMap, type Report } from "pathwave";
import type { Cell } from "../map/lattice.js";
import type { Edit } from "../map/world.js";

export interface Answer {
  /** A value of `Status`. */
  status: number;
  cost: number;
  points: Int32Array;
  report: Report;
  seconds: number;
}

let opened: Promise<Grid> | undefined;

export async function open(map: GridMap): Promise<void> {
  opened = Engine.create().then((engine) => engine.addGrid(map));
  await opened;
}

/** If the map could not be opened, this fails for the same reason. */
export function grid(): Promise<Grid> {
  return opened ?? Promise.reject(new Error("no map is open"));
}

export async function edit({ cells, weight }: Edit): Promise<void> {
  await (await grid()).setWeights(cells, weight);
}

export async function findPath(start: Cell, goal: Cell, algorithm: Algorithm): Promise<Answer> {
  const layer = await grid();
  const began = performance.now();
  const paths = await layer.findPaths([start.x, start.y], [goal.x, goal.y], { algorithm });
  const seconds = (performance.now() - began) / 1000;
  const { statuses, costs, points, report } = paths;
  return { status: statuses[0], cost: costs[0], points, report, seconds };
}
