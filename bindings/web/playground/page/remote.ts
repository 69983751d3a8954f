/** Calls into a worker. Each long job has its own, as only ending a worker interrupts a search. */

import type { Jobs, Reply } from "../worker/main.js";

let module: WebAssembly.Module | undefined;

/** Compiles the module once for all workers. Streaming would need the host to know its MIME type. */
export async function compileModule(): Promise<void> {
  const response = await fetch(new URL("pathwave.wasm", import.meta.url));
  if (!response.ok) throw new Error(`pathwave.wasm could not be loaded: HTTP ${response.status}`);
  module = await WebAssembly.compile(await response.arrayBuffer());
}

export class Remote {
  readonly #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** Replies come in the order of the calls. */
  #waiting: ((reply: Reply) => void)[] = [];
  #failure: string | undefined;

  constructor() {
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      this.#waiting.shift()?.(data);
    });
    this.#worker.addEventListener("error", (event) => {
      this.#fail(event.message || "worker.js could not be loaded");
    });
    this.call("init", module).catch((error: unknown) => {
      this.#fail(String(error));
    });
  }

  call<Name extends keyof Jobs>(
    name: Name,
    ...args: Parameters<Jobs[Name]>
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw new Error(this.#failure);
      this.#worker.postMessage({ name, args });
      this.#waiting.push((reply) => {
        if ("error" in reply) reject(new Error(reply.error));
        else resolve(reply.value as Awaited<ReturnType<Jobs[Name]>>);
      });
    });
  }

  /** Ends the worker. Its calls never settle, so whatever waits for one stops there. */
  close(): void {
    this.#worker.terminate();
    this.#waiting = [];
  }

  #fail(error: string): void {
    this.#failure = error;
    for (const settle of this.#waiting.splice(0)) settle({ error });
  }
}
