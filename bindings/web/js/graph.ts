import type * as native from "../wasm/pathwave.js";
import { Routes } from "./answers.js";
import { json, naturals } from "./arguments.js";
import { Handle } from "./module.js";
import type { Arcs, MethodOptions, Numbers, RouteOptions } from "./types.js";

/** A roadmap of nodes and one-way arcs. */
export class Graph extends Handle<native.Graph> {
  /** A path from each start to its goal, or to the one goal. A bad request gets a status. */
  async findPaths(starts: Numbers, goals: Numbers, options: RouteOptions = {}): Promise<Routes> {
    return new Routes(
      await this.use((it) =>
        it.findPaths(naturals("starts", starts), naturals("goals", goals), json(options)),
      ),
    );
  }

  /** A row for each start and a column for each goal, with infinity where there is no path. */
  costMatrix(starts: Numbers, goals: Numbers, options: MethodOptions = {}): Promise<Float64Array> {
    return this.use((it) =>
      it.costMatrix(naturals("starts", starts), naturals("goals", goals), json(options)),
    );
  }

  /** Opens the GPU and builds what the algorithm needs now, rather than in the first batch. */
  prepare(options: MethodOptions = {}): Promise<void> {
    return this.use((it) => it.prepare(json(options)));
  }

  /** Gives arcs new costs, and adds those that are missing. */
  setArcs({ sources, targets, costs }: Arcs): Promise<void> {
    return this.use((it) =>
      it.setArcs(
        naturals("sources", sources),
        naturals("targets", targets),
        naturals("costs", costs),
      ),
    );
  }

  removeArcs(sources: Numbers, targets: Numbers): Promise<void> {
    return this.use((it) =>
      it.removeArcs(naturals("sources", sources), naturals("targets", targets)),
    );
  }
}
