/** Where the cells of a map lie in the plane. The centres of two neighbours are 1 apart. */

import type { GridMap } from "pathwave";

export interface Point {
  x: number;
  y: number;
}

/** A column and a row. */
export type Cell = Point;

export interface Lattice {
  /** The size of the box round the map. */
  extent: Point;
  /** The corners of a cell, from its centre. */
  corners: Point[];
  centre(cell: Cell): Point;
  /** The cell may be off the map. */
  cellAt(point: Point): Cell;
}

export function latticeOf({ width, height, hex }: GridMap): Lattice {
  if (!hex) return squares(width, height);
  const parity = hex.startsWith("odd") ? 1 : 0;
  if (hex.endsWith("r")) return hexagonRows(width, height, parity);
  return transposed(hexagonRows(height, width, parity));
}

/** The cells between two corners, both included, that are on the map. */
export function* cellsBetween(map: GridMap, first: Cell, last: Cell): Generator<Cell> {
  const [right, bottom] = [Math.min(last.x, map.width - 1), Math.min(last.y, map.height - 1)];
  for (let y = Math.max(first.y, 0); y <= bottom; y++) {
    for (let x = Math.max(first.x, 0); x <= right; x++) yield { x, y };
  }
}

export function distance(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

export function moved({ x, y }: Point, right: number, down = right): Point {
  return { x: x + right, y: y + down };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

function squares(width: number, height: number): Lattice {
  return {
    extent: { x: width, y: height },
    corners: polygon(4, Math.SQRT1_2),
    centre: (cell) => moved(cell, 0.5),
    cellAt: ({ x, y }) => ({ x: Math.floor(x), y: Math.floor(y) }),
  };
}

/** Hexagons with pointed tops. Rows of the given parity are shifted to the right. */
function hexagonRows(width: number, height: number, parity: number): Lattice {
  const radius = 1 / Math.sqrt(3);
  const pitch = 1.5 * radius;
  const shift = (row: number) => ((row & 1) === parity ? 0.5 : 0);
  return {
    extent: { x: width + 0.5, y: 2 * radius + (height - 1) * pitch },
    corners: polygon(6, radius),
    centre: ({ x, y }) => ({ x: x + 0.5 + shift(y), y: radius + y * pitch }),
    cellAt({ x, y }) {
      // A point belongs to the nearest centre, which is in the row above it or the row below.
      const above = Math.floor((y - radius) / pitch);
      const down = y - radius - above * pitch;
      const along = x - shift(above);
      const aside = Math.abs(along - Math.floor(along) - 0.5);
      const nearer = aside ** 2 + down ** 2 <= (0.5 - aside) ** 2 + (pitch - down) ** 2;
      const row = nearer ? above : above + 1;
      return { x: Math.floor(x - shift(row)), y: row };
    },
  };
}

function transposed(lattice: Lattice): Lattice {
  const swap = ({ x, y }: Point) => ({ x: y, y: x });
  return {
    extent: swap(lattice.extent),
    corners: lattice.corners.map(swap),
    centre: (cell) => swap(lattice.centre(swap(cell))),
    cellAt: (point) => swap(lattice.cellAt(swap(point))),
  };
}

/** A regular polygon with an upright side on the right. */
function polygon(sides: number, radius: number): Point[] {
  return Array.from({ length: sides }, (_, index) => {
    const angle = ((2 * index + 1) * Math.PI) / sides;
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
  });
}
