import type * as native from "../wasm/pathwave.js";
import { MeshPaths } from "./answers.js";
import { json, numbers } from "./arguments.js";
import { Handle } from "./module.js";
import type { MeshPathOptions, MethodOptions, Numbers } from "./types.js";

/** Ground for the shortest paths at any angle. A position is x and y on a grid, and else x, y and z. */
export class Mesh extends Handle<native.Mesh> {
  /** A path from each start to its goal, or to the one goal. Its cost is its length. */
  async findPaths(
    starts: Numbers,
    goals: Numbers,
    options: MeshPathOptions = {},
  ): Promise<MeshPaths> {
    return new MeshPaths(
      await this.use((it) =>
        it.findPaths(numbers("starts", starts), numbers("goals", goals), json(options)),
      ),
    );
  }

  /** Opens the GPU and builds what the algorithm needs now, rather than in the first batch. */
  prepare(options: MethodOptions = {}): Promise<void> {
    return this.use((it) => it.prepare(json(options)));
  }
}
