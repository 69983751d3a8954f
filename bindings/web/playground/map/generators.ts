/** The maps that the page can make by itself. */

import { below, noise, type Random } from "./random.js";
import type { WeightMap } from "./world.js";

export interface Size {
  width: number;
  height: number;
}

export const generators = {
  lakes: (size, random) => bytes(size, lakes(size, random, Math.round)),
  town,
  caves,
  maze,
  hexagons: (size, random) => ({ ...bytes(size, lakes(size, random, Math.round)), hex: "odd-r" }),
  raster(size, random) {
    const weight = lakes(size, random, (it) => it * it * it);
    return filled(size, new Float64Array(size.width * size.height), weight);
  },
  empty: (size) => bytes(size, () => 1),
} satisfies Record<string, (size: Size, random: Random) => WeightMap>;

export type MapKind = keyof typeof generators;

type Weight = (x: number, y: number) => number;

function bytes(size: Size, weight: Weight): WeightMap {
  return filled(size, new Uint8Array(size.width * size.height), weight);
}

function filled({ width, height }: Size, weights: WeightMap["weights"], weight: Weight): WeightMap {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) weights[y * width + x] = weight(x, y);
  }
  return { width, height, weights };
}

/** Water is a wall, and the ground gets costlier with its height. */
function lakes({ width }: Size, random: Random, weigh: (height: number) => number): Weight {
  // A larger map has both more lakes and larger ones.
  const altitude = noise(random, 1.1 * width ** 0.7, 4);
  return (x, y) => {
    const height = altitude(x, y) + 0.13;
    return height < 0 ? 0 : weigh(Math.min(9, Math.exp(3.14 * height)));
  };
}

/** Tunnels follow the zeroes of two noises, and so cross each other. */
function caves(size: Size, random: Random): WeightMap {
  const wavelength = 3.2 * Math.sqrt(size.width);
  const [first, second] = [noise(random, wavelength, 3), noise(random, 1.5 * wavelength, 2)];
  return bytes(size, (x, y) =>
    Number(Math.abs(first(x, y)) < 0.1 || Math.abs(second(x, y)) < 0.035),
  );
}

/** Streets split the town again and again, and the first are the widest. */
function town(size: Size, random: Random): WeightMap {
  const map = bytes(size, () => 1);
  const lot = 3 * size.width ** 0.3;
  const split = (x: number, y: number, width: number, height: number) => {
    const side = Math.max(width, height);
    if (side < lot * (1 + random() / 2)) {
      if (random() > 0.12) fill(map, x, y, width, height, 0);
      return;
    }
    const street = side > 4 * lot ? 4 : 2;
    const near = Math.round((side - street) * (0.3 + 0.4 * random()));
    const far = near + street;
    if (width > height) {
      split(x, y, near, height);
      split(x + far, y, width - far, height);
    } else {
      split(x, y, width, near);
      split(x, y + far, width, height - far);
    }
  };
  split(2, 2, size.width - 4, size.height - 4);
  return map;
}

/** A depth-first maze. Some dead ends are opened, so that there is a choice of ways. */
function maze(size: Size, random: Random): WeightMap {
  const map = bytes(size, () => 0);
  const pitch = Math.round(Math.sqrt(size.width) / 2);
  const wall = Math.ceil(pitch / 8);
  const [columns, rows] = [size.width, size.height].map((it) => Math.floor((it - wall) / pitch));
  const left = (size.width - columns * pitch + wall) >> 1;
  const top = (size.height - rows * pitch + wall) >> 1;
  const stack = [{ x: 0, y: 0 }];
  const seen = new Set([0]);
  for (let room = stack.at(-1); room; room = stack.at(-1)) {
    const { x, y } = room;
    const around = [-1, 1]
      .flatMap((step) => [
        { x: x + step, y },
        { x, y: y + step },
      ])
      .filter((it) => it.x >= 0 && it.y >= 0 && it.x < columns && it.y < rows);
    const fresh = around.filter((it) => !seen.has(it.y * columns + it.x));
    const choices = fresh.length > 0 ? fresh : around;
    const next = choices[below(random, choices.length)];
    if (fresh.length > 0 || random() < 0.08) {
      const [width, height] = [next.x - x, next.y - y].map((it) => (it ? 2 : 1) * pitch - wall);
      fill(
        map,
        left + Math.min(x, next.x) * pitch,
        top + Math.min(y, next.y) * pitch,
        width,
        height,
        1,
      );
    }
    seen.add(next.y * columns + next.x);
    if (fresh.length > 0) stack.push(next);
    else stack.pop();
  }
  return map;
}

function fill(map: WeightMap, x: number, y: number, width: number, height: number, weight: number) {
  for (let row = y; row < y + height; row++) {
    map.weights.fill(weight, row * map.width + x, row * map.width + x + width);
  }
}
