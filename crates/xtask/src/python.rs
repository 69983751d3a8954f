//! Lints the Python of the benchmarks' peers, with tools in an environment of their own.

use std::process::Command;

use anyhow::Result;

use crate::apt;
use crate::process::{root, run};

const SOURCES: &str = "benches/peers";
const PACKAGES: [&str; 3] = ["ruff", "mypy", "numpy"];

pub fn lint() -> Result<()> {
    let probe = Command::new("python3").args(["-c", "import ensurepip"]).output();
    if !probe.is_ok_and(|it| it.status.success()) && apt::is_available() {
        apt::install(&["python3-venv"])?;
    }
    let environment = root().join("target/python");
    run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    let python = environment.join(if cfg!(windows) { "Scripts" } else { "bin" }).join("python");
    let module = |words: &str| {
        let mut command = Command::new(&python);
        command.arg("-m").args(words.split_whitespace()).current_dir(root());
        command
    };
    run(module("pip install --quiet --disable-pip-version-check").args(PACKAGES))?;
    run(module("ruff check --no-cache").arg(SOURCES))?;
    run(module("ruff format --no-cache --check --line-length 100").arg(SOURCES))?;
    run(module("mypy --strict --ignore-missing-imports --cache-dir target/mypy").arg(SOURCES))
}
