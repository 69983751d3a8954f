//! A test runner that shows GPU tests as ignored where there is no adapter.

use std::process::ExitCode;
use std::sync::OnceLock;

use libtest_mimic::Arguments;
pub use libtest_mimic::Trial;
use pathwave::Backend;

/// `cargo xtask test` sets this, so that a missing adapter fails the tests instead.
pub const REQUIRE_GPU: &str = "PATHWAVE_REQUIRE_GPU";

fn has_adapter() -> bool {
    static HAS_ADAPTER: OnceLock<bool> = OnceLock::new();
    *HAS_ADAPTER.get_or_init(|| !pathwave::gpus().is_empty())
}

/// A test that needs no GPU.
pub fn test(name: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        body();
        Ok(())
    })
}

/// A test that needs an adapter.
pub fn gpu_test(name: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    let is_skipped = !has_adapter() && std::env::var_os(REQUIRE_GPU).is_none();
    test(name, body).with_kind("gpu").with_ignored_flag(is_skipped)
}

/// Two tests of `body`, one for each backend.
pub fn on_both_backends(
    name: &str,
    body: impl FnOnce(Backend) + Copy + Send + 'static,
) -> [Trial; 2] {
    [
        test(&format!("cpu::{name}"), move || body(Backend::Cpu)),
        gpu_test(&format!("gpu::{name}"), move || body(Backend::Gpu)),
    ]
}

/// Runs `trials` as the standard harness would.
pub fn run(trials: impl IntoIterator<Item = Trial>) -> ExitCode {
    env_logger::init();
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().collect()).exit_code()
}

/// The trials of several modules, which take turns.
///
/// lavapipe takes seconds to compile a kernel that it has not cached yet. Two neighbours in one module
/// would run at once, and both compile the same kernels.
pub fn in_turns(modules: impl IntoIterator<Item = Vec<Trial>>) -> Vec<Trial> {
    let mut all = Vec::from_iter(modules.into_iter().flat_map(|it| it.into_iter().enumerate()));
    all.sort_by_key(|&(turn, _)| turn);
    all.into_iter().map(|(_, trial)| trial).collect()
}

/// `path` without its crate, as the standard harness names a test.
pub fn name_of(path: &str) -> &str {
    path.split_once("::").map_or(path, |(_, name)| name)
}

/// A trial for each function, named after it: `trials![gpu_test: first, second]`.
#[macro_export]
macro_rules! trials {
    ($kind:ident: $($function:ident),+ $(,)?) => {
        [$($kind($crate::harness::name_of(concat!(module_path!(), "::", stringify!($function))), $function)),+]
    };
}
