//! What each algorithm answers, on each kind of space and on both backends.

mod any_angle;
mod avoidance;
mod crowds;
mod edits;
mod ends;
mod fields;
mod graphs;
mod grids;
mod hexagons;
mod hpa;
mod labels;
mod links;
mod matrices;
mod overlays;
mod random_crowds;
mod sight;
mod tables;
mod wide;

use std::process::ExitCode;

use pathwave_tests::harness;

fn main() -> ExitCode {
    harness::run(harness::in_turns([
        any_angle::trials(),
        avoidance::trials(),
        crowds::trials(),
        edits::trials(),
        ends::trials(),
        fields::trials(),
        graphs::trials(),
        grids::trials(),
        hexagons::trials(),
        hpa::trials(),
        labels::trials(),
        links::trials(),
        matrices::trials(),
        overlays::trials(),
        random_crowds::trials(),
        sight::trials(),
        tables::trials(),
        wide::trials(),
    ]))
}
