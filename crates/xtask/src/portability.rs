//! What can be proved of other GPUs without having one.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{adapter, apt, cargo, run};

/// Where Chromium and Chrome keep their SwiftShader.
const SWIFTSHADER: [&str; 2] =
    ["/usr/lib/chromium/vk_swiftshader_icd.json", "/opt/google/chrome/vk_swiftshader_icd.json"];
const VALIDATION_LAYER: &str = "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json";
/// Every kernel beside the CPU, the golden hashes, and an application's encoder and clock.
const SUBSET: &str = "test --workspace --no-fail-fast --test command --test answers --test crowds --test hpa \
                      --test sight --test embedding --test scheduler -- self_test golden recorded frame_to_frame budget_of_time";

pub fn check() -> Result<()> {
    adapter::ensure_one()?;
    let wanted = [
        ("chromium", swiftshader().is_none()),
        ("vulkan-validationlayers", !Path::new(VALIDATION_LAYER).exists()),
    ];
    let missing: Vec<_> = wanted
        .into_iter()
        .filter_map(|(package, is_missing)| is_missing.then_some(package))
        .collect();
    if !missing.is_empty() && apt::is_available() {
        apt::install(&missing)?;
    }
    run(&mut cargo("test --workspace --lib -- --ignored compiles_in_chromium"))?;

    let driver = swiftshader()
        .context("SwiftShader was not found; install Chromium, or set SWIFTSHADER_ICD")?;
    run(subset()
        .env("VK_ICD_FILENAMES", &driver)
        .env("VK_DRIVER_FILES", &driver)
        .env("WGPU_ADAPTER_NAME", "swiftshader"))?;
    under_validation()
}

fn swiftshader() -> Option<PathBuf> {
    let named = std::env::var_os("SWIFTSHADER_ICD").map(PathBuf::from);
    named.into_iter().chain(SWIFTSHADER.map(PathBuf::from)).find(|path| path.exists())
}

fn subset() -> Command {
    let mut command = cargo(SUBSET);
    command.env("PATHWAVE_REQUIRE_GPU", "1").env("WGPU_BACKEND", "vulkan");
    command
}

/// The layer's findings do not fail a test, so the log is read.
fn under_validation() -> Result<()> {
    let mut command = subset();
    command
        .env("WGPU_VALIDATION", "1")
        .env("VK_LOADER_DEBUG", "layer")
        .env("RUST_LOG", "wgpu_hal=warn");
    let output = command.stdout(Stdio::inherit()).output().context("cargo could not be run")?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the tests failed under validation:\n{log}");
    let is_inserted =
        |line: &str| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation");
    ensure!(log.lines().any(is_inserted), "the Vulkan validation layer is not installed");
    ensure!(
        !log.contains("VUID-") && !log.contains("SYNC-HAZARD"),
        "the validation layer objects:\n{log}"
    );
    eprintln!("The validation layer has no objection.");
    Ok(())
}
