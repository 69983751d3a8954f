/** The picture of the scene. The ground has its own canvas, as it changes less often than the rest. */

import type { Point } from "../map/lattice.js";
import { element } from "../page/dom.js";
import type { Scene } from "../page/scene.js";
import { Camera } from "./camera.js";
import { type Cursor, drawAgents, drawCursor, drawPath } from "./overlay.js";
import { contextOf, readPalette } from "./palette.js";
import { drawTerrain, type View } from "./terrain.js";

export class Board {
  readonly camera = new Camera();
  /** The canvas on top, which takes the input. */
  readonly surface = element("surface", HTMLCanvasElement);
  readonly #view: View;
  #path: Int32Array | undefined;
  #agents: Float32Array | undefined;
  #cursor: Cursor | undefined;
  #scheduled = false;
  #groundChanged = true;

  constructor(scene: Scene) {
    const { camera, surface } = this;
    this.#view = { scene, camera, palette: readPalette() };
    const redrawAll = () => {
      this.#groundChanged = true;
      this.#schedule();
    };
    const resize = () => {
      camera.resize({ x: surface.clientWidth, y: surface.clientHeight });
    };
    const fit = () => {
      camera.fit(scene.lattice.extent);
    };
    camera.onChange(redrawAll);
    scene.on("edit", redrawAll);
    scene.on("map", fit);
    new ResizeObserver(resize).observe(surface);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#view.palette = readPalette();
      redrawAll();
    });
    resize();
    fit();
  }

  /** Where an event happened, from the board's top left. */
  locate({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.surface.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  showPath(points?: Int32Array): void {
    this.#path = points;
    this.#schedule();
  }

  showAgents(positions?: Float32Array): void {
    this.#agents = positions;
    this.#schedule();
  }

  showCursor(cursor?: Cursor): void {
    this.#cursor = cursor;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      if (this.#groundChanged) {
        drawTerrain(this.#cleared(element("ground", HTMLCanvasElement)), this.#view);
      }
      this.#scheduled = this.#groundChanged = false;
      const context = this.#cleared(this.surface);
      if (this.#path) drawPath(context, this.#path, this.#view);
      if (this.#agents) drawAgents(context, this.#agents, this.#view);
      if (this.#cursor) drawCursor(context, this.#cursor, this.#view);
    });
  }

  /** An empty context that takes the plane's coordinates. */
  #cleared(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    const { size, scale, origin } = this.camera;
    const ratio = devicePixelRatio;
    const [width, height] = [Math.round(size.x * ratio), Math.round(size.y * ratio)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = contextOf(canvas);
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.setTransform(scale * ratio, 0, 0, scale * ratio, origin.x * ratio, origin.y * ratio);
    return context;
  }
}
