//! Checks that the library compiles for a browser.

use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{cargo, root, run};

const TARGET: &str = "wasm32-unknown-unknown";
/// A standard library must be of the compiler's own version.
const CONDA_VERSION: &str = "1.96.0";

/// Takes the target from rustup, or where that has none to give, a toolchain from conda-forge.
pub fn check() -> Result<()> {
    let conda = root().join("target/wasm-toolchain");
    if !conda.exists() && run(Command::new("rustup").args(["target", "add", TARGET])).is_err() {
        let packages =
            ["rust", &format!("rust-std-{TARGET}")].map(|name| format!("{name}={CONDA_VERSION}"));
        let mut create = Command::new("micromamba");
        run(create
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
            .arg(&conda)
            .args(packages))
        .with_context(|| format!("neither rustup nor micromamba could install {TARGET}"))?;
    }
    for features in ["", "--no-default-features"] {
        let mut check = cargo(&format!(
            "check -p pathwave --target {TARGET} --target-dir target/wasm {features}"
        ));
        if conda.exists() {
            check.env("RUSTC", conda.join("bin/rustc"));
        }
        run(&mut check)?;
    }
    Ok(())
}
