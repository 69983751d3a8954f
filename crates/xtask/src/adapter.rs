//! Sees to it that the GPU tests have something to run on.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::{cargo, run};

const PACKAGES: [&str; 2] = ["mesa-vulkan-drivers", "libvulkan1"];

pub fn ensure_one() -> Result<()> {
    if let Some(name) = find()? {
        eprintln!("The GPU tests will run on {name}.");
        return Ok(());
    }
    if !succeeds("apt-get", &["--version"]) {
        bail!(
            "there is no GPU adapter. Install your GPU's driver, or lavapipe, Mesa's software \
             Vulkan driver (Fedora: mesa-vulkan-drivers; Arch: vulkan-swrast)"
        );
    }
    eprintln!("There is no GPU adapter. Installing lavapipe with apt-get: {}", PACKAGES.join(" "));
    // One broken source fails the update, though the install may work all the same.
    if let Err(error) = run(apt_get().arg("update")) {
        eprintln!("warning: {error}");
    }
    run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(PACKAGES))?;
    let name = find()?.context("lavapipe is installed, but wgpu still finds no adapter")?;
    eprintln!("The GPU tests will run on {name}.");
    Ok(())
}

/// Asks the test build itself, so that the answer is the tests' own and nothing is built twice.
fn find() -> Result<Option<String>> {
    let mut probe = cargo("test --workspace --test adapter");
    let output = probe.stderr(Stdio::inherit()).output().context("cargo could not be run")?;
    ensure!(output.status.success(), "the tests could not be built");
    let report = String::from_utf8_lossy(&output.stdout);
    Ok(report.lines().find_map(|line| line.strip_prefix("adapter: ")).map(str::to_owned))
}

fn apt_get() -> Command {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    command
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success())
}
