//! Builds and checks the Python package, with tools in an environment of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{program, root, run, succeeds};
use crate::{adapter, apt};

/// A debug build shares most of its crates with the tests.
const DEBUG: &str = "--profile dev";

struct Environment(PathBuf);

impl Environment {
    fn new(folder: PathBuf) -> Result<Self> {
        let python = if cfg!(windows) { "python" } else { "python3" };
        let has_venv = succeeds(Command::new(python).args(["-c", "import ensurepip"]));
        apt::ensure(has_venv, &["python3-venv"])?;
        run(Command::new(python).args(["-m", "venv"]).arg(&folder))?;
        Ok(Self(folder.join(if cfg!(windows) { "Scripts" } else { "bin" })))
    }

    fn with_tools() -> Result<Self> {
        let environment = Self::new(root().join("target/python"))?;
        run(&mut environment.install("--upgrade pip"))?;
        run(&mut environment.install("--group dev"))?;
        Ok(environment)
    }

    fn module(&self, words: &str) -> Command {
        let mut command = program(self.0.join("python"));
        command.arg("-m").args(words.split_whitespace()).env("PATHWAVE_REQUIRE_GPU", "1");
        command
    }

    fn install(&self, words: &str) -> Command {
        self.module(&format!("pip install --quiet --disable-pip-version-check {words}"))
    }

    /// The one file that this command of maturin's writes to `folder`.
    fn package(&self, words: &str, folder: &Path) -> Result<PathBuf> {
        run(self.module(&format!("maturin {words} --out")).arg(folder))?;
        Ok(fs::read_dir(folder)?.next().context("maturin wrote nothing")??.path())
    }
}

/// Lints all Python, and tests the package as installed from a wheel.
pub fn check() -> Result<()> {
    adapter::ensure_one()?;
    let (python, folder) = (Environment::with_tools()?, tempfile::tempdir()?);
    for lint in ["ruff check", "ruff format --check", "mypy"] {
        run(&mut python.module(lint))?;
    }
    let wheel = python.package(&format!("build {DEBUG}"), folder.path())?;
    run(python.install("--force-reinstall --no-deps").arg(wheel))?;
    run(python.module("mypy.stubtest pathwave._native").current_dir(folder.path()))?;
    run(&mut python.module("pytest"))
}

/// Installs from the source distribution and from git, away from the checkout.
pub fn check_installs() -> Result<()> {
    let (folder, root) = (tempfile::tempdir()?, root().canonicalize()?);
    let away = folder.path();
    let sdist = Environment::with_tools()?.package("sdist", &away.join("dist"))?;
    let sources = [sdist.into_os_string(), format!("git+file://{}", root.display()).into()];
    for (ix, source) in sources.into_iter().enumerate() {
        let python = Environment::new(away.join(format!("user-{ix}")))?;
        let mut install = python.install("--no-cache-dir pytest");
        install.env("MATURIN_PEP517_ARGS", DEBUG).env("CARGO_TARGET_DIR", away.join("target"));
        run(install.arg(source).current_dir(away))?;
        let mut test = python.module("pytest");
        run(test.arg(root.join("bindings/python/tests/test_installed.py")).current_dir(away))?;
    }
    Ok(())
}
