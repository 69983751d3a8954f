//! What the tests and the benchmarks share: an independent reference, and generated inputs.

/// Compiles and runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/any-angle.md")]
#[doc = include_str!("../../docs/crowds.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/hexagons.md")]
#[doc = include_str!("../../docs/hpa.md")]
#[doc = include_str!("../../docs/graphs.md")]
#[doc = include_str!("../../docs/labels.md")]
#[doc = include_str!("../../docs/links.md")]
#[doc = include_str!("../../docs/players.md")]
#[doc = include_str!("../../docs/rules.md")]
struct Manual;

pub mod application;
pub mod crowd;
pub mod generate;
pub mod golden;
pub mod gpu_batch;
pub mod ground;
pub mod harness;
pub mod reference;
pub mod roadmap;
pub mod scene;
pub mod solver;
