import type * as native from "../wasm/pathwave.js";
import { agents, cells, count, each, numbers } from "./arguments.js";
import { Handle } from "./module.js";
import type { AgentIds, AgentOptions, Agents, Numbers } from "./types.js";

export enum AgentStatus {
  Idle,
  Moving,
  Arrived,
  /** It has made no headway for long, and goes on trying. */
  Stuck,
  /** It stands until the map changes, or it is sent elsewhere. */
  NoPath,
}

/** Agents that walk to their goals and keep apart. A call with a fault changes nothing. */
export class Crowd extends Handle<native.Crowd> {
  /** Adds an agent at each point, and returns their ids. (3.5, 4.5) is the centre of a cell. */
  add(positions: Numbers, options: AgentOptions = {}): Promise<BigUint64Array> {
    return this.use((it) => {
      const { goals, radius, speed, ...others } = options;
      for (const name in others) throw new TypeError(`unknown option \`${name}\``);
      return it.add(
        numbers("positions", positions),
        goals === undefined ? goals : cells("goals", goals),
        radius === undefined ? radius : each("radius", radius),
        speed === undefined ? speed : each("speed", speed),
      );
    });
  }

  remove(ids: AgentIds): Promise<void> {
    return this.use((it) => it.remove(agents(ids)));
  }

  /** Gives each agent a path to its own goal, or to the one goal. */
  send(ids: AgentIds, goals: Numbers): Promise<void> {
    return this.use((it) => it.send(agents(ids), cells("goals", goals)));
  }

  /** Has all agents follow one field to the nearest of `goals`. That suits large groups best. */
  sendToAny(ids: AgentIds, goals: Numbers): Promise<void> {
    return this.use((it) => it.sendToAny(agents(ids), cells("goals", goals)));
  }

  step(steps = 1): Promise<void> {
    return this.use((it) => it.step(count("steps", steps)));
  }

  read(): Promise<Agents> {
    return this.use((it) => it.read());
  }

  /** Bytes that are the same on every backend and in every language. */
  save(): Promise<Uint8Array<ArrayBuffer>> {
    return this.use((it) => it.save());
  }
}
