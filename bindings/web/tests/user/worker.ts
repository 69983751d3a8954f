/** Runs a golden hash on the backend that it is sent, and posts what went wrong. */

import { type Backend, Engine } from "pathwave";

import { smoothedHashHolds } from "./golden.js";

onmessage = ({ data: backend }: MessageEvent<Backend>) => {
  Engine.create({ backend })
    .then(smoothedHashHolds)
    .then(() => "nothing", String)
    .then(postMessage, reportError);
};
