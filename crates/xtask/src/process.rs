//! Runs other programs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A cargo command in the workspace's root.
pub fn cargo(arguments: &str) -> Command {
    let mut command = program(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split_whitespace());
    command
}

/// A program in the workspace's root, which may open a GPU.
pub fn program(name: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(name);
    command.current_dir(root());
    // A debug build would use the validation layers wherever they are installed, and be far slower.
    if std::env::var_os("WGPU_VALIDATION").is_none() {
        command.env("WGPU_VALIDATION", "0");
    }
    // Without this, Mesa prints a harmless error each time that a test looks for an adapter.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        command.env("XDG_RUNTIME_DIR", std::env::temp_dir());
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    output(command.stdin(Stdio::inherit()).stdout(Stdio::inherit())).map(drop)
}

/// What `command` prints. Its errors are shown as they come.
pub fn output(command: &mut Command) -> Result<String> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let ended = command.stderr(Stdio::inherit()).output();
    let Output { status, stdout, .. } =
        ended.with_context(|| format!("`{line}` could not be run"))?;
    let printed = String::from_utf8_lossy(&stdout);
    ensure!(status.success(), "`{line}` failed ({status})\n{printed}");
    Ok(printed.into_owned())
}

pub fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
