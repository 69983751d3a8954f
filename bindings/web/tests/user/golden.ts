/** Scenes of the Rust tests' golden hashes, made again and asked through the package. */

import type { Algorithm, Backend, Engine, PathOptions, Paths } from "pathwave";

import { same } from "./expect.js";

const EXACT: Algorithm[] = ["auto", "astar", "dijkstra", "landmarks", "jps", "labels", "field"];
const [WIDTH, HEIGHT] = [200, 150];

/** SplitMix64. */
function dice(seed: bigint): (choices: number) => number {
  const mix = (bits: bigint, shift: bigint, factor: bigint) =>
    BigInt.asUintN(64, (bits ^ (bits >> shift)) * factor);
  return (choices) => {
    seed = BigInt.asUintN(64, seed + 0x9e3779b97f4a7c15n);
    const bits = mix(mix(mix(seed, 30n, 0xbf58476d1ce4e5b9n), 27n, 0x94d049bb133111ebn), 31n, 1n);
    return Number(bits % BigInt(choices));
  };
}

/** FNV-1a over each status's name, cost and turning points. */
export function hashOf(paths: Paths): string {
  const names = ["found", "partial", "no_path"];
  let hash = 0xcbf29ce484222325n;
  for (let index = 0; index < paths.length; index++) {
    const words = Int32Array.of(paths.integerCosts[index], ...paths.path(index));
    const name = new TextEncoder().encode(names[paths.statuses[index]]);
    for (const byte of [...name, ...new Uint8Array(words.buffer)]) {
      hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
    }
  }
  return hash.toString(16).padStart(16, "0");
}

async function onNoise(engine: Engine, wallPercent: number, ways: PathOptions[]) {
  let roll = dice(7n);
  const weights = new Uint8Array(WIDTH * HEIGHT).map(() =>
    roll(100) < wallPercent ? 0 : 1 + roll(1),
  );
  roll = dice(1n);
  const ends: number[][] = [[], []];
  for (let count = 0; count < 80;) {
    const [x, y] = [roll(WIDTH), roll(HEIGHT)];
    if (weights[y * WIDTH + x]) ends[count++ % 2].push(x, y);
  }
  const grid = await engine.addGrid({ width: WIDTH, height: HEIGHT, weights });
  return (await Promise.all(ways.map((it) => grid.findPaths(ends[0], ends[1], it)))).map(hashOf);
}

/** SwiftShader takes long over each kernel, so WebGPU gets one search and one index. */
export async function goldenHashesHold(engine: Engine, backend: Backend): Promise<void> {
  const exact: Algorithm[] = backend === "gpu" ? ["astar", "labels"] : EXACT;
  const ways = [...exact, "hpa" as const].map((algorithm) => ({ algorithm }));
  same(await onNoise(engine, 20, ways), [
    ...exact.map(() => "2e3b7567fb598f72"),
    "1aa8cc9ab03e53fe",
  ]);
  await smoothedHashHolds(engine);
}

export async function smoothedHashHolds(engine: Engine): Promise<void> {
  same(await onNoise(engine, 5, [{ algorithm: "astar", smooth: true }]), ["36a8654c5ffc91dc"]);
}
