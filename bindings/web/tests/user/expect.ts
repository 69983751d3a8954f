/** Assertions, for a page. */

/** Typed arrays equal plain ones with the same numbers. */
export function same(found: unknown, expected: unknown): void {
  const [ours, theirs] = [found, expected].map((value) =>
    JSON.stringify(value, (_, it: unknown) => {
      if (ArrayBuffer.isView(it)) return Array.from(it as Uint8Array);
      return typeof it === "bigint" || it === Infinity ? String(it) : it;
    }),
  );
  if (ours !== theirs) throw new Error(`found ${ours}, expected ${theirs}`);
}

export async function refused(call: Promise<unknown>, cause: RegExp): Promise<void> {
  const error = await call.then(
    () => "no error",
    (it: unknown) => it,
  );
  if (!(error instanceof Error && cause.test(error.message))) {
    throw new Error(`found ${String(error)}, expected ${cause.source}`);
  }
}
