/** Checks what a typed array would silently round or wrap. The module checks the rest. */

import type { Numbers } from "./types.js";

export function numbers(name: string, given: Numbers): Float64Array {
  if (given instanceof Float64Array) return given;
  if (!ArrayBuffer.isView(given) && !Array.isArray(given)) {
    throw new TypeError(`${name} must be an array of numbers`);
  }
  if (Array.isArray(given)) {
    const index = given.findIndex((value) => typeof value !== "number");
    if (index >= 0) throw new TypeError(`${name}[${index}] is no number; arrays must be flat`);
  }
  return Float64Array.from(given);
}

/** The x and y of cells. */
export function cells(name: string, given: Numbers): Int32Array {
  return given instanceof Int32Array ? given : exactly(Int32Array, name, given);
}

/** Nodes, or their costs. */
export function naturals(name: string, given: Numbers): Uint32Array {
  return given instanceof Uint32Array ? given : exactly(Uint32Array, name, given);
}

export function agents(given: BigUint64Array): BigUint64Array {
  if (given instanceof BigUint64Array) return given;
  throw new TypeError("ids must be a BigUint64Array");
}

function exactly<T extends Numbers>(
  kind: new (values: Float64Array) => T,
  name: string,
  given: Numbers,
): T {
  const values = numbers(name, given);
  const whole = new kind(values);
  const index = values.findIndex((value, at) => value !== whole[at]);
  if (index >= 0) {
    throw new RangeError(`${name}[${index}] is ${values[index]}: no whole number, or out of range`);
  }
  return whole;
}

/** One number for all, or one for each. */
export function each(name: string, given: number | Numbers): Float64Array {
  return numbers(name, typeof given === "number" ? [given] : given);
}

/** Settings go to the module as JSON, which would turn NaN and infinity into null. */
export function json(settings: object): string {
  return JSON.stringify(settings, (name, value: unknown) => {
    if (typeof value !== "number" || Number.isFinite(value)) return value;
    if (value === Infinity && name === "costLimit") return undefined;
    throw new RangeError(`${name} must be finite, not ${value}`);
  });
}
