/** The board's colours, which the style sheet sets for light and for dark. */

export interface Palette {
  /** The bytes of a pixel for each shade. */
  shades: Uint32Array;
  grid: string;
  path: string;
  halo: string;
  agent: string;
  cursor: string;
}

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const colour = (name: string) => style.getPropertyValue(`--${name}`).trim();

  // A canvas blends the ramp, and reads any notation for a colour.
  const ramp = contextOf(document.createElement("canvas"));
  const gradient = ramp.createLinearGradient(1, 0, 256, 0);
  for (let stop = 0; stop < 5; stop++) gradient.addColorStop(stop / 4, colour(`ground-${stop}`));
  ramp.fillStyle = gradient;
  ramp.fillRect(1, 0, 255, 1);
  ramp.fillStyle = colour("wall");
  ramp.fillRect(0, 0, 1, 1);

  return {
    shades: new Uint32Array(ramp.getImageData(0, 0, 256, 1).data.buffer),
    grid: colour("grid"),
    path: colour("path"),
    halo: colour("halo"),
    agent: colour("agent"),
    cursor: colour("text"),
  };
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("the browser cannot draw on a canvas");
  return context;
}
