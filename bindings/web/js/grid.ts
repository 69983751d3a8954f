import type * as native from "../wasm/pathwave.js";
import { Paths } from "./answers.js";
import { bytes, cells, each, json, naturals, number } from "./arguments.js";
import { Crowd } from "./crowd.js";
import { Mesh } from "./mesh.js";
import { Handle } from "./module.js";
import type {
  Field,
  FieldOptions,
  GridOptions,
  Numbers,
  PathOptions,
  Profile,
  Rect,
} from "./types.js";

/** A map as one kind of unit sees it. */
export class Layer extends Handle<native.Layer> {
  /** @internal */
  constructor(
    layer: native.Layer,
    readonly width: number,
    readonly height: number,
  ) {
    super(layer);
  }

  /** A path from each start to its goal, or to the one goal. A bad request gets a status. */
  async findPaths(starts: Numbers, goals: Numbers, options: PathOptions = {}): Promise<Paths> {
    return new Paths(
      await this.use((it) =>
        it.findPaths(cells("starts", starts), cells("goals", goals), json(options)),
      ),
    );
  }

  /** A path from each start to the nearest of all `goals`. */
  async findPathsToAny(starts: Numbers, goals: Numbers, options: PathOptions = {}): Promise<Paths> {
    return new Paths(
      await this.use((it) =>
        it.findPathsToAny(cells("starts", starts), cells("goals", goals), json(options)),
      ),
    );
  }

  /** A row for each start and a column for each goal, with infinity where there is no path. */
  costMatrix(starts: Numbers, goals: Numbers, options: GridOptions = {}): Promise<Float64Array> {
    return this.use((it) =>
      it.costMatrix(cells("starts", starts), cells("goals", goals), json(options)),
    );
  }

  /** The cost and the next move from every cell to the nearest of `goals`. */
  field(goals: Numbers, options: FieldOptions = {}): Promise<Field> {
    return this.use((it) => it.field(cells("goals", goals), json(options)));
  }

  /** Opens the GPU and builds what the algorithm needs now, rather than in the first batch. */
  prepare(options: GridOptions = {}): Promise<void> {
    return this.use((it) => it.prepare(json(options)));
  }

  /** The same ground, for the shortest paths at any angle. (3.5, 4.5) is the centre of a cell. */
  async anyAngle(): Promise<Mesh> {
    return new Mesh(await this.use((it) => it.anyAngle()));
  }

  /** A crowd without agents, or one that `Crowd.save` has saved on the same map. */
  async crowd(saved?: Uint8Array): Promise<Crowd> {
    return new Crowd(
      await this.use((it) => it.crowd(saved === undefined ? saved : bytes("a saved crowd", saved))),
    );
  }
}

/** A layer whose map can be edited. An edit reaches every layer of that map. */
export class Grid extends Layer {
  /** Gives `cells` one weight, or one each. If any is refused, nothing changes. */
  setWeights(at: Numbers, weights: number | Numbers): Promise<void> {
    return this.use((it) => it.setWeights(cells("cells", at), each("weights", weights)));
  }

  fill(rect: Rect, weight: number): Promise<void> {
    return this.use((it) => it.fill(json(rect, "the rectangle"), number("weight", weight)));
  }

  /** Closes the move from each cell to its neighbour, but not the way back. */
  closeMoves(from: Numbers, to: Numbers): Promise<void> {
    return this.use((it) => it.closeMoves(cells("from", from), cells("to", to)));
  }

  openMoves(from: Numbers, to: Numbers): Promise<void> {
    return this.use((it) => it.openMoves(cells("from", from), cells("to", to)));
  }

  /** Adds one-way links, such as ladders or teleporters, and returns their ids. */
  addLinks(from: Numbers, to: Numbers, costs: number | Numbers): Promise<Uint32Array> {
    return this.use((it) =>
      it.addLinks(cells("from", from), cells("to", to), each("costs", costs)),
    );
  }

  removeLinks(ids: Numbers): Promise<void> {
    return this.use((it) => it.removeLinks(naturals("ids", ids)));
  }

  /** The same map for another kind of unit. */
  async layer(profile: Profile): Promise<Grid> {
    return new Grid(
      await this.use((it) => it.sibling(json(profile, "the profile"))),
      this.width,
      this.height,
    );
  }

  /** One player's view of this layer. */
  async overlay(): Promise<Overlay> {
    return new Overlay(await this.use((it) => it.overlay()), this.width, this.height);
  }
}

/** A layer to which one player adds threats and walls, which nobody else sees. */
export class Overlay extends Layer {
  /** Adds to the weights in `rect`; infinity blocks it. Whole weights stay whole, and stop at 255. */
  add(rect: Rect, weight: number): Promise<void> {
    return this.use((it) => it.raise(json(rect, "the rectangle"), number("weight", weight)));
  }

  /** Takes back what was added in `rect`, or everywhere. */
  clear(rect?: Rect): Promise<void> {
    return this.use((it) => it.clear(rect === undefined ? rect : json(rect, "the rectangle")));
  }
}
