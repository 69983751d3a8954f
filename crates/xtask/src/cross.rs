//! Checks that the library compiles for Windows and macOS, with their back ends of wgpu.

use std::process::Command;

use anyhow::Result;

use crate::process::{cargo, run};

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// The readers of files are left out, since one has C code, which needs each system's own compiler.
pub fn check() -> Result<()> {
    run(Command::new("rustup").args(["target", "add"]).args(TARGETS))?;
    run(cargo("check -p pathwave").args(TARGETS.map(|target| format!("--target={target}"))))
}
