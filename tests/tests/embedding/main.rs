//! How the engine runs: on an application's device, within budgets, and through faults.

mod device;
mod engine;
mod gpu_batch;
mod launches;
mod runtime;

use std::process::ExitCode;

use pathwave_tests::harness;

fn main() -> ExitCode {
    harness::run(harness::in_turns([
        device::trials(),
        engine::trials(),
        gpu_batch::trials(),
        launches::trials(),
        runtime::trials(),
    ]))
}
