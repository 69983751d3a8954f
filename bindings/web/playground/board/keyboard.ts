/** The keyboard on the board: a cursor that draws, and places the start and the goal. */

import { type Cell, moved } from "../map/lattice.js";
import { clampedTo } from "../map/world.js";
import type { Scene } from "../page/scene.js";
import type { Board } from "./board.js";
import { TOOLS, type Tools, ZOOM_STEP } from "./tools.js";

const ARROWS: Partial<Record<string, Cell>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const ZOOMS: Partial<Record<string, number>> = {
  "+": ZOOM_STEP,
  "=": ZOOM_STEP,
  "-": 1 / ZOOM_STEP,
  "0": 0,
};

/** Where an arrow key leads: one cell, or more if cells are tiny, and ten times as far with Shift. */
export function afterArrow(event: KeyboardEvent, from: Cell, scene: Scene, board: Board) {
  const arrow = ARROWS[event.key];
  if (!arrow || isShortcut(event)) return undefined;
  const cells = Math.ceil(2 / board.camera.scale) * (event.shiftKey ? 10 : 1);
  return clampedTo(scene.world.map, moved(from, arrow.x * cells, arrow.y * cells));
}

export function setUpKeyboard(scene: Scene, board: Board, tools: Tools): void {
  const { camera, surface } = board;
  const cellInMiddle = () =>
    clampedTo(scene.world.map, scene.lattice.cellAt(camera.toPlane(camera.middle)));
  const centre = () => scene.lattice.centre(cursor);
  let cursor = cellInMiddle();
  let drawing = false;

  /** Returns whether the key means anything here. */
  function press(event: KeyboardEvent): boolean {
    const key = event.key.toLowerCase();
    const [from, next, zoom] = [centre(), afterArrow(event, cursor, scene, board), ZOOMS[key]];
    const tool = TOOLS.find((_, index) => key === String(index + 1));
    if (next) {
      cursor = next;
      if (drawing) tools.stroke(from, centre());
    } else if (key === " " || key === "enter") {
      drawing = key === " ";
      tools.stroke(from, from);
    } else if (key === "s" || key === "g") scene.move(key === "s" ? "start" : "goal", cursor);
    else if (zoom !== undefined) camera.zoom(zoom, camera.toScreen(from));
    else if (tool) tools.tool = tool;
    else return false;
    return true;
  }

  surface.addEventListener("keydown", (event) => {
    if (isShortcut(event) || !press(event)) return;
    event.preventDefault();
    camera.reveal(centre());
    tools.aim(centre());
  });
  surface.addEventListener("keyup", ({ key }) => {
    if (key === " ") drawing = false;
  });
  // The keys go on from where the mouse left off.
  surface.addEventListener("pointerup", (event) => {
    cursor = clampedTo(scene.world.map, scene.lattice.cellAt(camera.toPlane(board.locate(event))));
  });
  surface.addEventListener("focus", () => {
    if (!surface.matches(":focus-visible")) return;
    cursor = cellInMiddle();
    tools.aim(centre());
  });
  surface.addEventListener("blur", () => {
    drawing = false;
    tools.aim();
  });
  scene.on("map", () => {
    cursor = cellInMiddle();
    tools.aim();
  });
}

/** Such keys belong to the browser. */
function isShortcut({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey;
}
