//! What the tests and the benchmarks share: an independent reference, and generated inputs.

/// Compiles and runs the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

pub mod application;
pub mod generate;
pub mod harness;
pub mod reference;
pub mod roadmap;
pub mod scene;
pub mod solver;
