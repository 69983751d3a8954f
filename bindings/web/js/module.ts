/** Loads the WebAssembly module, and guards the calls into it. */

import load, { type InitInput } from "../wasm/pathwave.js";

let loading: Promise<unknown> | undefined;
let crash: Error | undefined;

/**
 * Loads the WebAssembly module, once. Every other call does so itself, from beside this script.
 * Call this first if a bundler has moved `pathwave/pathwave.wasm`, or in Node with its bytes.
 */
export async function init(
  source?: string | URL | Response | BufferSource | WebAssembly.Module,
): Promise<void> {
  loading ??= load(
    source === undefined ? undefined : { module_or_path: source satisfies InitInput },
  );
  try {
    await loading;
  } catch (cause) {
    loading = undefined;
    const advice =
      "Call init() with the URL of pathwave/pathwave.wasm, or in Node with its bytes. " +
      'Vite 7 needs optimizeDeps: { exclude: ["pathwave"] }';
    throw new Error(`pathwave_bg.wasm could not be loaded (${String(cause)}). ${advice}`, {
      cause,
    });
  }
}

/** After a trap the module's memory cannot be trusted, so every later call fails too. */
export async function call<T>(work: () => T | Promise<T>): Promise<T> {
  if (crash) throw crash;
  try {
    return await work();
  } catch (cause) {
    if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
    const message =
      "Pathwave has stopped, and needs a new page or worker. Unless the console shows a panic, " +
      "the cause is a lack of memory: WebAssembly has 4 GiB at most";
    throw (crash ??= new Error(message, { cause }));
  }
}

/** Something that the module keeps. The garbage collector frees it too, but may take long. */
export class Handle<Native extends { free(): void }> {
  #native: Native | undefined;

  /** @internal */
  constructor(native: Native) {
    this.#native = native;
  }

  /** Gives its memory back, once the calls so far have ended and all that was made from it is freed. */
  free(): void {
    if (!crash) this.#native?.free();
    this.#native = undefined;
  }

  /** @internal */
  protected use<T>(work: (native: Native) => Promise<unknown>): Promise<T> {
    return call(() => {
      if (!this.#native) throw new Error("this object has been freed");
      return work(this.#native) as Promise<T>;
    });
  }
}
