//! Sees to it that the GPU tests have something to run on.

use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};

use crate::apt;
use crate::process::cargo;

const PACKAGES: [&str; 2] = ["mesa-vulkan-drivers", "libvulkan1"];

pub fn ensure_one() -> Result<()> {
    if let Some(name) = find()? {
        eprintln!("The GPU tests will run on {name}.");
        return Ok(());
    }
    if !apt::is_available() {
        bail!(
            "there is no GPU adapter. Install your GPU's driver, or lavapipe, Mesa's software \
             Vulkan driver (Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"
        );
    }
    eprintln!("There is no GPU adapter, so the tests need lavapipe.");
    apt::install(&PACKAGES)?;
    let name = find()?.context("lavapipe is installed, but wgpu still finds no adapter")?;
    eprintln!("The GPU tests will run on {name}.");
    Ok(())
}

/// Asks the test build itself, so that the answer is the tests' own and nothing is built twice.
fn find() -> Result<Option<String>> {
    let mut probe = cargo("test --test adapter");
    let output = probe.stderr(Stdio::inherit()).output().context("cargo could not be run")?;
    ensure!(output.status.success(), "the tests could not be built");
    let report = String::from_utf8_lossy(&output.stdout);
    Ok(report.lines().find_map(|line| line.strip_prefix("adapter: ")).map(str::to_owned))
}
