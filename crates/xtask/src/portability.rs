//! What can be proved of other GPUs without having one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

use crate::process::{cargo, run};
use crate::{adapter, apt};

/// Where Chromium and Chrome keep their SwiftShader.
const SWIFTSHADER: [&str; 2] =
    ["/usr/lib/chromium/vk_swiftshader_icd.json", "/opt/google/chrome/vk_swiftshader_icd.json"];
const VALIDATION_LAYER: &str = "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json";
/// Beside the command's self-test: some golden hashes, and an application's encoder and clock.
const SUBSET: [&str; 5] = [
    "--test golden -- gpu::smoothing",
    "--test golden -- gpu::diffusion",
    "--test embedding -- recorded_moves",
    "--test embedding -- from_frame_to_frame",
    "--test scheduler -- budget_of_time",
];

pub fn check() -> Result<()> {
    adapter::ensure_one()?;
    apt::ensure(swiftshader().is_some(), &["chromium"])?;
    apt::ensure(Path::new(VALIDATION_LAYER).exists(), &["vulkan-validationlayers"])?;
    run(&mut cargo("test --lib -- --ignored compiles_in_chromium"))?;

    run_on_swiftshader(&SUBSET)?;

    // The layer's findings do not fail a test, so the log is read.
    let settings =
        [("WGPU_VALIDATION", "1"), ("VK_LOADER_DEBUG", "layer"), ("RUST_LOG", "wgpu_hal=warn")];
    let log = run_tests(&SUBSET, &settings.map(|(name, value)| (name, OsStr::new(value))))?;
    let is_inserted =
        |line: &str| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation");
    ensure!(log.lines().any(is_inserted), "the Vulkan validation layer is not installed");
    let objections: Vec<_> =
        log.lines().filter(|line| line.contains("VUID-") || line.contains("SYNC-HAZARD")).collect();
    ensure!(objections.is_empty(), "the validation layer objects:\n{}", objections.join("\n"));
    eprintln!("The validation layer has no objection.");
    Ok(())
}

/// Takes far longer than the subset.
pub fn check_all_hashes() -> Result<()> {
    run_on_swiftshader(&["--test golden -- gpu::"])
}

fn run_on_swiftshader(tests: &[&str]) -> Result<()> {
    let driver = swiftshader()
        .context("SwiftShader was not found; install Chromium, or set SWIFTSHADER_ICD")?;
    let (driver, name) = (driver.as_os_str(), OsStr::new("swiftshader"));
    let variables =
        [("VK_ICD_FILENAMES", driver), ("VK_DRIVER_FILES", driver), ("WGPU_ADAPTER_NAME", name)];
    run_tests(tests, &variables).map(drop)
}

fn swiftshader() -> Option<PathBuf> {
    let named = std::env::var_os("SWIFTSHADER_ICD").map(PathBuf::from);
    named.into_iter().chain(SWIFTSHADER.map(PathBuf::from)).find(|path| path.exists())
}

/// Runs the self-test too, and returns all that was printed.
fn run_tests(tests: &[&str], variables: &[(&str, &OsStr)]) -> Result<String> {
    // Cargo has built the command for its tests, beside this program.
    run(&mut cargo("test --test command --no-run"))?;
    let mut self_test = Command::new(std::env::current_exe()?.with_file_name("pathwave"));
    self_test.args(["devices", "--check"]).env("WGPU_VALIDATION", "0");
    let mut log = String::new();
    for mut command in
        [self_test].into_iter().chain(tests.iter().map(|tests| cargo(&format!("test {tests}"))))
    {
        command
            .env("PATHWAVE_REQUIRE_GPU", "1")
            .env("WGPU_BACKEND", "vulkan")
            .envs(variables.iter().copied());
        let Output { status, stdout, stderr } =
            command.output().context("a test could not be run")?;
        let [stdout, stderr] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
        print!("{stdout}");
        ensure!(status.success(), "{command:?} failed:\n{stderr}");
        ensure!(!stdout.contains(" 0 passed"), "{command:?} names no test");
        log.extend([stdout, stderr]);
    }
    Ok(log)
}
