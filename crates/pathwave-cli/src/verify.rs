//! The checks that `pathwave bench` makes of the answers that it timed.

use pathwave::{
    Algorithm, Backend, DiagonalRule, Engine, Map, Path, Paths, Profile, Request, StepCosts,
};
use pathwave_io::Query;

use crate::args::{EngineArgs, RuleArgs};
use crate::failure::Failure;
use crate::units::Units;

const SAMPLE_SIZE: usize = 128;
/// Some scenarios round their lengths to two decimals.
pub const PUBLISHED_ROUNDING: f64 = 0.0051;
/// The default diagonal is not quite √2.
const RELATIVE_TOLERANCE: f64 = 2e-5;

/// Requests that repeat every `period` have the same answer each time.
pub fn repeats_agree(paths: &[impl PartialEq], period: usize) -> Result<(), Failure> {
    match paths.iter().zip(paths.iter().skip(period)).position(|(first, again)| first != again) {
        Some(ix) => Err(wrong(ix, "its repeat was answered differently")),
        None => Ok(()),
    }
}

/// Warns of costs other than those that the scenario states, if that was for the same rules.
pub fn compare_published_lengths(
    paths: &[Path<'_>],
    queries: &[Query],
    rules: &RuleArgs,
    step_costs: StepCosts,
    units: &Units,
    rounding_error: f64,
) {
    let is_standard = rules.diagonal.unwrap_or_default() == DiagonalRule::BothFree
        && rules.unit_size.unwrap_or(1) == 1
        && step_costs == StepCosts::default()
        && rules.profile.is_none()
        && rules.closed.is_none()
        && rules.links.is_empty()
        && rules.inflate.is_none()
        && rules.keepout.is_empty()
        && rules.speed_mask.is_empty()
        && [rules.cost_limit, rules.radius, rules.snap, rules.within] == [None; 4];
    let differs = |(path, query): &(&Path<'_>, &Query)| {
        let length = path.cost().map_or(f64::INFINITY, |cost| units.length(cost));
        let is_off = |stated: f64| {
            (length - stated).abs()
                > PUBLISHED_ROUNDING + (RELATIVE_TOLERANCE + rounding_error) * stated
        };
        // Generators write 0 where they know no length.
        query.published_length.is_some_and(|stated| stated > 0.0 && is_off(stated))
    };
    let n_different = paths.iter().zip(queries).filter(differs).count();
    if is_standard && n_different > 0 {
        // The file is the likelier culprit, and the check against Dijkstra settles it.
        log::warn!("{n_different} costs differ from the lengths that the scenario states");
    }
}

/// Requests from all over the batch get the same paths on the CPU: from Dijkstra's algorithm, if
/// those `timed` are exact.
pub fn sample_matches_the_cpu(
    map: Map,
    profile: Profile,
    timed: &EngineArgs,
    requests: &[Request],
    paths: &[Path<'_>],
) -> Result<(), Failure> {
    let mut engine = Engine::builder().backend(Backend::Cpu).build()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;
    let (options, (sample, stride)) = match timed.algo {
        // A diffusion is slow on the CPU.
        Algorithm::Diffusion => (timed.options(), sample_of(requests, 2)),
        Algorithm::Hpa => (timed.options(), sample(requests)),
        _ => (timed.options().algorithm(Algorithm::Dijkstra), sample(requests)),
    };
    let mut expected = Paths::new();
    engine.solve_into(layer, &sample, options, &mut expected)?;
    sample_matches(paths, stride, expected.iter())
}

/// Requests from all over the batch, and the stride between them.
pub fn sample<R: Clone>(requests: &[R]) -> (Vec<R>, usize) {
    sample_of(requests, SAMPLE_SIZE)
}

fn sample_of<R: Clone>(requests: &[R], size: usize) -> (Vec<R>, usize) {
    let stride = requests.len().div_ceil(size);
    (requests.iter().step_by(stride).cloned().collect(), stride)
}

/// Every `stride`th of `answers` is as `expected`.
pub fn sample_matches<T: PartialEq>(
    answers: &[T],
    stride: usize,
    expected: impl Iterator<Item = T>,
) -> Result<(), Failure> {
    match answers.iter().step_by(stride).zip(expected).position(|(answer, right)| *answer != right)
    {
        Some(ix) => Err(wrong(ix * stride, "the CPU answers differently")),
        None => Ok(()),
    }
}

fn wrong(request_ix: usize, why: &str) -> Failure {
    Failure::Other(format!("request {} failed its check: {why}", request_ix + 1))
}
