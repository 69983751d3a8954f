//! Chores of the Pathwave workspace.

mod adapter;
mod apt;
mod bevy;
mod c;
mod cross;
mod fxc;
mod install;
mod portability;
mod process;
mod python;
mod web;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use process::{cargo, run};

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
    /// Test the npm package and the playground in Chromium. Installs it and the WebAssembly target if need be
    Web {
        /// Instead, only build the package, into target/npm
        #[arg(long)]
        pack: bool,
    },
    /// Build the playground into target/playground, and serve it
    Playground {
        #[arg(long, default_value_t = 8000)]
        port: u16,
    },
    /// Install the command and use the library away from the checkout, from packages and from git
    Install,
    /// Lint all Python, build a wheel, install it and test it. Installs the tools in target/python
    Python,
    /// Test the C library, its quick start and its examples. Installs CMake and Valgrind if need be
    C {
        /// Instead, build it for release and install it in this folder
        #[arg(long)]
        prefix: Option<PathBuf>,
    },
    /// Check that the library compiles for Windows and macOS. Installs the targets if need be
    Cross,
    /// Compile the kernels with DX12's FXC under Wine, and time them. Installs both if need be
    Fxc {
        /// Take every variant whose name has all of these, such as `hpa/query` and `WIDE = false`
        parts: Vec<String>,
    },
    /// Check and lint the Bevy plugin
    Bevy,
    /// What is too slow for each change: Bevy's tests, all golden hashes on SwiftShader, and every other way to install. Takes what is committed
    Release,
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Test { arguments } => {
            adapter::ensure_one()?;
            // lavapipe compiles the kernels sooner for narrow vectors.
            let settings = [("PATHWAVE_REQUIRE_GPU", "1"), ("LP_NATIVE_VECTOR_WIDTH", "128")];
            run(cargo("test").args(arguments).envs(settings))
        }
        Chore::Portability => portability::check(),
        Chore::Web { pack: false } => web::check(web::Hashes::Quick),
        Chore::Web { pack: true } => web::build_package(),
        Chore::Playground { port } => web::serve_playground(port),
        Chore::Install => install::check(),
        Chore::Python => python::check(),
        Chore::C { prefix: None } => c::check(),
        Chore::C { prefix: Some(prefix) } => c::install(&prefix, "release"),
        Chore::Cross => cross::check(),
        Chore::Fxc { parts } => fxc::time(&parts),
        Chore::Bevy => bevy::lint(),
        Chore::Release => {
            bevy::test()?;
            web::check(web::Hashes::All)?;
            portability::check_all_hashes()?;
            python::check_installs()?;
            install::check()
        }
        Chore::Lint => {
            run(&mut cargo("fmt --all --check"))?;
            run(&mut cargo(
                "clippy --workspace --all-targets --features pathwave-benches/polyanya -- -D warnings",
            ))?;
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
