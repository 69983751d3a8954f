/** Checks what the module's glue would silently round, wrap or drop. The module checks the rest. */

import type { AgentIds, Numbers } from "./types.js";

export function number(name: string, given: number): number {
  if (typeof given === "number") return given;
  throw new TypeError(`${name} must be a number`);
}

export function count(name: string, given: number): number {
  if (number(name, given) === given >>> 0) return given;
  throw new RangeError(`${name} must be a whole number below 2³², not ${given}`);
}

export function numbers(name: string, given: Numbers): Float64Array {
  if (given instanceof Float64Array) return given;
  if (Array.isArray(given)) {
    const index = given.findIndex((value) => typeof value !== "number");
    if (index >= 0) throw new TypeError(`${name}[${index}] is no number; arrays must be flat`);
  } else if (!ArrayBuffer.isView(given) || given instanceof DataView) {
    throw new TypeError(`${name} must be an array of numbers`);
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

export function agents(given: AgentIds): BigUint64Array {
  if (given instanceof BigUint64Array) return given;
  const ids: unknown[] = Array.isArray(given) ? given : [given];
  const isId = (id: unknown) => typeof id === "bigint" && id === BigInt.asUintN(64, id);
  if (ids.every(isId)) return BigUint64Array.from(ids as bigint[]);
  throw new TypeError("ids must be what `add` has returned: a bigint, or an array of them");
}

export function bytes(name: string, given: Uint8Array): Uint8Array {
  if (given instanceof Uint8Array) return given;
  throw new TypeError(`${name} must be a Uint8Array`);
}

/** Settings go to the module as JSON, which would turn NaN and infinity into null. */
export function json(settings: unknown, name = "the options"): string {
  if (typeof settings !== "object" || settings === null || Array.isArray(settings)) {
    throw new TypeError(`${name} must be an object`);
  }
  return JSON.stringify(settings, (name, value: unknown) => {
    if (typeof value !== "number" || Number.isFinite(value)) return value;
    if (value === Infinity && name === "costLimit") return undefined;
    throw new RangeError(`${name} must be finite, not ${value}`);
  });
}
