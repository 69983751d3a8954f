import * as native from "../wasm/pathwave.js";
import { count, json, naturals, numbers } from "./arguments.js";
import { Graph } from "./graph.js";
import { Grid } from "./grid.js";
import { Mesh } from "./mesh.js";
import { call, Handle, init } from "./module.js";
import type { Arcs, Device, EngineOptions, GridMap, Numbers, Profile } from "./types.js";

/** The GPU that an engine could use. The list is empty where there is no WebGPU. */
export async function gpus(): Promise<Device[]> {
  await init();
  const devices = await call(() => native.gpus() as Promise<Device[]>);
  if (devices.length === 0) return devices;
  // wgpu passes on only the description, which most browsers leave empty.
  const info = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  const name = info && (info.description || `${info.vendor} ${info.architecture}`.trim());
  return devices.map((device) => (name ? { ...device, name } : device));
}

/** Holds grids, graphs and meshes, which share one GPU and one memory budget. */
export class Engine extends Handle<native.Engine> {
  /** Fails if `backend` is `gpu` and there is no WebGPU. */
  static async create(options: EngineOptions = {}): Promise<Engine> {
    const settings = json(options);
    await init();
    return new Engine(await call(() => native.Engine.create(settings)));
  }

  /** Takes a map, and compiles it for one kind of unit. */
  async addGrid(map: GridMap, profile: Profile = {}): Promise<Grid> {
    const { width, height, weights } = map;
    // A map from `readMap` has its warnings with it.
    const [shape, unit] = [
      json({ ...map, width, height, weights: undefined, warnings: undefined }),
      json(profile, "the profile"),
    ];
    const layer = await this.use<native.Layer>((it) =>
      weights instanceof Uint8Array
        ? it.addByteGrid(shape, weights, unit)
        : it.addGrid(shape, numbers("weights", weights), unit),
    );
    return new Grid(layer, width, height);
  }

  /** Takes a graph whose nodes are numbered from 0. */
  async addGraph(nodeCount: number, { sources, targets, costs }: Arcs): Promise<Graph> {
    const graph = await this.use<native.Graph>((it) =>
      it.addGraph(
        count("nodeCount", nodeCount),
        naturals("sources", sources),
        naturals("targets", targets),
        naturals("costs", costs),
      ),
    );
    return new Graph(graph);
  }

  /**
   * Takes a navigation mesh, with x, y and z for each vertex and three indices for each triangle.
   * y is up. Its positions have three coordinates too.
   */
  async addMesh(vertices: Numbers, triangles: Numbers): Promise<Mesh> {
    const mesh = await this.use<native.Mesh>((it) =>
      it.addMesh(numbers("vertices", vertices), naturals("triangles", triangles)),
    );
    return new Mesh(mesh);
  }
}
