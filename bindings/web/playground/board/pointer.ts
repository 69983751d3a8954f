/** Mouse, pen and touch on the board. One pointer uses the tool, and two pan and zoom. */

import { distance, type Point } from "../map/lattice.js";
import type { Board } from "./board.js";
import type { Tools } from "./tools.js";

/** A finger draws only once it has moved this many pixels, as a second may be about to land. */
const SLOP = 8;

export function setUpPointer(board: Board, tools: Tools): void {
  const { camera, surface } = board;
  const pointers = new Map<number, Point>();
  let gesture: "undecided" | "draw" | "pan" = "pan";
  const stroke = (from: Point, to: Point) => {
    tools.stroke(camera.toPlane(from), camera.toPlane(to));
  };

  surface.addEventListener("pointerdown", (event) => {
    const at = board.locate(event);
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at);
    if (pointers.size > 1 || event.button !== 0 || tools.tool === "pan") gesture = "pan";
    else gesture = event.pointerType === "touch" ? "undecided" : "draw";
    if (gesture === "draw") stroke(at, at);
  });

  surface.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), board.locate(event)];
    if (from && (gesture !== "undecided" || distance(from, to) >= SLOP)) {
      const other = [...pointers.values()].find((it) => it !== from);
      pointers.set(event.pointerId, to);
      if (other) {
        const middle = { x: (from.x + other.x) / 2, y: (from.y + other.y) / 2 };
        camera.zoom(Math.max(1, distance(to, other)) / Math.max(1, distance(from, other)), middle);
        camera.pan((to.x - from.x) / 2, (to.y - from.y) / 2);
      } else if (gesture === "pan") {
        camera.pan(to.x - from.x, to.y - from.y);
      } else {
        gesture = "draw";
        stroke(from, to);
      }
    }
    const aims = event.pointerType !== "touch" && tools.tool !== "pan";
    tools.aim(aims ? camera.toPlane(to) : undefined);
  });

  surface.addEventListener("pointerup", ({ pointerId }) => {
    const at = pointers.get(pointerId);
    if (at && gesture === "undecided") stroke(at, at);
    pointers.delete(pointerId);
  });
  surface.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  surface.addEventListener("pointerleave", () => {
    tools.aim();
  });
  // The right button pans.
  surface.addEventListener("contextmenu", (event) => {
    event.preventDefault();
  });

  // Despite `touch-action`, Chromium takes a quick stroke for a fling, and swallows the next tap.
  surface.parentElement?.addEventListener(
    "touchmove",
    (event) => {
      event.preventDefault();
    },
    { passive: false },
  );

  // The wheel also works over the markers, which lie beside the canvas in the document.
  surface.parentElement?.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
      camera.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), board.locate(event));
    },
    { passive: false },
  );
}
