//! `pathwave devices`.

use std::io::{self, Write};

use pathwave::DeviceKind;

use crate::failure::Failure;

pub fn list() -> Result<(), Failure> {
    let gpus = pathwave::gpus();
    let name_width = gpus.iter().map(|gpu| gpu.name.len()).max().unwrap_or(0).max(16);
    let mut out = io::stdout().lock();
    let mut row = |[name, kind, api, driver]: [&str; 4]| {
        writeln!(
            out,
            "{}",
            format!("{name:<name_width$}  {kind:<10}  {api:<6}  {driver}").trim_end()
        )
    };
    row(["device", "kind", "api", "driver"])?;
    for gpu in &gpus {
        row([&gpu.name, &gpu.kind.to_string(), gpu.api, &gpu.driver])?;
    }
    let n_threads = std::thread::available_parallelism().map_or(1, usize::from);
    row([&format!("CPU, {n_threads} threads"), &DeviceKind::Cpu.to_string(), "", ""])?;
    if gpus.iter().all(|gpu| gpu.kind == DeviceKind::SoftwareGpu) {
        writeln!(io::stderr(), "There is no hardware GPU, so `--backend auto` uses the CPU.")?;
    }
    Ok(())
}
