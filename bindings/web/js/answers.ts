/** The answers to a batch, in a few flat arrays. */

import type { Report } from "./types.js";

/** How a request ended. Only `Found` and `Partial` come with a path. */
export enum Status {
  Found,
  Partial,
  NoPath,
  OutOfBounds,
  StartBlocked,
  GoalBlocked,
  OverLimit,
  CostOverflow,
}

/** What the module returns. */
export interface Columns<Points> {
  statuses: Uint8Array;
  costs: Float64Array;
  offsets: Uint32Array;
  points: Points;
  report: Report;
}

abstract class Answers<Points extends Int32Array | Uint32Array | Float64Array> {
  /** A `Status` for each request. */
  readonly statuses: Uint8Array;
  /** Infinity where there is no path. */
  readonly costs: Float64Array;
  /** Path i has the entries of `points` from `offsets[i]` up to `offsets[i + 1]`. */
  readonly offsets: Uint32Array;
  readonly points: Points;
  readonly report: Report;

  /** Takes the fields of another, such as one that a worker has posted. */
  constructor(columns: Columns<Points>) {
    this.statuses = columns.statuses;
    this.costs = columns.costs;
    this.offsets = columns.offsets;
    this.points = columns.points;
    this.report = columns.report;
  }

  /** The number of requests. */
  get length(): number {
    return this.statuses.length;
  }

  /** A view of one path's points. It is empty if there is no path. */
  path(index: number): Points {
    if (!Number.isInteger(index) || index < 0 || index >= this.length) {
      throw new RangeError(`there is no request ${index} among ${this.length}`);
    }
    return this.points.subarray(this.offsets[index], this.offsets[index + 1]) as Points;
  }
}

/** Paths on a grid. Each has the x and y of its start, its turns and its end. */
export class Paths extends Answers<Int32Array> {
  /** The exact costs, in the profile's step costs, and 2³² − 1 where there is no path. */
  readonly integerCosts: Uint32Array;

  constructor(columns: Columns<Int32Array> & { integerCosts: Uint32Array }) {
    super(columns);
    this.integerCosts = columns.integerCosts;
  }
}

/** Paths on a graph. Each has all its nodes. */
export class Routes extends Answers<Uint32Array> {}

/** Paths at any angle. Each has the coordinates of its start, its turns and its end. */
export class MeshPaths extends Answers<Float64Array> {}
