//! Checks that the library compiles for a browser.

use std::process::Command;

use anyhow::Result;

use crate::process::{cargo, run};

const TARGET: &str = "wasm32-unknown-unknown";

pub fn check() -> Result<()> {
    run(Command::new("rustup").args(["target", "add", TARGET]))?;
    ["", "--no-default-features"].into_iter().try_for_each(|features| {
        run(&mut cargo(&format!("check -p pathwave --target {TARGET} {features}")))
    })
}
