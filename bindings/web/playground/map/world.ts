/** A map, with what the page needs to draw and edit it. */

import type { GridMap } from "pathwave";
import { type Cell, cellsBetween, clamp, distance, moved } from "./lattice.js";

export interface WeightMap extends GridMap {
  weights: Uint8Array | Float64Array;
}

/** The weights that the colours and the brush span. */
export interface WeightRange {
  least: number;
  most: number;
}

export interface World {
  name: string;
  map: WeightMap;
  range: WeightRange;
  /** An index into the palette for each cell. */
  shades: Uint8Array;
  start: Cell;
  goal: Cell;
  warnings: string[];
}

/** Cells that get one weight. */
export interface Edit {
  cells: Int32Array;
  weight: number;
}

export function isOpen(weight: number): boolean {
  return weight > 0 && weight < Infinity;
}

/** 0 for a wall, and else 1 to 255 on a logarithmic scale, since weights can span many decades. */
export function shadeOf(weight: number, { least, most }: WeightRange): number {
  if (!isOpen(weight)) return 0;
  if (weight <= least) return 1;
  return 1 + Math.round((254 * Math.log(weight / least)) / Math.log(most / least));
}

/** The weight at a share of the way from the first shade to the last. */
export function weightAt({ map, range: { least, most } }: World, share: number): number {
  const weight = least * (most / least) ** share;
  const rounded = map.weights instanceof Uint8Array ? Math.round(weight) : +weight.toPrecision(3);
  return clamp(rounded, least, most);
}

export function indexOf({ width }: GridMap, { x, y }: Cell): number {
  return y * width + x;
}

export function cellOf({ width }: GridMap, index: number): Cell {
  return { x: index % width, y: Math.floor(index / width) };
}

export function contains({ width, height }: GridMap, { x, y }: Cell): boolean {
  return x >= 0 && y >= 0 && x < width && y < height;
}

export function clampedTo({ width, height }: GridMap, { x, y }: Cell): Cell {
  return { x: clamp(x, 0, width - 1), y: clamp(y, 0, height - 1) };
}

/** The nearest open cell within `reach` columns and rows. */
export function nearestOpen(map: GridMap, to: Cell, reach: number): Cell | undefined {
  let nearest: Cell | undefined;
  for (const cell of cellsBetween(map, moved(to, -reach), moved(to, reach))) {
    if (!isOpen(map.weights[indexOf(map, cell)])) continue;
    if (!nearest || distance(cell, to) < distance(nearest, to)) nearest = cell;
  }
  return nearest;
}
