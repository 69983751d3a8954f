import * as native from "../wasm/pathwave.js";
import { bytes, json } from "./arguments.js";
import { call, init } from "./module.js";
import type { MapFile, MapSource, ReadOptions } from "./types.js";

/** More would not fit into the module's memory beside the map. */
const MAX_FILE_BYTES = 2 ** 30;

/**
 * Reads a grid in the format that its name tells: Moving AI, text, an image, ROS, Tiled, LDtk, CSV,
 * NumPy, ESRI ASCII or GeoTIFF. An error names the file and, where there is one, the line.
 *
 * @param companions The files that the map names, such as its image or tilesets. They are found by
 * name, whatever their folder.
 */
export async function readMap(
  file: MapSource,
  options: ReadOptions = {},
  companions: Iterable<MapSource> = [],
): Promise<MapFile> {
  const [settings, sources] = [json(options), [...companions, file]];
  const size = sources.reduce((sum, it) => sum + sizeOf(it), 0);
  if (size > MAX_FILE_BYTES) {
    throw new RangeError(
      `${file.name}: ${size} bytes are too many; the limit is ${MAX_FILE_BYTES}`,
    );
  }
  const contents = await Promise.all(sources.map(copyOf));
  await init();
  const names = sources.map((it) => it.name);
  return call(() => native.readMap(file.name, settings, names, contents) as MapFile);
}

function sizeOf(source: MapSource): number {
  if (typeof source.name !== "string") {
    throw new TypeError("a file needs a name, which tells its format: use new File([blob], name)");
  }
  return source instanceof Blob ? source.size : bytes("a file's bytes", source.bytes).length;
}

async function copyOf(source: MapSource): Promise<Uint8Array> {
  return source instanceof Blob
    ? new Uint8Array(await source.arrayBuffer())
    : new Uint8Array(source.bytes);
}
