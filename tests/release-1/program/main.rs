//! Uses every documented item of the first release, and checks its answers. Frozen: see the README.

mod digest;
mod errors;
mod fields;
mod files;
mod graphs;
mod grids;
mod model;
mod renderer;
mod scene;
mod scheduler;
mod stored;
mod traits;

use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};
use pathwave::Backend;

macro_rules! named {
    ($($module:ident::$function:ident),+ $(,)?) => {
        [$((concat!(stringify!($module), "::", stringify!($function)), $module::$function as _)),+]
    };
}

type Test = fn() -> Result<()>;
type BackendTest = fn(Backend) -> Result<()>;

fn main() -> ExitCode {
    let without_gpu: &[(&str, Test)] = &named![
        model::cells_and_costs,
        model::maps,
        model::profiles,
        model::placements,
        model::requests,
        model::defaults_and_names,
        errors::of_the_model,
        errors::of_the_engine,
        grids::automatic_backends,
        files::maps,
        files::queries,
        files::graphs,
        files::pictures,
        files::errors,
        stored::profile,
    ];
    let on_both: &[(&str, BackendTest)] = &named![
        grids::algorithms,
        grids::hierarchy,
        grids::edits,
        graphs::routes,
        fields::distances,
        fields::crowds,
        fields::diffusion,
        scheduler::tickets,
        stored::diffusion,
        stored::field_files,
    ];
    let on_gpu: &[(&str, Test)] = &named![
        renderer::field_in_a_shader,
        renderer::recorded_crowd,
        renderer::batch_in_buffers,
        errors::of_the_gpu,
        self::embedding_example,
    ];

    let is_skipped =
        pathwave::gpus().is_empty() && std::env::var_os("PATHWAVE_REQUIRE_GPU").is_none();
    let needing_gpu = |trial: Trial| trial.with_kind("gpu").with_ignored_flag(is_skipped);
    let mut trials = Vec::new();
    for &(name, test) in without_gpu {
        trials.push(trial(name, test));
    }
    for &(name, test) in on_both {
        trials.push(trial(&format!("cpu::{name}"), move || test(Backend::Cpu)));
        trials.push(needing_gpu(trial(&format!("gpu::{name}"), move || test(Backend::Gpu))));
    }
    for &(name, test) in on_gpu {
        trials.push(needing_gpu(trial(name.trim_start_matches("self::"), test)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:?}").into()))
}

fn embedding_example() -> Result<()> {
    let output = Command::new(env!("CARGO_BIN_EXE_release-1-embedding")).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    // The waypoints and the count of broken paths, without the text that glam puts round them.
    let numbers: Vec<f64> = String::from_utf8(output.stdout)?
        .split(|symbol: char| symbol.is_whitespace() || "()[],".contains(symbol))
        .filter_map(|word| word.parse().ok())
        .collect();
    digest::check("embedding", &numbers);
    Ok(())
}
