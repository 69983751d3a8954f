/** Times one backend. Its set-up and its warm-up are not part of its rate. */

import { type Algorithm, Engine, type Grid, type GridMap, type Paths } from "pathwave";
import { below, type Random, seeded } from "../map/random.js";

export type Side = "gpu" | "cpu";

export interface Workload {
  map: GridMap;
  algorithm: Algorithm;
  /** The cells among which the ends are drawn. All reach each other, so each request has a path. */
  region: Uint32Array;
}

export interface Rate {
  paths: number;
  seconds: number;
  batchSize: number;
  setUpSeconds: number;
  warmUpSeconds: number;
  /** What answered. With `auto` this can differ between the backends. */
  algorithms: string[];
}

const TIMED_SECONDS = 1.5;
/**
 * Batches grow until they take this long. A GPU needs longer, since a batch that does not fill it
 * takes as long as its longest search.
 */
const BATCH_SECONDS = { cpu: 0.1, gpu: 0.5 };
/** Up to this they grow further, as long as the rate rises. */
const LONGEST_BATCH_SECONDS = 2;
/** These bound the memory of a batch's answers, and of those that are kept for comparison. */
const MAX_REQUESTS = 2 ** 18;
const MAX_COORDINATES = 2 ** 24;

export class Trial {
  /** The answers to the first timed requests, which are the same for every trial. */
  readonly answers: Paths[] = [];
  #batchSize = 1;
  #setUpSeconds = 0;
  #warmUpSeconds = 0;

  private constructor(
    private readonly workload: Workload,
    private readonly side: Side,
    private readonly engine: Engine,
    private readonly grid: Grid,
  ) {}

  /** Opens the backend, builds the index, and answers one request, which compiles the shaders. */
  static async setUp(workload: Workload, side: Side): Promise<Trial> {
    const began = performance.now();
    const engine = await Engine.create({ backend: side });
    const trial = new Trial(workload, side, engine, await engine.addGrid(workload.map));
    await trial.grid.prepare({ algorithm: workload.algorithm });
    await trial.#batch(seeded(1));
    trial.#setUpSeconds = secondsSince(began);
    return trial;
  }

  /** Finds a batch size that fills a fast GPU, and does not keep a slow one for long. */
  async warmUp(): Promise<void> {
    const [began, random] = [performance.now(), seeded(2)];
    let [smallerRate, repeated] = [0, false];
    for (;;) {
      const { paths, seconds } = await this.#batch(random);
      const rate = paths.length / seconds;
      const growth = seconds < 0.05 ? 4 : 2;
      const fits =
        paths.length * growth <= MAX_REQUESTS && paths.points.length * growth <= MAX_COORDINATES;
      const gains = seconds < LONGEST_BATCH_SECONDS && rate > 1.3 * smallerRate;
      if (fits && (seconds < BATCH_SECONDS[this.side] || gains)) {
        this.#batchSize *= growth;
        [smallerRate, repeated] = [rate, false];
      } else if (repeated) {
        break;
      } else {
        // The first batch of a size may have paid for a shader, an index or more memory.
        repeated = true;
      }
    }
    this.#warmUpSeconds = secondsSince(began);
  }

  async time(): Promise<Rate> {
    const random = seeded(3);
    const algorithms = new Set<string>();
    const total = { paths: 0, seconds: 0 };
    let coordinates = 0;
    while (total.seconds < TIMED_SECONDS) {
      const { paths, seconds } = await this.#batch(random);
      if (total.paths < MAX_REQUESTS && coordinates < MAX_COORDINATES) this.answers.push(paths);
      for (const { algorithm, backend } of paths.report.shares) {
        algorithms.add(backend === this.side ? algorithm : `${algorithm} on the CPU`);
      }
      coordinates += paths.points.length;
      total.paths += paths.length;
      total.seconds += seconds;
    }
    return {
      ...total,
      batchSize: this.#batchSize,
      setUpSeconds: this.#setUpSeconds,
      warmUpSeconds: this.#warmUpSeconds,
      algorithms: [...algorithms],
    };
  }

  free(): void {
    this.grid.free();
    this.engine.free();
  }

  /** The time runs from typed arrays of requests to typed arrays of whole paths. */
  async #batch(random: Random): Promise<{ paths: Paths; seconds: number }> {
    const { map, region, algorithm } = this.workload;
    const ends = [new Int32Array(2 * this.#batchSize), new Int32Array(2 * this.#batchSize)];
    // Drawing each request's ends together makes the list independent of the batch size.
    for (let request = 0; request < this.#batchSize; request++) {
      for (const cells of ends) {
        const index = region[below(random, region.length)];
        cells[2 * request] = index % map.width;
        cells[2 * request + 1] = Math.floor(index / map.width);
      }
    }
    const began = performance.now();
    const paths = await this.grid.findPaths(ends[0], ends[1], { algorithm });
    const seconds = secondsSince(began);
    // The CPU's work must not pass for the GPU's.
    if (paths.report.gpuFault) throw new Error(paths.report.gpuFault);
    return { paths, seconds };
  }
}

function secondsSince(began: number): number {
  return (performance.now() - began) / 1000;
}
