/** The world as the visitor has changed it. The board and the panels follow its events. */

import { type Cell, type Lattice, latticeOf } from "../map/lattice.js";
import { type Edit, indexOf, shadeOf, type World } from "../map/world.js";

export type End = "start" | "goal";
export const ENDS: End[] = ["start", "goal"];

interface Listeners {
  /** Another map has been loaded. */
  map: (() => void)[];
  edit: ((edit: Edit) => void)[];
  move: ((end: End) => void)[];
}

export class Scene {
  lattice: Lattice;
  readonly #listeners: Listeners = { map: [], edit: [], move: [] };

  constructor(public world: World) {
    this.lattice = latticeOf(world.map);
  }

  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name][number]): void {
    const listeners: Listeners[Name][number][] = this.#listeners[name];
    listeners.push(listener);
  }

  load(world: World): void {
    this.world = world;
    this.lattice = latticeOf(world.map);
    for (const listener of this.#listeners.map) listener();
  }

  move(end: End, to: Cell): void {
    if (to.x === this.world[end].x && to.y === this.world[end].y) return;
    this.world[end] = to;
    for (const listener of this.#listeners.move) listener(end);
  }

  paint(cells: Iterable<Cell>, weight: number): void {
    const { map, shades, range } = this.world;
    const shade = shadeOf(weight, range);
    const changed: number[] = [];
    for (const cell of cells) {
      const index = indexOf(map, cell);
      if (map.weights[index] === weight) continue;
      map.weights[index] = weight;
      shades[index] = shade;
      changed.push(cell.x, cell.y);
    }
    if (changed.length === 0) return;
    const edit = { cells: Int32Array.from(changed), weight };
    for (const listener of this.#listeners.edit) listener(edit);
  }
}
