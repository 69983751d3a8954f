/** Starts the page. */

import { Board } from "../board/board.js";
import { setUpKeyboard } from "../board/keyboard.js";
import { setUpMarkers } from "../board/markers.js";
import { setUpPointer } from "../board/pointer.js";
import { Tools } from "../board/tools.js";
import { CrowdPanel } from "./crowd.js";
import { findGpu } from "./device.js";
import { element, say } from "./dom.js";
import { reason } from "./format.js";
import { generateChosen, setUpMaps } from "./maps.js";
import { setUpMeasurement } from "./measure.js";
import { setUpPath } from "./path.js";
import { compileModule, Remote } from "./remote.js";
import { Scene } from "./scene.js";

try {
  await compileModule();
  const loader = new Remote();
  const scene = new Scene(await generateChosen(loader));
  loader.close();

  const board = new Board(scene);
  const tools = new Tools(scene, board);
  setUpPointer(board, tools);
  setUpKeyboard(scene, board, tools);
  setUpMarkers(scene, board);
  setUpMaps(scene);
  setUpPath(scene, board);
  const crowd = new CrowdPanel(scene, board);
  element("playground", HTMLElement).inert = false;
  setUpMeasurement(scene, crowd, await findGpu());
} catch (error) {
  say("device", "");
  say("map-status", "");
  say("fatal", `Pathwave could not start: ${reason(error)}`, "bad");
}
