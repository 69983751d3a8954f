/** Runs the golden hashes on the backend that it is sent, and posts what went wrong. */

import { type Backend, Engine } from "pathwave";

import { goldenHashesHold } from "./golden.js";

onmessage = ({ data: backend }: MessageEvent<Backend>) => {
  Engine.create({ backend })
    .then(goldenHashesHold)
    .then(() => "nothing", String)
    .then(postMessage, reportError);
};
