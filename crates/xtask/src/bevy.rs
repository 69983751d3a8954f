//! Checks the Bevy plugin, which is a workspace of its own.

use std::process::Command;

use anyhow::Result;

use crate::adapter;
use crate::process::{cargo, root, run};

fn in_plugin(arguments: &str) -> Command {
    let mut command = cargo(arguments);
    command.current_dir(root().join("bindings/bevy"));
    command
}

/// This generates no code, which for Bevy takes long.
pub fn lint() -> Result<()> {
    run(&mut in_plugin("fmt --check"))?;
    run(&mut in_plugin("clippy --locked --all-targets -- -D warnings"))?;
    run(&mut in_plugin("clippy --locked --all-targets --no-default-features -- -D warnings"))
}

pub fn test() -> Result<()> {
    adapter::ensure_one()?;
    run(in_plugin("test --locked").env("PATHWAVE_REQUIRE_GPU", "1"))
}
