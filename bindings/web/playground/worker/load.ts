/** Makes a world from a generator or from files. */

import { readMap } from "pathwave";
import { generators, type MapKind, type Size } from "../map/generators.js";
import { type Cell, distance } from "../map/lattice.js";
import { seeded } from "../map/random.js";
import { largestRegion } from "../map/regions.js";
import {
  cellOf,
  isOpen,
  shadeOf,
  type WeightMap,
  type WeightRange,
  type World,
} from "../map/world.js";
import { reason } from "../page/format.js";

export function generate(name: string, kind: MapKind, size: Size, seed: number): World {
  return worldOf(name, generators[kind](size, seeded(seed)), []);
}

const NAMES_OTHERS = /\.(ya?ml|tmx|tmj|ldtk)$/i;

/** Formats that name other files come before those that they name, and tilesets come last. */
const PRECEDENCE = [
  NAMES_OTHERS,
  /\.(json|ldtkl)$/i,
  /\.(map|asc|tiff?|npy|txt)$/i,
  /\.(png|pgm|bmp|csv|tsv)$/i,
  /./,
];

/** Reads the map among `files`. The others are there for it to name. */
export async function read(files: File[]): Promise<World> {
  const ranks = PRECEDENCE.map((pattern) => files.filter((it) => pattern.test(it.name)));
  const candidates = ranks.find((it) => it.length > 0) ?? files;
  // A Tiled map and its tilesets can all end in .json, so only reading tells them apart.
  const rivals = candidates.filter((it) => !/\.json$/i.test(it.name));
  const errors: string[] = [];
  for (const file of candidates) {
    try {
      const others = files.filter((it) => it !== file);
      const { warnings, ...map } = await readMap(file, {}, others);
      if (rivals.length > 1) warnings.push(`One map is shown at a time. This is ${file.name}.`);
      return worldOf(file.name, map, warnings);
    } catch (error) {
      // The browser's own error, as for a dropped folder, names no file.
      const prefix = error instanceof DOMException ? `${file.name}: ` : "";
      errors.push(prefix + reason(error));
    }
  }
  if (files.length === 1 && NAMES_OTHERS.test(files[0].name)) {
    errors.push("If it names an image or tilesets, open or drop them together with it.");
  }
  throw new Error(errors.join("\n"));
}

function worldOf(name: string, map: WeightMap, warnings: string[]): World {
  const region = largestRegion(map);
  if (region.length === 0) throw new Error(`${name}: every cell is a wall`);
  const range = rangeOf(map);
  const shades = new Uint8Array(map.weights.length);
  for (let index = 0; index < shades.length; index++) {
    shades[index] = shadeOf(map.weights[index], range);
  }
  // Ends that are far apart in one region show a path at once.
  const start = nearest(map, region, { x: 0.08 * map.width, y: 0.85 * map.height });
  const goal = nearest(map, region, { x: 0.9 * map.width, y: 0.14 * map.height });
  return { name, map, range, shades, start, goal, warnings };
}

/** Leaves room for costlier ground, so that terrain can be drawn on a map of equal weights. */
function rangeOf({ weights }: WeightMap): WeightRange {
  let [least, most] = [Infinity, 0];
  for (let index = 0; index < weights.length; index++) {
    if (!isOpen(weights[index])) continue;
    least = Math.min(least, weights[index]);
    most = Math.max(most, weights[index]);
  }
  const limit = weights instanceof Uint8Array ? 255 : Infinity;
  return { least, most: Math.min(limit, Math.max(most, 9 * least)) };
}

function nearest(map: WeightMap, region: Uint32Array, to: Cell): Cell {
  let [best, least] = [0, Infinity];
  for (let rank = 0; rank < region.length; rank++) {
    const gap = distance(cellOf(map, region[rank]), to);
    if (gap < least) [best, least] = [region[rank], gap];
  }
  return cellOf(map, best);
}
