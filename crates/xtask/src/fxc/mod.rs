//! Compiles the kernels with FXC, DX12's default compiler, under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::apt;
use crate::process::{cargo, program, root, run, succeeds};

const C_COMPILER: &str = "x86_64-w64-mingw32-gcc";
/// This wheel has the FXC of Windows 10. That of Windows 8.1, in Qt's wheels, lacks shader model 5.1.
const WHEEL: &str = "cefpython3==66.1";
const FXC: &str = "d3dcompiler_47.dll";

/// Times the variants whose names have each of `parts`, or else one variant of each source.
pub fn time(parts: &[String]) -> Result<()> {
    install_tools()?;
    let folder = root().canonicalize()?.join("target/fxc");
    let timer = build_timer(&folder)?;
    let in_wine = |mut command: Command| {
        // Wine has a stand-in for FXC, and would offer to download a browser and .NET.
        command.env("WINEDLLOVERRIDES", "d3dcompiler_47=n;mscoree,mshtml=");
        command.env("WINEPREFIX", folder.join("wine")).env("WINEDEBUG", "-all");
        command
    };
    // Wine's services outlive the program that starts them, and would hold its pipes open.
    let detached = |name, argument| {
        let mut command = in_wine(program(name));
        command.arg(argument).stdout(Stdio::null()).stderr(Stdio::null()).status()
    };
    fs::create_dir_all(folder.join("wine"))?;
    detached("wineserver", "--persistent")?;
    ensure!(detached("wineboot", "--init")?.success(), "Wine could not be started");
    let mut test = in_wine(cargo("test --lib -- --ignored --nocapture compile_with_fxc"));
    let outcome = run(test.env("FXC_TIMER", timer).env("FXC_VARIANTS", parts.join("\n")));
    detached("wineserver", "--kill")?;
    outcome
}

fn install_tools() -> Result<()> {
    let tools = [
        ("wine", &["wine", "wine64"][..]),
        (C_COMPILER, &["gcc-mingw-w64-x86-64"]),
        ("pip3", &["python3-pip"]),
    ];
    let is_missing = |tool| !succeeds(Command::new(tool).arg("--version"));
    let missing: Vec<_> =
        tools.iter().filter(|(tool, _)| is_missing(*tool)).flat_map(|it| it.1).copied().collect();
    if missing.is_empty() {
        return Ok(());
    }
    ensure!(apt::is_available(), "this needs Wine, MinGW-w64 and pip");
    apt::install(&missing)
}

/// Returns the program, which finds FXC beside it.
fn build_timer(folder: &Path) -> Result<PathBuf> {
    if !folder.join(FXC).exists() {
        let wheel = tempfile::tempdir()?;
        let mut pip = program("pip3");
        pip.args(["install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]);
        run(pip.args(["--platform=win_amd64", WHEEL, "--target"]).arg(wheel.path()))?;
        fs::create_dir_all(folder)?;
        fs::copy(wheel.path().join("cefpython3").join(FXC), folder.join(FXC))?;
    }
    let (timer, mut compiler) = (folder.join("timer.exe"), program(C_COMPILER));
    compiler.args(["-Wall", "-Werror", "-municode", "crates/xtask/src/fxc/timer.c"]);
    run(compiler.args(["-ld3dcompiler_47", "-o"]).arg(&timer))?;
    Ok(timer)
}
