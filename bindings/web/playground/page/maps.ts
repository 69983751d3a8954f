/** The panel that generates maps and opens files. */

import type { MapKind } from "../map/generators.js";
import type { World } from "../map/world.js";
import { element, onClick, say } from "./dom.js";
import { reason } from "./format.js";
import { Remote } from "./remote.js";
import type { Scene } from "./scene.js";

const kinds = element("kind", HTMLSelectElement);
const sizes = element("size", HTMLSelectElement);
let seed = 1;

export function generateChosen(remote: Remote): Promise<World> {
  const [width, height] = sizes.value.split("x").map(Number);
  const name = kinds.selectedOptions[0].text;
  return remote.call("generate", name, kinds.value as MapKind, { width, height }, seed);
}

export function setUpMaps(scene: Scene): void {
  let loader: Remote | undefined;

  /** The last choice wins, and the old map stays until the new one is ready. */
  async function load(progress: string, failure: string, make: (remote: Remote) => Promise<World>) {
    loader?.close();
    loader = new Remote();
    notify("");
    say("map-status", progress, "busy");
    try {
      scene.load(await make(loader));
      notify(scene.world.warnings.join("\n"), "warning");
    } catch (error) {
      notify(`${failure}\n${reason(error)}`, "bad");
    }
    loader.close();
    describe(scene.world);
  }

  const generate = () => void load("Making the map…", "The map could not be made.", generateChosen);
  kinds.addEventListener("change", generate);
  sizes.addEventListener("change", generate);
  onClick("shuffle", () => {
    seed++;
    generate();
  });
  onFiles((files) => {
    void load("Reading…", "That could not be read as a map.", (it) => it.call("read", files));
  });
  onClick("dismiss", () => {
    notify("");
  });
  describe(scene.world);
}

function describe({ name, map: { width, height, hex } }: World): void {
  say("map-status", `${name} · ${width} × ${height} ${hex ? "hexagons" : "squares"}`);
}

function notify(text: string, tone?: "warning" | "bad"): void {
  say("notice", text, tone);
  // On a phone the file button is far below the notice.
  if (text) element("notice", HTMLElement).scrollIntoView({ block: "nearest" });
}

/** Files come from the file dialog, or are dropped anywhere on the page. */
function onFiles(listener: (files: File[]) => void): void {
  const take = (files?: FileList | null) => {
    if (files?.length) listener([...files]);
  };
  const input = element("files", HTMLInputElement);
  onClick("open", () => {
    input.click();
  });
  input.addEventListener("change", () => {
    take(input.files);
    // Otherwise the same file could not be chosen again.
    input.value = "";
  });

  const { classList } = document.body;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dropping");
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) classList.remove("dropping");
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    classList.remove("dropping");
    take(event.dataTransfer?.files);
  });
}
