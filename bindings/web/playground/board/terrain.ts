/** Draws the ground. Only what is in view is sampled, so the time does not grow with the map. */

import { cellsBetween, moved, type Point } from "../map/lattice.js";
import { contains, indexOf } from "../map/world.js";
import type { Scene } from "../page/scene.js";
import type { Camera } from "./camera.js";
import { contextOf, type Palette } from "./palette.js";

/** What is drawn, and how it is seen. Contexts draw in the plane's coordinates. */
export interface View {
  scene: Scene;
  camera: Camera;
  palette: Palette;
}

/** Cells of at least this many pixels get an outline. */
const OUTLINED_CELL = 11;

const scratch = contextOf(document.createElement("canvas"));

export function drawTerrain(context: CanvasRenderingContext2D, view: View): void {
  const { scene, camera } = view;
  const { extent } = scene.lattice;
  const [near, far] = [camera.toPlane({ x: 0, y: 0 }), camera.toPlane(camera.size)];

  // A texel is a pixel among hexagons, and else a whole number of cells, which keeps squares sharp.
  const hex = scene.world.map.hex !== undefined;
  const texel = hex ? 1 / camera.scale : Math.max(1, Math.round(1 / camera.scale));
  const [left, top] = [near.x, near.y].map((it) => Math.floor(Math.max(0, it) / texel) * texel);
  const width = Math.max(1, Math.ceil((Math.min(far.x, extent.x) - left) / texel));
  const height = Math.max(1, Math.ceil((Math.min(far.y, extent.y) - top) / texel));
  const image = new ImageData(width, height);
  sample(image, { x: left, y: top }, texel, view);

  Object.assign(scratch.canvas, { width, height });
  scratch.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = texel * camera.scale < 2;
  context.drawImage(scratch.canvas, left, top, width * texel, height * texel);
  if (camera.scale >= OUTLINED_CELL) drawOutlines(context, near, far, view);
}

function sample(image: ImageData, corner: Point, texel: number, { scene, palette }: View): void {
  const { lattice, world } = scene;
  const colourAt = (x: number, y: number) => {
    const cell = lattice.cellAt({ x: corner.x + x * texel, y: corner.y + y * texel });
    return contains(world.map, cell) ? palette.shades[world.shades[indexOf(world.map, cell)]] : 0;
  };
  const pixels = new Uint32Array(image.data.buffer);
  const { width, height } = image;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      // Two samples on a diagonal lose fewer thin walls than one does.
      pixels[y * width + x] =
        texel > 1
          ? mean(colourAt(x + 0.25, y + 0.25), colourAt(x + 0.75, y + 0.75))
          : colourAt(x + 0.5, y + 0.5);
    }
  }
}

/** The mean of each of the four bytes. */
function mean(first: number, second: number): number {
  return (first & second) + (((first ^ second) & 0xfefefefe) >>> 1);
}

function drawOutlines(
  context: CanvasRenderingContext2D,
  near: Point,
  far: Point,
  view: View,
): void {
  const { lattice, world } = view.scene;
  const [first, last] = [moved(lattice.cellAt(near), -1), moved(lattice.cellAt(far), 1)];
  // A cell draws half of its sides, and its neighbours draw the rest.
  const corners = lattice.corners.slice(0, lattice.corners.length / 2 + 1);
  context.strokeStyle = view.palette.grid;
  context.lineWidth = 1 / view.camera.scale;
  for (const cell of cellsBetween(world.map, first, last)) {
    const { x, y } = lattice.centre(cell);
    context.beginPath();
    for (const corner of corners) context.lineTo(x + corner.x, y + corner.y);
    context.stroke();
  }
}
