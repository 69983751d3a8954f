/** Which part of the plane the board shows. Screen positions are CSS pixels from its top left. */

import { clamp, type Point } from "../map/lattice.js";

const MARGIN = 12;
const LARGEST_CELL = 64;

export class Camera {
  /** Pixels to a cell. */
  scale = 1;
  /** Where the plane's origin is on the screen. */
  origin: Point = { x: 0, y: 0 };
  size: Point = { x: 1, y: 1 };
  #extent: Point = { x: 1, y: 1 };
  readonly #listeners: (() => void)[] = [];

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  toScreen({ x, y }: Point): Point {
    return { x: this.origin.x + x * this.scale, y: this.origin.y + y * this.scale };
  }

  toPlane({ x, y }: Point): Point {
    return { x: (x - this.origin.x) / this.scale, y: (y - this.origin.y) / this.scale };
  }

  get middle(): Point {
    return { x: this.size.x / 2, y: this.size.y / 2 };
  }

  /** Shows all of a map. */
  fit(extent = this.#extent): void {
    this.#extent = extent;
    this.zoom(0);
  }

  resize(size: Point): void {
    const fitted = this.scale === this.#fittingScale;
    this.size = size;
    this.zoom(fitted ? 0 : 1);
  }

  /** What is at `pivot` on the screen stays there. */
  zoom(factor: number, pivot = this.middle): void {
    const [held, least] = [this.toPlane(pivot), this.#fittingScale];
    this.scale = clamp(this.scale * factor, least, Math.max(least, LARGEST_CELL));
    const now = this.toScreen(held);
    this.pan(pivot.x - now.x, pivot.y - now.y);
  }

  /** The map cannot leave the screen, and is centred along a side that it does not fill. */
  pan(right: number, down: number): void {
    const along = (axis: "x" | "y", shift: number) => {
      const spare = this.size[axis] - this.#extent[axis] * this.scale;
      if (spare >= 2 * MARGIN) return spare / 2;
      return clamp(this.origin[axis] + shift, spare - MARGIN, MARGIN);
    };
    this.origin = { x: along("x", right), y: along("y", down) };
    for (const listener of this.#listeners) listener();
  }

  /** Pans just so far that a point of the plane is in view. */
  reveal(point: Point): void {
    const { x, y } = this.toScreen(point);
    const shift = (at: number, size: number) => clamp(at, 3 * MARGIN, size - 3 * MARGIN) - at;
    const [right, down] = [shift(x, this.size.x), shift(y, this.size.y)];
    if (right || down) this.pan(right, down);
  }

  get #fittingScale(): number {
    const along = (axis: "x" | "y") =>
      Math.max(1, this.size[axis] - 2 * MARGIN) / this.#extent[axis];
    return Math.min(along("x"), along("y"));
  }
}
