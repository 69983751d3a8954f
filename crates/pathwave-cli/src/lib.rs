//! The `pathwave` command, which the Python package provides too. This library may change in any release.

mod args;
mod bench;
mod crowd;
mod devices;
mod failure;
mod field;
mod graph;
mod graph_scene;
#[cfg(feature = "gpu")]
pub mod in_place;
mod labels;
mod matrix;
mod mesh;
mod mesh_scene;
mod output;
mod print;
mod progress;
mod scene;
mod self_test;
mod solve;
mod units;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use clap::Parser;
use log::LevelFilter;

use args::{Cli, Command, RuleArgs};

/// Runs the command, once in a process, and returns its exit status. The first of `words` is its name.
pub fn run(words: Vec<OsString>) -> u8 {
    let cli = Cli::parse_from(args::arguments(words));
    let level = if cli.verbose { LevelFilter::Info } else { LevelFilter::Warn };
    env_logger::Builder::new()
        .filter_module("pathwave", level)
        .format(|out, record| writeln!(out, "pathwave: {}", record.args()))
        .parse_default_env()
        .init();
    let is_any_angle = |map: &Path, rules: &RuleArgs| {
        mesh_scene::is_mesh(map) || (rules.any_angle && !graph_scene::is_graph(map))
    };
    let outcome = match &cli.command {
        Command::Solve(args) if is_any_angle(&args.map, &args.rules) => mesh::solve(args),
        Command::Bench(args) if is_any_angle(&args.map, &args.rules) => mesh::bench(args),
        Command::Matrix(args) if is_any_angle(&args.map, &args.rules) => mesh::matrix(args),
        Command::Labels(args) if is_any_angle(&args.map, &args.rules) => {
            mesh_scene::refuse("`labels`", true, "their labels are not saved")
        }
        Command::Field(args) if is_any_angle(&args.map, &args.rules) => mesh_scene::refuse(
            "`field`",
            true,
            "it has the moves from cell to cell; `solve` finds such paths",
        ),
        Command::Solve(args) if graph_scene::is_graph(&args.map) => graph::solve(args),
        Command::Bench(args) if graph_scene::is_graph(&args.map) => graph::bench(args),
        Command::Labels(args) if graph_scene::is_graph(&args.map) => graph::save_labels(args),
        Command::Labels(args) => scene::save_labels(args),
        Command::Solve(args) => solve::run(args),
        Command::Field(args) if graph_scene::is_graph(&args.map) => {
            Err(failure::Failure::BadInput(format!(
                "{}: a field has a value for each cell of a grid, and this is a graph; `solve` finds its paths",
                args.map.display()
            )))
        }
        Command::Field(args) => field::run(args),
        Command::Matrix(args) if graph_scene::is_graph(&args.map) => matrix::on_graph(args),
        Command::Matrix(args) => matrix::on_grid(args),
        Command::Crowd(args) => crowd::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Devices { check } => {
            devices::list().and_then(|()| if *check { self_test::run() } else { Ok(()) })
        }
    };
    outcome.map_or_else(failure::Failure::report, |()| 0)
}
