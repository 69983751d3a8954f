/** Drives the built playground as a visitor would, and leaves screenshots in target/screenshots. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, describe, test } from "node:test";

import { Paths } from "pathwave";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

import { latticeOf, moved, type Point } from "../playground/map/lattice.js";
import { compare } from "../playground/worker/agreement.js";
import { launch, serve } from "./browser.js";

const TARGET = "../../target";
const ASSETS = "../../assets";
const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Declares a suite's browser. The result runs a visit, and fails on any error in the page. */
function visitor(webgpu: boolean) {
  let browser: Browser | undefined;
  let server: Awaited<ReturnType<typeof serve>> | undefined;
  before(async () => {
    // Serving the folder above shows that the page works from a sub-path.
    server = await serve(TARGET);
    browser = await launch(webgpu);
  });
  after(async () => {
    server?.close();
    await browser?.close();
  });
  return (name: string, options: BrowserContextOptions, visit: (page: Page) => Promise<void>) =>
    void test(name, async () => {
      assert.ok(browser && server);
      const [page, home] = [await browser.newPage(options), `${server.url}playground/`];
      const faults: string[] = [];
      page.setDefaultTimeout(120_000);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      page.on("request", (it) => it.url().startsWith(home) || faults.push(`fetched ${it.url()}`));
      try {
        await page.goto(home);
        await shows(page, "path-status", /^Cost \d/);
        await visit(page);
        assert.deepEqual(faults, []);
      } finally {
        await page.close();
      }
    });
}

/** Waits until an element has a text, and returns all of its text. */
async function shows(page: Page, id: string, hasText: string | RegExp): Promise<string> {
  const line = page.locator(`#${id}`);
  await line
    .filter({ hasText })
    .waitFor()
    .catch(async () => {
      await shoot(page, "failure");
      assert.fail(`#${id} says "${await line.innerText()}", and not ${String(hasText)}`);
    });
  return line.innerText();
}

async function shoot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: `${TARGET}/screenshots/playground-${name}.png`, fullPage: true });
}

function file(name: string, text: string) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(text) };
}

async function drop(page: Page, texts: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(texts));
  await page.dispatchEvent("#surface", "drop", { dataTransfer });
}

async function generate(page: Page, kind: string, size: string): Promise<void> {
  await page.getByLabel("Kind of map").selectOption({ label: kind });
  await page.getByLabel("Size of map").selectOption({ label: size });
  await shows(page, "map-status", `${kind} · ${size}`);
  await shows(page, "path-status", /^Cost \d/);
}

/** A marker's cell, and its centre on the screen. */
async function marker(page: Page, end: "start" | "goal"): Promise<{ cell: Point; at: Point }> {
  const button = page.locator(`#${end}`);
  const [box, label] = [await button.boundingBox(), await button.getAttribute("aria-label")];
  const [x, y] = label?.match(/\d+/g)?.map(Number) ?? [];
  assert.ok(box);
  return { cell: { x, y }, at: { x: box.x + box.width / 2, y: box.y + box.height / 2 } };
}

/** Opens open ground with the start at 2, 10 and the goal at 22, 2. The result locates its cells. */
async function openYard(page: Page): Promise<(x: number, y: number) => Point> {
  await page.setInputFiles("#files", file("yard.txt", `${".".repeat(24)}\n`.repeat(12)));
  await shows(page, "path-status", "Cost 23.31");
  const [start, goal] = [await marker(page, "start"), await marker(page, "goal")];
  const pixels = (goal.at.x - start.at.x) / (goal.cell.x - start.cell.x);
  return (x, y) => ({
    x: start.at.x + (x - start.cell.x) * pixels,
    y: start.at.y + (y - start.cell.y) * pixels,
  });
}

async function drag(page: Page, from: Point, to: Point): Promise<void> {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
}

/** Moves fingers together, each from its first point to its second. */
async function swipe(page: Page, ...fingers: [Point, Point][]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  for (const share of [0, 0.25, 0.5, 0.75, 1, 1]) {
    const touchPoints = fingers.map(([from, to], id) => ({
      id,
      x: from.x + share * (to.x - from.x),
      y: from.y + share * (to.y - from.y),
    }));
    const type = share === 0 ? "touchStart" : "touchMove";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** Whether a canvas shows one of the style sheet's colours at a point of the screen. */
function hasColour(page: Page, id: string, at: Point, name: string): Promise<boolean> {
  return page.locator(`#${id}`).evaluate(
    async (canvas: HTMLCanvasElement, { x, y, name }) => {
      await new Promise(requestAnimationFrame);
      const { left, top } = canvas.getBoundingClientRect();
      const pixel = canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data ?? [];
      const digits = [...pixel].slice(0, 3).map((it) => it.toString(16).padStart(2, "0"));
      return `#${digits.join("")}` === getComputedStyle(canvas).getPropertyValue(`--${name}`);
    },
    { ...at, name },
  );
}

async function assertFitsWidth(page: Page): Promise<void> {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize()?.width);
}

void describe("the playground without WebGPU", () => {
  const visit = visitor(false);

  visit("says so, and measures the CPU alone", DESKTOP, async (page) => {
    await shows(page, "device", "No WebGPU");
    await shows(page, "gpu-detail", /no WebGPU.*paths are the same/);
    await shoot(page, "light");
    await page.getByRole("button", { name: "Measure" }).click();
    await shows(page, "verdict", "no paths from a GPU");
    await shows(page, "cpu-rate", /\d paths\/s/);
    await shows(page, "cpu-detail", /Not counted: set-up .* warm-up/);
    await shows(page, "gpu-rate", "–");
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot(page, "dark");

    await page.getByLabel("Algorithm").selectOption("jps");
    await shows(page, "cpu-rate", "–");
    await page.getByRole("button", { name: "Measure" }).click();
    await shows(page, "cpu-detail", /Not measured: .*weights/);
  });

  visit("says why it cannot start", DESKTOP, async (page) => {
    await page.route("**/pathwave.wasm", (route) => route.fulfill({ body: "no module" }));
    await page.reload();
    await shows(page, "fatal", "Pathwave could not start");
  });

  visit("follows the mouse", DESKTOP, async (page) => {
    const at = await openYard(page);
    await drag(page, at(2, 10), at(2, 2));
    await shows(page, "path-status", "Cost 20 · 0 turns");
    assert.ok(await hasColour(page, "surface", at(7, 2), "path"));

    await drag(page, at(12, 0), at(12, 11));
    await shows(page, "path-status", "No path leads");
    assert.ok(await hasColour(page, "ground", at(12, 6), "wall"));
    assert.ok(!(await hasColour(page, "surface", at(7, 2), "path")));

    await page.getByLabel("Terrain").check();
    await drag(page, at(12, 2), at(12, 2));
    await shows(page, "path-status", "Cost 25 ·");
    for (const [algorithm, name] of Object.entries({ jps: "jump point", labels: "labels" })) {
      await page.getByLabel("Algorithm").selectOption(algorithm);
      await shows(page, "path-status", new RegExp(`^Refused: .*${name}.*equal weights`));
    }
    await shoot(page, "refused");

    await page.getByLabel("Erase").check();
    await drag(page, at(12, 2), at(12, 2));
    await shows(page, "path-status", /^Cost 20 · 0 turns · labels/);
  });

  visit("follows the keyboard", DESKTOP, async (page) => {
    await openYard(page);
    // The tools, two sliders and then the board, whose cursor begins at 12, 6.
    await press(page, "Tab", "Tab", "Tab", "Tab", "Shift+ArrowUp");
    await page.keyboard.down("Space");
    await press(page, "Shift+ArrowDown", "ArrowDown");
    await page.keyboard.up("Space");
    await shows(page, "path-status", "No path leads");
    await press(page, "3", "Enter", "Shift+ArrowLeft", "s", "Shift+ArrowRight", "ArrowRight", "g");
    await shows(page, "path-status", "Cost 11 · 0 turns");
    await shoot(page, "keyboard");

    await press(page, "Tab", "ArrowRight");
    await shows(page, "path-status", "Cost 10 · 0 turns");
    await press(page, "Tab", "ArrowLeft", "ArrowUp");
    await shows(page, "path-status", "the goal is on a wall");
  });

  visit("follows fingers on a phone", PHONE, async (page) => {
    await assertFitsWidth(page);
    await shoot(page, "phone");
    const at = await openYard(page);
    await swipe(page, [at(22, 2), at(22, 10)]);
    await shows(page, "path-status", "Cost 20 · 0 turns");
    await swipe(page, [at(12, 0), at(12, 11)]);
    await shows(page, "path-status", "No path leads");
    await page.getByLabel("Erase").tap();
    await page.touchscreen.tap(at(12, 10).x, at(12, 10).y);
    await shows(page, "path-status", "Cost 20 · 0 turns");

    // A pinch along the path zooms, and leaves no wall on it.
    await page.getByLabel("Wall").tap();
    await swipe(page, [at(9, 10), at(6, 10)], [at(15, 10), at(18, 10)]);
    assert.ok((await marker(page, "start")).at.x < at(-4, 10).x);
    await page.getByLabel("Algorithm").selectOption("dijkstra");
    await shows(page, "path-status", "Cost 20 · 0 turns · dijkstra");
  });

  visit("opens files, alone and together", DESKTOP, async (page) => {
    const choosing = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Open files" }).click();
    await (await choosing).setFiles([`${ASSETS}/hall.png`, `${ASSETS}/hall.yaml`]);
    await shows(page, "map-status", "hall.yaml ·");
    await shows(page, "path-status", /^Cost \d/);
    await shoot(page, "ros");

    await drop(page, { "valley.asc": await readFile(`${ASSETS}/valley.asc`, "utf8") });
    await shows(page, "map-status", "valley.asc ·");
    await shows(page, "path-status", /^Cost \d/);
    await shoot(page, "raster");

    await drop(page, { "wide.csv": "0.5,0.5,1000.5,0.5\n".repeat(2) });
    await shows(page, "path-status", "Cost 1,001.");
    await page.getByLabel("Erase").check();
    const [start, goal] = [await marker(page, "start"), await marker(page, "goal")];
    await drag(page, moved(goal.at, -50, 0), { x: start.at.x, y: goal.at.y });
    await shows(page, "path-status", "Cost 1.7");

    await drop(page, { "tiles.json": TILESET, "hexes.json": HEXAGONS });
    await shows(page, "map-status", "hexes.json · 5 × 3 hexagons");
    await shows(page, "path-status", "Cost 5 ·");
    await shoot(page, "tiled");
    await page.getByRole("button", { name: "Release" }).click();
    await shows(page, "crowd-status", /^No crowd: .*hexagon/i);
  });

  visit("explains bad files, and shows them as text", PHONE, async (page) => {
    const before = await shows(page, "map-status", "Lakes");
    await page.setInputFiles(
      "#files",
      file("torn.map", "type octile\nheight 2\nwidth 3\nmap\n...\n."),
    );
    await shows(page, "notice", /could not be read.*torn\.map/s);
    await page.setInputFiles("#files", `${ASSETS}/hall.yaml`);
    await shows(page, "notice", /hall\.png.*together/s);
    await drop(page, { "rock.txt": "##\n##\n" });
    await shows(page, "notice", "rock.txt: every cell is a wall");

    const markup = "<img src=x onerror=alert(1)>";
    await drop(page, { [`${markup}.csv`]: `1,1\n1,"<b>bold</b>"\n` });
    assert.match(await shows(page, "notice", `${markup}.csv`), /<b>bold/);
    assert.equal(await page.locator("main img, main b").count(), 0);
    await shows(page, "map-status", before);
    await shoot(page, "bad-file");

    await drop(page, { [`${markup}${"w".repeat(150)}.txt`]: "...\n.#.\n" });
    await shows(page, "map-status", markup);
    assert.equal(await page.locator("main img").count(), 0);
    assert.equal(await page.locator("#notice").textContent(), "");
    await assertFitsWidth(page);
  });

  visit("releases a crowd, which follows the goal", DESKTOP, async (page) => {
    await page.getByRole("button", { name: "Release" }).click();
    await shows(page, "crowd-status", /^2,000 agents · [1-9]\d+ arrived/);
    await shoot(page, "crowd");

    const at = await openYard(page);
    await page.getByRole("button", { name: "Release" }).click();
    await shows(page, "crowd-status", /^58 agents · 58 arrived/);
    await drag(page, at(22, 2), at(6, 6));
    await shows(page, "crowd-status", "a step");
    await shows(page, "crowd-status", /^58 agents · 58 arrived/);
    await page.getByRole("button", { name: "Clear" }).click();
    await shows(page, "crowd-status", "They walk");
  });

  visit("makes maps of every kind, and large ones", DESKTOP, async (page) => {
    for (const [kind, size] of [
      ["Hexagons", "64 × 48"],
      ["Caves", "240 × 180"],
      ["Maze", "240 × 180"],
      ["Float raster", "1024 × 1024"],
      ["Town", "4096 × 4096"],
    ]) {
      await generate(page, kind, size);
      await shoot(page, kind.toLowerCase().replace(" ", "-"));
    }
    // Neither a measurement nor a long search stands in the way of the next map.
    await page.getByLabel("Algorithm").selectOption("labels");
    await page.getByRole("button", { name: "Measure" }).click();
    await generate(page, "Empty", "64 × 48");
    await shows(page, "measure", "Measure");
  });
});

void describe("the playground with WebGPU in software", () => {
  visitor(true)("measures both sides, which agree", DESKTOP, async (page) => {
    await shows(page, "device", "software");
    await shows(page, "gpu-name", "Software GPU");
    await generate(page, "Lakes", "64 × 48");
    await page.getByLabel("Algorithm").selectOption("astar");
    await page.getByRole("button", { name: "Measure" }).click();
    await shows(page, "gpu-detail", /paths? by astar|Not measured/);
    await shows(page, "verdict", /^They agree point for point on the first [1-9]/);
    await shows(page, "gpu-rate", /\d paths\/s/);
    await shows(page, "cpu-rate", /\d paths\/s/);
    await shoot(page, "measured");
  });
});

void test("the playground's comparison finds one wrong point, across batches", () => {
  const batch = (...points: number[]) => {
    const length = points.length / 2;
    return new Paths({
      statuses: new Uint8Array(length),
      costs: new Float64Array(length),
      integerCosts: new Uint32Array(length),
      offsets: Uint32Array.from({ length: length + 1 }, (_, index) => 2 * index),
      points: Int32Array.from(points),
      report: { device: { name: "", kind: "cpu" }, shares: [] },
    });
  };
  const whole = [batch(1, 2, 3, 4, 5, 6)];
  assert.deepEqual(compare(whole, [batch(1, 2), batch(3, 4)]), { compared: 2, different: 0 });
  assert.deepEqual(compare(whole, [batch(1, 2), batch(3, 5)]), { compared: 2, different: 1 });
});

void test("the playground's cells end at the corners that it draws, in every layout", () => {
  for (const hex of [undefined, "odd-r", "even-r", "odd-q", "even-q"] as const) {
    const lattice = latticeOf({ width: 4, height: 4, weights: [], hex });
    for (const cell of [
      { x: 1, y: 2 },
      { x: 2, y: 1 },
    ]) {
      for (const { x, y } of lattice.corners) {
        const at = (share: number) => moved(lattice.centre(cell), share * x, share * y);
        assert.deepEqual(lattice.cellAt(at(0.98)), cell);
        assert.notDeepEqual(lattice.cellAt(at(1.02)), cell);
      }
    }
  }
});

const TILESET = JSON.stringify({
  type: "tileset",
  name: "tiles",
  tilewidth: 16,
  tileheight: 16,
  tilecount: 2,
  columns: 2,
  tiles: [{ id: 1, properties: [{ name: "collides", type: "bool", value: true }] }],
});

const HEXAGONS = JSON.stringify({
  type: "map",
  version: "1.10",
  orientation: "hexagonal",
  staggeraxis: "x",
  staggerindex: "odd",
  hexsidelength: 8,
  width: 5,
  height: 3,
  tilewidth: 16,
  tileheight: 16,
  tilesets: [{ firstgid: 1, source: "art/tiles.json" }],
  layers: [
    {
      type: "tilelayer",
      name: "ground",
      width: 5,
      height: 3,
      data: [1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1],
    },
  ],
});
