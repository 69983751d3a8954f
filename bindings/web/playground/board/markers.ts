/** The start and the goal. They are buttons, so that the keyboard and screen readers reach them. */

import { clamp, moved, type Point } from "../map/lattice.js";
import { clampedTo, nearestOpen } from "../map/world.js";
import { element } from "../page/dom.js";
import { type End, ENDS, type Scene } from "../page/scene.js";
import type { Board } from "./board.js";
import { afterArrow } from "./keyboard.js";

/** A marker that is dragged onto a wall moves to open ground within this many pixels. */
const SNAP = 12;

export function setUpMarkers(scene: Scene, board: Board): void {
  for (const end of ENDS) setUpMarker(end, scene, board);
}

function setUpMarker(end: End, scene: Scene, board: Board): void {
  const { camera } = board;
  const marker = element(end, HTMLButtonElement);
  const centre = () => scene.lattice.centre(scene.world[end]);
  const place = () => {
    const { x, y } = camera.toScreen(centre());
    marker.style.translate = `${x}px ${y}px`;
    marker.ariaLabel = `The ${end}, at ${scene.world[end].x}, ${scene.world[end].y}`;
  };
  camera.onChange(place);
  scene.on("move", place);
  place();
  marker.hidden = false;

  /** From the pointer to the marker's centre, so that the marker does not jump when it is taken. */
  let grip: Point = { x: 0, y: 0 };
  marker.addEventListener("pointerdown", (event) => {
    const [held, at] = [camera.toScreen(centre()), board.locate(event)];
    grip = moved(held, -at.x, -at.y);
    marker.setPointerCapture(event.pointerId);
  });
  marker.addEventListener("pointermove", (event) => {
    if (!marker.hasPointerCapture(event.pointerId)) return;
    const { x, y } = moved(board.locate(event), grip.x, grip.y);
    const { map } = scene.world;
    // The marker stays on the board, where it can be taken again.
    const point = { x: clamp(x, 0, camera.size.x), y: clamp(y, 0, camera.size.y) };
    const cell = clampedTo(map, scene.lattice.cellAt(camera.toPlane(point)));
    scene.move(end, nearestOpen(map, cell, Math.ceil(SNAP / camera.scale)) ?? cell);
  });

  marker.addEventListener("focus", () => {
    if (marker.matches(":focus-visible")) camera.reveal(centre());
  });
  marker.addEventListener("keydown", (event) => {
    const next = afterArrow(event, scene.world[end], scene, board);
    if (!next) return;
    event.preventDefault();
    scene.move(end, next);
    camera.reveal(centre());
  });
}
