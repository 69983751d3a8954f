/** The plain data that goes in and out. An option that is not listed here is an error. */

/** A typed array, or a plain one. */
export type Numbers = readonly number[] | (ArrayBufferView & ArrayLike<number>);

export type AgentIds = bigint | readonly bigint[] | BigUint64Array;

/** All but `hpa` and `diffusion` are exact, and give the same paths. */
export type Algorithm =
  "auto" | "astar" | "dijkstra" | "landmarks" | "jps" | "labels" | "field" | "hpa" | "diffusion";

/**
 * `auto` takes whichever of the CPU and a hardware GPU is faster. `gpu` insists on WebGPU, even in
 * software, and `prefer-gpu` takes the CPU where there is none or it fails.
 */
export type Backend = "auto" | "gpu" | "prefer-gpu" | "cpu";

export type HexLayout = "odd-r" | "even-r" | "odd-q" | "even-q";

export interface Device {
  /** As much as the browser tells. */
  name: string;
  /** A browser does not tell discrete GPUs from integrated ones. */
  kind: "hardware" | "software" | "cpu";
}

export interface EngineOptions {
  /** The default is `auto`. */
  backend?: Backend;
  /** The most bytes of all GPU buffers together. The default is 256 MiB. */
  gpuMemory?: number;
  /** The most bytes of the CPU's indexes. The default is 1 GiB. */
  hostMemory?: number;
}

export interface GridMap {
  width: number;
  height: number;
  /**
   * Row by row. A step costs its length times the weight of the cell entered, and 0, NaN and
   * infinity are walls. Whole weights up to 255 are exact and the fastest.
   */
  weights: Numbers;
  /** Makes the cells hexagons. */
  hex?: HexLayout;
  /**
   * Lets edits bring in any weight from this one up, with fractions and above 255. Without it a map
   * of whole weights up to 255 takes only those, and any other map may take none below its least.
   */
  minWeight?: number;
}

/** One kind of unit. */
export interface Profile {
  /** The side of a square unit, in cells. The default is 1. */
  unitSize?: number;
  /** The radius of a round unit, in cells. */
  radius?: number;
  /** Which of the two cells beside a diagonal step must be free. The default is `both-free`. */
  diagonal?: "both-free" | "one-free" | "always" | "never";
  /** The integer costs of a straight and a diagonal step. The default is 169 and 239. */
  stepCosts?: [number, number];
}

/** The cells from (x, y) up to, but not including, (x + width, y + height). */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface MethodOptions {
  /** The default is `auto`, which is always exact. */
  algorithm?: Algorithm;
}

export interface GridOptions extends MethodOptions {
  /** Replaces turns by straight lines, wherever those cost no more. */
  smooth?: boolean;
  /** The side of the clusters of `hpa`. The default is 32. */
  clusterSize?: number;
}

export interface RouteOptions extends MethodOptions {
  /** A costlier path gets the status `OverLimit`. */
  costLimit?: number;
  /** Gives only the start of each path, up to this many turns. The cost is that of the whole. */
  firstTurns?: number;
}

export interface MeshPathOptions extends RouteOptions {
  /** Where no goal can be reached, leads as near to one as possible. */
  partial?: boolean;
  /** Moves an end where the unit does not fit by up to this distance. */
  snap?: number;
}

export interface PathOptions extends MeshPathOptions, GridOptions {
  /** Lets a unit leave a start where it does not fit. */
  escape?: boolean;
  /** Every cell within this distance of a goal is a goal. */
  within?: number;
}

export interface FieldOptions {
  /** Gives the costs from the cells, instead of to them. */
  outward?: boolean;
  within?: number;
  /** Costlier cells stay unreached. */
  costLimit?: number;
}

/** A flow field. Each array has an entry for each cell, row by row. */
export interface Field {
  /** Infinity where no goal is reached. */
  costs: Float64Array;
  /** 0 to 7 for E, S, W, N, SE, SW, NW and NE; 8 at a goal; 9 for a link; −1 if unreached. */
  moves: Int8Array;
  /** The index of the goal that the moves lead to, or −1. */
  goals: Int32Array;
}

/** Where a batch ran. Unlike the answers, this varies from run to run. */
export interface Report {
  /** What ran most of the searches. */
  device: Device;
  /** Who answered how many requests, and why. Those that needed no search are in no share. */
  shares: { count: number; algorithm: Algorithm; backend: "gpu" | "cpu"; reason: string }[];
  /** What went wrong on the GPU, if the CPU took over. */
  gpuFault?: string;
}

export interface AgentOptions {
  /** A cell for each agent. Without goals they stand. */
  goals?: Numbers;
  /** In cells, for all agents or for each. The default is 0.4. */
  radius?: number | Numbers;
  /** In cells a step, for all agents or for each. The default is 0.15. */
  speed?: number | Numbers;
}

/** Each array has an entry, or an x and a y, for each agent. */
export interface Agents {
  ids: BigUint64Array;
  /** Cell (x, y) covers the square from (x, y) to (x + 1, y + 1). */
  positions: Float64Array;
  velocities: Float64Array;
  /** Values of `AgentStatus`. */
  statuses: Uint8Array;
}

/** One-way arcs, from `sources[i]` to `targets[i]`. */
export interface Arcs {
  sources: Numbers;
  targets: Numbers;
  /** Whole numbers. A path costs at most 2³² − 2. */
  costs: Numbers;
}

/** A file in memory. The `File` of an input element or a drop is taken as it is. */
export type MapSource = File | { name: string; bytes: Uint8Array };

/** Settings for the formats that leave a choice. One that does not fit the file is an error. */
export interface ReadOptions {
  /** In an image, grey levels below this are walls. The default is 128. */
  threshold?: number;
  /** Makes a pixel's weight 256 less its grey level. */
  greyWeights?: boolean;
  /** In a Tiled map, the layer whose tiles are walls. In an LDtk level, the integer grid. */
  collisionLayer?: string;
  /** In a Tiled map, the property that makes a tile solid. */
  collisionProperty?: string;
  /** In a Tiled map, the global ids of the tiles that are walls. */
  collisionTiles?: number[];
  /** The name of a companion: a profile in TOML, which gives characters or terrains their weights. */
  profile?: string;
  /** In an LDtk project, the level. */
  level?: string;
  /** In a grid of weights, a value that is a wall. */
  noData?: number;
}

export interface MapFile extends GridMap {
  weights: Uint8Array | Float64Array;
  /** What was read but may not be meant, such as a map without any wall. */
  warnings: string[];
}
