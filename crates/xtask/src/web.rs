//! Builds the npm package and the playground, and tests both in Chromium.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::apt;
use crate::process::{cargo, program, root, run, succeeds};

const TARGET: &str = "wasm32-unknown-unknown";
const PACKAGE: &str = "bindings/web";

/// A crate, and the folder for its module.
type Module = (&'static str, &'static str);
const LIBRARY: Module = ("pathwave-web", "bindings/web/wasm");
const TESTS: Module = ("pathwave-browser-tests", "target/browser-tests");

/// Which of the golden hashes run on WebGPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hashes {
    Quick,
    All,
}

/// Lints the TypeScript, and tests the package as installed from its packed file.
pub fn check(hashes: Hashes) -> Result<()> {
    let browser = std::env::var_os("CHROMIUM").unwrap_or("chromium".into());
    let has_browser = succeeds(Command::new(browser).arg("--version"));
    apt::ensure(has_browser, &["chromium", "fonts-dejavu-core"])?;
    build(&[LIBRARY, TESTS])?;
    run(&mut cargo(&format!("check -p pathwave --target {TARGET} --no-default-features")))?;
    pack()?;
    run(&mut npm("run lint"))?;
    run(npm("test").envs((hashes == Hashes::All).then_some(("PATHWAVE_ALL_HASHES", "1"))))
}

pub fn build_package() -> Result<()> {
    build(&[LIBRARY])?;
    pack()
}

pub fn serve_playground(port: u16) -> Result<()> {
    build(&[LIBRARY])?;
    run(&mut npm(&format!("run playground -- --serve --port {port}")))
}

fn build(modules: &[Module]) -> Result<()> {
    ensure!(succeeds(&mut npm("--version")), "this needs Node.js 20.19 or later, with npm");
    run(Command::new("rustup").args(["target", "add", TARGET]))?;
    let packages = modules.iter().flat_map(|(name, _)| ["--package", name]);
    run(
        cargo(&format!("build --profile web --target {TARGET} --target-dir target")).args(packages)
    )?;
    for (name, folder) in modules {
        let module = format!("target/{TARGET}/web/{}.wasm", name.replace('-', "_"));
        run(&mut cargo(&format!("run --quiet --package pathwave-web-glue -- {module} {folder}")))?;
    }
    run(&mut npm("install --no-audit --no-fund"))?;
    run(&mut npm("run build"))
}

fn pack() -> Result<()> {
    let folder = root().canonicalize()?.join("target/npm");
    fs::create_dir_all(&folder)?;
    run(npm("pack --loglevel warn --pack-destination").arg(&folder))?;
    eprintln!("The package is in {}.", folder.display());
    Ok(())
}

fn npm(words: &str) -> Command {
    let mut command = program(if cfg!(windows) { "npm.cmd" } else { "npm" });
    command.current_dir(root().join(PACKAGE)).args(words.split_whitespace());
    command
}
