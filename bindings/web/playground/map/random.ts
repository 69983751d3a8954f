/** Seeded random numbers, so that a map or a list of requests can be made again. */

/** Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/** A counter, mixed by the finaliser of MurmurHash3. */
export function seeded(seed: number): Random {
  let counter = Math.imul(seed, 0x2545f491);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function below(random: Random, limit: number): number {
  return Math.floor(random() * limit);
}

/** Perlin's gradient noise, summed over octaves. Most values are between −0.5 and 0.5. */
export function noise(random: Random, wavelength: number, octaves: number) {
  const angles = Float32Array.from({ length: 256 * 256 }, () => 2 * Math.PI * random());
  const [cosines, sines] = [angles.map(Math.cos), angles.map(Math.sin)];
  const slope = (column: number, row: number, x: number, y: number) => {
    const index = ((row & 255) << 8) | (column & 255);
    return cosines[index] * (x - column) + sines[index] * (y - row);
  };
  const octave = (x: number, y: number) => {
    const column = Math.floor(x);
    const row = Math.floor(y);
    const top = ease(slope(column, row, x, y), slope(column + 1, row, x, y), x - column);
    const bottom = ease(slope(column, row + 1, x, y), slope(column + 1, row + 1, x, y), x - column);
    return ease(top, bottom, y - row);
  };
  return (x: number, y: number): number => {
    let sum = 0;
    for (let scale = 1; scale < 1 << octaves; scale *= 2) {
      // The offset keeps the zeroes of the octaves apart.
      const frequency = scale / wavelength;
      sum += octave(x * frequency + 17.3 * scale, y * frequency + 31.7 * scale) / scale;
    }
    return sum;
  };
}

function ease(from: number, to: number, share: number): number {
  return from + (to - from) * share * share * (3 - 2 * share);
}
