/** The panel that releases a crowd, and the loop that steps it. */

import type { Board } from "../board/board.js";
import { type Cell, clamp } from "../map/lattice.js";
import { element, onClick, say } from "./dom.js";
import { counted, duration, reason, whole } from "./format.js";
import { Remote } from "./remote.js";
import type { Scene } from "./scene.js";

/** A frame takes fewer steps if they would take longer than this. */
const FRAME_SECONDS = 0.025;
/** Larger maps take more steps a second, so that agents cross the screen at the same pace. */
const STEPS_PER_SECOND_AND_CELL = 0.6;

const INTRODUCTION = element("crowd-status", HTMLElement).textContent;

export class CrowdPanel {
  #remote: Remote | undefined;
  #paused = false;
  /** Whether the map or the goal has changed since the last step began. */
  #disturbed = false;

  constructor(
    private readonly scene: Scene,
    private readonly board: Board,
  ) {
    onClick("release", () => {
      if (this.#remote) this.#clear();
      else this.#release();
    });
    scene.on("map", () => {
      this.#clear();
    });
    scene.on("move", () => (this.#disturbed = true));
    scene.on("edit", (edit) => {
      this.#disturbed = true;
      this.#remote?.call("edit", edit).catch(this.#fail);
    });
  }

  pause(paused: boolean): void {
    this.#paused = paused;
  }

  #release(): void {
    this.#remote = new Remote();
    say("release", "Clear");
    say("crowd-status", "Placing the agents…", "busy");
    this.#run(this.#remote).catch(this.#fail);
  }

  #clear(): void {
    this.#remote?.close();
    this.#remote = undefined;
    this.board.showAgents();
    say("release", "Release");
    say("crowd-status", INTRODUCTION);
  }

  readonly #fail = (error: unknown): void => {
    this.#clear();
    say("crowd-status", `No crowd: ${reason(error)}`, "bad");
  };

  async #run(remote: Remote): Promise<void> {
    const { world } = this.scene;
    const count = Number(element("agents", HTMLSelectElement).value);
    await remote.call("release", world.map, world.goal, count);

    const pace = STEPS_PER_SECOND_AND_CELL * Math.max(world.map.width, world.map.height, 50);
    let goal: Cell | undefined;
    let [affordable, walking, stepped] = [1, true, performance.now()];
    while (this.#remote === remote) {
      const now = await new Promise(requestAnimationFrame);
      const due = Math.round((pace * (now - stepped)) / 1000);
      if (due < 1 || this.#paused || !(walking || this.#disturbed)) continue;
      [stepped, this.#disturbed] = [now, false];
      if (goal !== world.goal) await remote.call("send", (goal = world.goal));
      const frame = await remote.call("step", clamp(due, 1, affordable));
      affordable = Math.floor(Math.min(FRAME_SECONDS / frame.secondsPerStep, pace / 10));
      walking = frame.walking > 0;
      this.board.showAgents(frame.positions);
      const agents = counted(frame.positions.length / 2, "agent");
      const speed = walking ? `${duration(frame.secondsPerStep)} a step` : "all at rest";
      const room = frame.positions.length / 2 < count ? " · no room for more" : "";
      say("crowd-status", `${agents} · ${whole(frame.arrived)} arrived\n${speed}${room}`);
    }
  }
}
