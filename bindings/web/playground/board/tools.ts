/** The toolbar, and what its brushes do to the map. */

import { type Cell, cellsBetween, distance, moved, type Point } from "../map/lattice.js";
import { weightAt } from "../map/world.js";
import { element, onClick, say } from "../page/dom.js";
import { rounded } from "../page/format.js";
import type { Scene } from "../page/scene.js";
import type { Board } from "./board.js";

export const TOOLS = ["wall", "terrain", "erase", "pan"] as const;
export type Tool = (typeof TOOLS)[number];

export const ZOOM_STEP = 1.5;

export class Tools {
  readonly #size = element("brush", HTMLInputElement);
  readonly #weight = element("weight", HTMLInputElement);

  constructor(
    private readonly scene: Scene,
    private readonly board: Board,
  ) {
    const showWeight = () => {
      say("weight-value", rounded(this.#terrainWeight));
      this.#weight.ariaValueText = rounded(this.#terrainWeight);
    };
    showWeight();
    scene.on("map", showWeight);
    this.#weight.addEventListener("input", () => {
      showWeight();
      this.tool = "terrain";
    });
    for (const [id, factor] of Object.entries({ in: ZOOM_STEP, out: 1 / ZOOM_STEP, fit: 0 })) {
      onClick(`zoom-${id}`, () => {
        board.camera.zoom(factor);
      });
    }
  }

  get tool(): Tool {
    return TOOLS.find((it) => element(`tool-${it}`, HTMLInputElement).checked) ?? "pan";
  }

  set tool(tool: Tool) {
    element(`tool-${tool}`, HTMLInputElement).checked = true;
  }

  /** Outlines the brush at a point of the plane. */
  aim(centre?: Point): void {
    this.board.showCursor(centre && { centre, pixels: this.#pixels });
  }

  /** Draws a line between two points of the plane. */
  stroke(from: Point, to: Point): void {
    if (this.tool === "pan") return;
    const weights = { wall: 0, terrain: this.#terrainWeight, erase: this.scene.world.range.least };
    this.scene.paint(this.#cellsAlong(from, to), weights[this.tool]);
  }

  /** The brush's radius is in pixels, so that it suits any map at any zoom. */
  get #pixels(): number {
    return this.#size.valueAsNumber / 2;
  }

  get #terrainWeight(): number {
    return weightAt(this.scene.world, this.#weight.valueAsNumber);
  }

  *#cellsAlong(from: Point, to: Point): Generator<Cell> {
    const { lattice, world } = this.scene;
    const radius = this.#pixels / this.board.camera.scale;
    // Rows of hexagons are less than 1 apart.
    const reach = Math.ceil(1.2 * radius);
    const dabs = Math.max(1, Math.ceil(distance(from, to) / Math.max(0.1, radius / 2)));
    for (let dab = 0; dab <= dabs; dab++) {
      const point = moved(from, ((to.x - from.x) * dab) / dabs, ((to.y - from.y) * dab) / dabs);
      const under = lattice.cellAt(point);
      for (const cell of cellsBetween(world.map, moved(under, -reach), moved(under, reach))) {
        const hit = cell.x === under.x && cell.y === under.y;
        if (hit || distance(lattice.centre(cell), point) <= radius) yield cell;
      }
    }
  }
}
