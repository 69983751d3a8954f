//! Pathwave as a C library. `include/pathwave.h` is generated from these files, with their docs.
//!
//! Handles arrive as references and boxes, which are `None` for a null pointer. Only arrays, strings
//! and structs of settings need `unsafe`, and the module `pointers` reads all of those.

#![expect(unsafe_code, reason = "this is a foreign interface")]
#![expect(clippy::missing_safety_doc, reason = "the header states the rules once, for all calls")]

pub mod costs;
pub mod crowd;
pub mod engine;
pub mod failure;
pub mod graph;
pub mod hex;
pub mod layer;
pub mod links;
pub mod map;
pub mod mesh;
pub mod mesh_paths;
pub mod paths;
mod pointers;
pub mod requests;
pub mod routes;
pub mod ticket;

// C cannot check what the header promises of threads, so the compiler does.
const _: fn() = || {
    fn is_thread_safe<T: Send + Sync>() {}
    is_thread_safe::<(
        crowd::PathwaveCrowd,
        graph::PathwaveGraph,
        layer::PathwaveLayer,
        mesh::PathwaveMesh,
        ticket::PathwaveTicket,
        paths::PathwaveStorage,
    )>();
};

/// It changes only if a program that was built against an older header would no longer work.
pub const PATHWAVE_ABI_VERSION: u32 = 1;

/// The `PATHWAVE_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_abi_version() -> u32 {
    PATHWAVE_ABI_VERSION
}
