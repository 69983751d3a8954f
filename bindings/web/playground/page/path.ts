/** Keeps the path from the start to the goal up to date. */

import { type Algorithm, Status } from "pathwave";
import type { Board } from "../board/board.js";
import type { Answer } from "../worker/grid.js";
import { element, say } from "./dom.js";
import { counted, duration, reason, rounded } from "./format.js";
import { Remote } from "./remote.js";
import type { Scene } from "./scene.js";

/** A search that takes longer than this is announced. */
const PATIENCE_MS = 400;

const WITHOUT_PATH: Partial<Record<number, string>> = {
  [Status.StartBlocked]: "No path: the start is on a wall.",
  [Status.GoalBlocked]: "No path: the goal is on a wall.",
  [Status.CostOverflow]: "No path: its cost is too large for this map's scale.",
};

const algorithms = element("algorithm", HTMLSelectElement);

export function chosenAlgorithm(): Algorithm {
  return algorithms.value as Algorithm;
}

export function setUpPath(scene: Scene, board: Board): void {
  let remote: Remote | undefined;
  let searching = false;
  let changes = 0;
  let timer = 0;

  function restart() {
    remote?.close();
    remote = new Remote();
    // The search that follows fails for the same reason, and shows it.
    remote.call("open", scene.world.map).catch(() => undefined);
    searching = false;
    board.showPath();
    say("path-status", "Searching…", "busy");
    request();
  }

  /** One search runs at a time, and all changes during it lead to one more. */
  function request() {
    changes++;
    if (remote && !searching) void search(remote);
  }

  async function search(worker: Remote) {
    searching = true;
    const seen = changes;
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      say("path-status", "Searching…", "busy");
    }, PATIENCE_MS);
    const { start, goal } = scene.world;
    try {
      const answer = await worker.call("findPath", start, goal, chosenAlgorithm());
      board.showPath(answer.points);
      describe(answer);
    } catch (error) {
      board.showPath();
      say("path-status", `Refused: ${reason(error)}`, "bad");
    }
    clearTimeout(timer);
    searching = false;
    if (changes > seen) request();
  }

  scene.on("map", restart);
  scene.on("move", request);
  scene.on("edit", (edit) => {
    // A wide weight can be beyond the scale that the map began with. A new copy gets a new scale.
    remote?.call("edit", edit).catch(restart);
    request();
  });
  algorithms.addEventListener("change", () => {
    // The last algorithm may be minutes from an index that is no longer wanted.
    if (searching) restart();
    else request();
  });
  restart();
}

function describe({ status, cost, points, report, seconds }: Answer): void {
  if (points.length === 0) {
    say("path-status", WITHOUT_PATH[status] ?? "No path leads to the goal.", "warning");
    return;
  }
  const turns = counted(Math.max(0, points.length / 2 - 2), "turn");
  const share = report.shares.at(0);
  const method = share ? `${share.algorithm} on the ${share.backend.toUpperCase()}` : "no search";
  say("path-status", `Cost ${rounded(cost, 5)} · ${turns} · ${method}, ${duration(seconds)}`);
}
