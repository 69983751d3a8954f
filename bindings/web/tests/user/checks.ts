/** What a user does with the package. Each export is run on each backend. */

import { AgentStatus, type Engine, type GridMap, Paths, readMap, Status } from "pathwave";

import { refused, same } from "./expect.js";

export { goldenHashesHold } from "./golden.js";

/** A wall with a gap at the bottom, beside a swamp. */
const YARD = { width: 4, height: 3, weights: [1, 0, 1, 1, 1, 0, 1, 9, 1, 1, 1, 1] };

function open(width: number, height: number): GridMap {
  return { width, height, weights: new Uint8Array(width * height).fill(1) };
}

function text(name: string, contents: string) {
  return { name, bytes: new TextEncoder().encode(contents) };
}

export async function eachRequestGetsItsStatus(engine: Engine): Promise<void> {
  const grid = await engine.addGrid(YARD);
  const paths = await grid.findPaths([0, 0, 1, 0, 0, 0, -1, 0], [2, 0, 2, 0, 1, 1, 2, 0]);
  same(paths.statuses, [Status.Found, Status.StartBlocked, Status.GoalBlocked, Status.OutOfBounds]);
  same(paths.costs, [6, Infinity, Infinity, Infinity]);
  same([paths.path(0), paths.path(1)], [[0, 0, 0, 2, 2, 2, 2, 0], []]);
  same(new Paths(structuredClone(paths)).path(0), paths.path(0));
  same((await grid.findPaths([], [])).length, 0);
  same((await grid.findPaths([0, 0], [2, 0], { costLimit: 5 })).statuses, [Status.OverLimit]);
  same((await grid.findPaths([0, 0], [1, 0], { partial: true })).statuses, [Status.Partial]);
  same((await grid.findPaths([0, 0], [2, 0], { within: 1, costLimit: Infinity })).costs, [5]);
  same((await grid.findPathsToAny([0, 0, 3, 0], [0, 1, 2, 0])).costs, [1, 1]);
}

export async function callsRunInOrderOnCopies(engine: Engine): Promise<void> {
  const [grid, goal] = [await engine.addGrid(YARD), Int32Array.of(2, 0)];
  const calls = [
    grid.findPaths([0, 0], goal),
    grid.setWeights([1, 0], 2),
    grid.findPaths([0, 0], goal),
    grid.fill({ x: 1, y: 0, width: 1, height: 3 }, 0),
    grid.findPaths([0, 0], goal),
  ] as const;
  goal.fill(0);
  grid.free();
  const [before, , shorter, , cut] = await Promise.all(calls);
  same([before.costs, shorter.costs, cut.costs], [[6], [3], [Infinity]]);
  await refused(grid.findPaths([0, 0], goal), /has been freed/);
}

export async function fieldsAndMatricesAgreeWithPaths(engine: Engine): Promise<void> {
  const grid = await engine.addGrid(YARD, { diagonal: "never" });
  const field = await grid.field([2, 0]);
  same(field.costs, [6, Infinity, 0, 1, 5, Infinity, 1, 2, 4, 3, 2, 3]);
  same(field.moves, [1, -1, 8, 2, 1, -1, 3, 2, 0, 0, 3, 2]);
  same((await grid.field([2, 0], { outward: true })).costs[7], 10);
  same(await grid.costMatrix([0, 0, 3, 2], [2, 0, 1, 0]), [6, Infinity, 3, Infinity]);
}

export async function eachKindOfGridWorks(engine: Engine): Promise<void> {
  const wide = await engine.addGrid({ width: 3, height: 1, weights: [1, 2.5, 1000] });
  await wide.setWeights([1, 0], 0.5);
  same(Math.round(2 * (await wide.findPaths([0, 0], [2, 0])).costs[0]), 2001);

  const meadow = await engine.addGrid({ ...open(2, 1), minWeight: 0.25 });
  await meadow.setWeights([1, 0], 0.25);
  same((await meadow.findPaths([0, 0], [1, 0])).costs, [0.25]);

  const hexagons = await engine.addGrid({ ...open(3, 3), hex: "odd-r" });
  same((await hexagons.findPaths([0, 0], [1, 2])).costs, [2]);

  const grid = await engine.addGrid(YARD);
  const [trucks, wary] = [await grid.layer({ unitSize: 2 }), await grid.overlay()];
  const cost = async (on = grid) => (await on.findPaths([0, 0], [2, 0])).costs[0];
  same(await cost(trucks), Infinity);
  await wary.add({ x: 1, y: 2, width: 1, height: 1 }, 10);
  same([(await wary.findPaths([0, 0], [2, 0])).costs[0], await cost()], [16, 6]);
  await wary.clear();
  same((await wary.findPaths([0, 0], [2, 0])).costs, [6]);
  await grid.closeMoves([1, 2], [2, 2]);
  same(await cost(), Infinity);
  const ladders = await grid.addLinks([0, 1], [2, 1], 2);
  same(await cost(), 4);
  await Promise.all([grid.removeLinks(ladders), grid.openMoves([1, 2], [2, 2])]);
  same(await cost(), 6);
}

export async function graphsAndMeshesWork(engine: Engine): Promise<void> {
  const roads = await engine.addGraph(3, {
    sources: [0, 1, 0],
    targets: [1, 2, 2],
    costs: [4, 5, 12],
  });
  same((await roads.findPaths([0], [2])).path(0), [0, 1, 2]);
  await roads.setArcs({ sources: [0], targets: [2], costs: [8] });
  await roads.removeArcs([1], [2]);
  same(await roads.costMatrix([0, 1], [1, 2]), [4, 8, 0, Infinity]);

  const level = { ...YARD, weights: YARD.weights.map(Math.sign) };
  const plain = await (await engine.addGrid(level)).anyAngle();
  same((await plain.findPaths([0.5, 0.5], [2.5, 0.5])).path(0), [0.5, 0.5, 1, 2, 2, 2, 2.5, 0.5]);
  const floor = await engine.addMesh([0, 2, 0, 8, 2, 0, 8, 2, 8, 0, 2, 8], [0, 1, 2, 0, 2, 3]);
  const across = await floor.findPaths([1, 2, 1], [4, 2, 5]);
  same([across.costs, across.path(0)], [[5], [1, 2, 1, 4, 2, 5]]);
}

export async function aCrowdArrivesAndIsSaved(engine: Engine): Promise<void> {
  const grid = await engine.addGrid(open(8, 8));
  const crowd = await grid.crowd();
  const ids = await crowd.add([0.5, 0.5, 0.5, 4.5, 3.5, 3.5], { goals: [2, 0], speed: 0.2 });
  await Promise.all([crowd.sendToAny(ids.subarray(1, 2), [2, 4]), crowd.remove(ids[2])]);
  await crowd.step(5);
  const twin = await grid.crowd(await crowd.save());
  await Promise.all([crowd.step(40), twin.step(40)]);
  const agents = await crowd.read();
  same(agents.statuses, [AgentStatus.Arrived, AgentStatus.Arrived]);
  same([agents.ids, agents.positions.map(Math.floor)], [ids.subarray(0, 2), [2, 0, 2, 4]]);
  same(await twin.read(), agents);
}

export async function filesAreReadFromMemory(): Promise<void> {
  const plain = await readMap(new File([".#\n.5\n"], "yard.txt"));
  same(plain, { width: 2, height: 2, weights: [1, 0, 1, 5], warnings: [] });
  const yaml = text(
    "hall.yaml",
    "image: maps/hall.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
  );
  same((await readMap(yaml, {}, [text("hall.pgm", "P2 2 1 255 255 0\n")])).weights, [1, 0]);
  await refused(readMap(yaml), /^hall.yaml:1: there is no file maps.hall.pgm/);
  await refused(readMap(text("a.csv", "1,-1\n1,1\n")), /noData: -1/);
  await refused(readMap(text("bad.txt", "..\n...\n")), /^bad.txt:2: /);
  same((await readMap(text("a.csv", "1,-9\n3,300\n"), { noData: -9 })).weights, [1, 0, 3, 300]);
}

export async function badInputIsRefusedAndHarmsNothing(engine: Engine): Promise<void> {
  const grid = await engine.addGrid(YARD);
  const misspelt: object = { algoritm: "astar" };
  await refused(grid.findPaths([0, 0], [2, 0], misspelt), /unknown option `algoritm`/);
  await refused(grid.findPaths([0, 0], [2, 0], { algorithm: "jps" }), /weight/);
  await refused(grid.findPaths([0, 0], [2, 0], { snap: NaN }), /snap must be finite/);
  await refused(grid.findPaths([0.5, 0], [2, 0]), /starts\[0\] is 0.5/);
  await refused(grid.findPaths([2 ** 32, 0], [2, 0]), /starts\[0\] is 4294967296/);
  await refused(grid.findPaths([0, 0, 1], [2, 0]), /starts has 3 numbers/);
  await refused(grid.findPaths([0, 0], [2, 0, 3, 0]), /goals: 2 are given for 1/);
  await refused(grid.setWeights([0, 2, 0, 1], [0, 2.5]), /minWeight/);
  await refused(grid.setWeights([0, 2, 9, 9], 0), /9/);
  await refused((await grid.overlay()).clear(false as never), /must be an object/);
  await refused(readMap(new Blob(["."]) as File), /needs a name/);
  await refused(engine.addGrid({ ...YARD, ...misspelt }), /unknown option/);
  await refused((await grid.crowd()).remove(new Set() as never), /bigint/);
  await refused(engine.addGrid({ width: 2, height: 1, weights: [1, -1] }), /negative/);
  await refused(engine.addGrid({ width: 2, height: 2, weights: [1] }), /4/);
  same((await grid.findPaths([0, 0], [2, 0])).costs, [6]);
}

/** Each of these products is 0 in 32 bits. */
export async function sizesDoNotWrap(engine: Engine): Promise<void> {
  const [side, grid] = [2 ** 16, await engine.addGrid(YARD)];
  await refused(engine.addGrid({ width: side, height: side, weights: [] }), /65536 x 65536/);
  await refused(grid.costMatrix(new Int32Array(2 * side), new Int32Array(2 * side)), /too large/);
  await refused(grid.findPaths(new Int32Array(2 ** 23 + 2), [0, 0]), /at most 4194304/);
  for (const [name, contents] of [
    ["huge.map", `type octile\nheight ${side}\nwidth ${side}\nmap\n`],
    ["huge.asc", `ncols ${side}\nnrows ${side}\nxllcorner 0\nyllcorner 0\ncellsize 1\n1\n`],
    ["huge.pgm", `P5 ${side} ${side} 255\n`],
    [
      "huge.tmx",
      `<map orientation="orthogonal" width="${side}" height="${side}" tilewidth="1" tileheight="1"/>`,
    ],
  ]) {
    await refused(readMap(text(name, contents)), /^huge.*65536/);
  }
}
