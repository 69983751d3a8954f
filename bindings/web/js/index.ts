/// <reference lib="esnext.disposable" preserve="true" />

/**
 * Batch pathfinding on WebGPU: optimal paths, identical on every GPU and on the CPU.
 *
 * Positions come in flat arrays, as `[x0, y0, x1, y1, …]`. Every call that reaches the engine
 * returns a promise. Its arguments are copied at once, and an engine's calls run in order.
 *
 * @module
 */

export { MeshPaths, Paths, Routes, Status } from "./answers.js";
export { AgentStatus, Crowd } from "./crowd.js";
export { Engine, gpus } from "./engine.js";
export { readMap } from "./files.js";
export { Graph } from "./graph.js";
export { Grid, Layer, Overlay } from "./grid.js";
export { Mesh } from "./mesh.js";
export { init } from "./module.js";
export type * from "./types.js";
