//! Chores of the Pathwave workspace.

mod adapter;
mod apt;
mod install;
mod portability;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Chore {
    /// Run all tests, the GPU's too. Installs lavapipe if there is no adapter
    Test {
        /// Passed on to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Check the formatting, the lints, the documentation and the builds with each wgpu and without
    Lint,
    /// Compile the shaders in Chromium, and run some tests on SwiftShader and under Vulkan's validation. Installs them if need be
    Portability,
    /// Install the command and use the library away from the checkout, from packages and from git
    Install,
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Test { arguments } => {
            adapter::ensure_one()?;
            run(cargo("test --workspace").args(arguments).env("PATHWAVE_REQUIRE_GPU", "1"))
        }
        Chore::Portability => portability::check(),
        Chore::Install => install::check(),
        Chore::Lint => {
            run(&mut cargo("fmt --all --check"))?;
            run(&mut cargo("clippy --workspace --all-targets -- -D warnings"))?;
            run(&mut cargo(
                "clippy -p pathwave -p pathwave-cli --no-default-features -- -D warnings",
            ))?;
            for version in ["wgpu-29", "wgpu-31"] {
                run(&mut cargo(&format!(
                    "clippy -p pathwave --no-default-features --features {version} -- -D warnings"
                )))?;
            }
            run(cargo("doc --workspace --no-deps --lib").env("RUSTDOCFLAGS", "-D warnings"))
        }
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A cargo command in the workspace's root.
fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split_whitespace()).current_dir(root());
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

fn run(command: &mut Command) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let status = command.status().with_context(|| format!("`{line}` could not be run"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}
