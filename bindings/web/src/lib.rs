//! The WebAssembly module of the npm package. `js/` has the API that users see, and its docs.

#![allow(missing_docs, reason = "the TypeScript documents it")]

mod answers;
mod arrays;
mod crowd;
mod edits;
mod engine;
mod fault;
mod files;
mod graph;
mod layer;
mod mesh;
mod settings;
mod shared;
mod warnings;

#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    warnings::install();
}
