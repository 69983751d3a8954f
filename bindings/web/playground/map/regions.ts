/** Finds cells that can all reach each other. It takes straight moves only, which hexagons have too. */

import type { GridMap } from "pathwave";
import { isOpen } from "./world.js";

/** The indices of the cells that can reach the one at `index`. */
export function regionAround(map: GridMap, index: number): Uint32Array {
  return floodFill(map)(index);
}

/** The indices of the cells of the largest region. It is empty if all cells are walls. */
export function largestRegion(map: GridMap): Uint32Array {
  const fill = floodFill(map);
  let largest: Uint32Array = NONE;
  for (let index = 0; index < map.weights.length; index++) {
    const region = fill(index);
    if (region.length > largest.length) largest = region;
  }
  return largest;
}

const NONE = new Uint32Array();

/** Each call of the result gives the region of a cell, unless an earlier call gave it. */
function floodFill({ width, weights }: GridMap): (index: number) => Uint32Array {
  const seen = new Uint8Array(weights.length);
  const queue = new Uint32Array(weights.length);
  let end = 0;
  const visit = (index: number) => {
    if (seen[index] || !isOpen(weights[index])) return;
    seen[index] = 1;
    queue[end++] = index;
  };
  return (seed) => {
    const first = end;
    visit(seed);
    for (let next = first; next < end; next++) {
      const index = queue[next];
      const x = index % width;
      if (x > 0) visit(index - 1);
      if (x < width - 1) visit(index + 1);
      if (index >= width) visit(index - width);
      if (index + width < weights.length) visit(index + width);
    }
    return end > first ? queue.subarray(first, end) : NONE;
  };
}
