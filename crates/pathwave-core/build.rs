//! Tells the crate where its shaders are.
//!
//! `shaders` is a link to the top-level folder, so that `cargo package` includes it. Many Windows
//! checkouts turn a link into a text file, and there the top-level folder is used directly.

use std::path::Path;

fn main() {
    let folder = if Path::new("shaders").is_dir() { "shaders" } else { "../../shaders" };
    println!("cargo::rustc-env=PATHWAVE_SHADERS={folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
