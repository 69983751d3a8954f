/** Draws what moves over the ground. */

import { clamp, type Point } from "../map/lattice.js";
import type { View } from "./terrain.js";

export interface Cursor {
  centre: Point;
  /** The radius on the screen. */
  pixels: number;
}

const AGENT_RADIUS = 0.4;

export function drawPath(context: CanvasRenderingContext2D, points: Int32Array, view: View): void {
  const { scene, camera, palette } = view;
  const visit = (x: number, y: number) => {
    const centre = scene.lattice.centre({ x, y });
    context.lineTo(centre.x, centre.y);
  };
  context.beginPath();
  let [x, y] = points;
  for (let index = 0; index < points.length; index += 2) {
    const [toX, toY] = [points[index], points[index + 1]];
    // Among hexagons, a run of one move can zigzag.
    while (scene.world.map.hex && (x !== toX || y !== toY)) {
      x += Math.sign(toX - x);
      y += Math.sign(toY - y);
      visit(x, y);
    }
    visit(toX, toY);
  }
  const pixels = clamp(0.75 * camera.scale, 2.5, 4);
  context.lineJoin = context.lineCap = "round";
  context.strokeStyle = palette.halo;
  context.lineWidth = (1.9 * pixels) / camera.scale;
  context.stroke();
  context.strokeStyle = palette.path;
  context.lineWidth = pixels / camera.scale;
  context.stroke();
}

export function drawAgents(context: CanvasRenderingContext2D, positions: Float32Array, view: View) {
  const { camera, palette } = view;
  const radius = Math.max(AGENT_RADIUS, 0.9 / camera.scale);
  // Squares are much faster, and look the same when they are tiny.
  const round = radius * camera.scale >= (positions.length > 10_000 ? 4 : 1.5);
  const [near, far] = [camera.toPlane({ x: 0, y: 0 }), camera.toPlane(camera.size)];
  context.fillStyle = palette.agent;
  for (let index = 0; index < positions.length; index += 2) {
    const x = positions[index];
    const y = positions[index + 1];
    if (x < near.x - 1 || y < near.y - 1 || x > far.x + 1 || y > far.y + 1) continue;
    if (round) {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    } else {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
  }
}

export function drawCursor(context: CanvasRenderingContext2D, cursor: Cursor, view: View): void {
  const { camera, palette } = view;
  context.beginPath();
  const radius = Math.max(cursor.pixels / camera.scale, 0.5);
  context.arc(cursor.centre.x, cursor.centre.y, radius, 0, 2 * Math.PI);
  context.strokeStyle = palette.halo;
  context.lineWidth = 3.5 / camera.scale;
  context.stroke();
  context.strokeStyle = palette.cursor;
  context.lineWidth = 1.5 / camera.scale;
  context.stroke();
}
