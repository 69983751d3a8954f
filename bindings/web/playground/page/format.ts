/** Numbers and errors in words. */

export function whole(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: 0 });
}

export function rounded(value: number, digits = 3): string {
  const extreme = value >= 1e12 || (value > 0 && value < 1e-4);
  const notation = extreme ? "scientific" : "standard";
  return value.toLocaleString("en", { maximumSignificantDigits: digits, notation });
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Browsers blur their clocks to a tenth of a millisecond or more. */
export function duration(seconds: number): string {
  if (seconds < 0.001) return "under 1\u00a0ms";
  return seconds < 1 ? `${rounded(1000 * seconds, 2)}\u00a0ms` : `${rounded(seconds, 2)}\u00a0s`;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
