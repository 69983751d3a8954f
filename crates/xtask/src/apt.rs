//! Installs what a chore needs, on Debian and its kin.

use std::process::Command;

use anyhow::Result;

use crate::process::{run, succeeds};

pub fn is_available() -> bool {
    succeeds(Command::new("apt-get").arg("--version"))
}

/// Installs `packages` unless they `are_there`. Without apt, whatever needs them says what is missing.
pub fn ensure(are_there: bool, packages: &[&str]) -> Result<()> {
    if are_there || !is_available() { Ok(()) } else { install(packages) }
}

pub fn install(packages: &[&str]) -> Result<()> {
    eprintln!("Installing with apt-get: {}", packages.join(" "));
    // One broken source fails the update, though the install may work all the same.
    if let Err(error) = run(apt_get().arg("update")) {
        eprintln!("warning: {error}");
    }
    run(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}

fn apt_get() -> Command {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    command
}
