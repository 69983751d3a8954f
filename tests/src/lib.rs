//! What the tests and the benchmarks share: an independent reference, and generated inputs.

pub mod generate;
pub mod harness;
pub mod reference;
pub mod scene;
pub mod solver;
