//! The golden hashes, on each backend.

use std::process::ExitCode;

use pathwave_tests::golden::{self, Golden};
use pathwave_tests::harness::{self, on_both_backends};
use pathwave_tests::solver::engine;

fn main() -> ExitCode {
    harness::run(golden::ALL.iter().flat_map(|&Golden { name, expected, hashes }| {
        on_both_backends(name, move |backend| {
            assert_eq!(pollster::block_on(hashes(&mut engine(backend))).unwrap(), expected);
        })
    }))
}
