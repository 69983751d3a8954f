//! Runs a scene on a backend, and compares answers so that a failure shows the first difference.

use pathwave::{Algorithm, Backend, Engine, Error, LayerId, Options, Paths, Report, internals};
use pathwave_core::{Gpu, Tuning};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::application::Application;
use crate::golden::is_refusal;
use crate::reference::{Added, Answer, Reference};
use crate::scene::Scene;

/// An engine on `backend`, with default settings.
pub fn engine(backend: Backend) -> Engine {
    Engine::builder().backend(backend).build().expect("the backend is there")
}

/// An engine on a device with `wgpu::Limits::default()`.
pub fn tuned(budget_bytes: u64, tuning: Tuning) -> Engine {
    let builder = Application::default().lend(Backend::Gpu).gpu_memory(budget_bytes);
    let mut engine = builder.build().expect("the adapter opens");
    gpu(&mut engine).tuning = tuning;
    engine
}

/// The GPU backend of `engine`.
pub fn gpu(engine: &mut Engine) -> &mut Gpu {
    internals::gpu(engine).expect("the GPU is open")
}

/// `auto`, and all that the table of solvers has.
pub fn algorithms() -> impl Iterator<Item = Algorithm> {
    internals::algorithms().map(|listing| listing.algorithm)
}

/// Checks `property` for `n_cases` seeds, the same on every run unless `PROPTEST_RNG_SEED` is set.
/// `PROPTEST_CASES` raises their number.
pub fn for_seeds(n_cases: u32, property: impl FnMut(u64)) {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = n_cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let property = std::cell::RefCell::new(property);
    let outcome = TestRunner::new(config).run(&proptest::num::u64::ANY, |seed| {
        property.borrow_mut()(seed);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Fails at the first request whose answers differ.
#[track_caller]
pub fn assert_same(paths: &Paths, expected: &Paths) {
    assert_eq!(paths.len(), expected.len());
    for (request_ix, (path, expected)) in paths.iter().zip(expected.iter()).enumerate() {
        assert_eq!(path, expected, "request {request_ix}");
    }
}

impl Scene {
    /// Adds the map and the profile to `engine`.
    pub fn add_to(&self, engine: &mut Engine) -> LayerId {
        let map = engine.add_map(self.map.clone());
        engine.add_layer(map, self.profile.clone()).expect("the map was just added")
    }

    /// The answers of `engine`.
    pub fn solve<'a>(&self, engine: &mut Engine, options: impl Into<Options<'a>>) -> Paths {
        let (layer, options) = (self.add_to(engine), options.into());
        internals::block_on(internals::skip_interim(engine, layer, options));
        self.solve_and_remove(engine, layer, options).expect("the batch runs").0
    }

    /// The same with the report, but nothing is built ahead of the batch.
    pub fn try_solve<'a>(
        &self,
        engine: &mut Engine,
        options: impl Into<Options<'a>>,
    ) -> Result<(Paths, Report), Error> {
        let layer = self.add_to(engine);
        self.solve_and_remove(engine, layer, options.into())
    }

    fn solve_and_remove(
        &self,
        engine: &mut Engine,
        layer: LayerId,
        options: Options<'_>,
    ) -> Result<(Paths, Report), Error> {
        let mut paths = Paths::new();
        let report = engine.solve_into(layer, &self.requests, options, &mut paths);
        engine.remove_layer(layer)?;
        Ok((paths, report?))
    }

    /// Those on `layer` of each exact algorithm in the table that takes it.
    pub fn exact_answers(&self, engine: &mut Engine, layer: LayerId) -> Vec<Paths> {
        let solve = |listing: internals::Listing| {
            let mut paths = Paths::new();
            internals::block_on(internals::skip_interim(engine, layer, listing.algorithm.into()));
            match engine.solve_into(layer, &self.requests, listing.algorithm, &mut paths) {
                Err(error) if is_refusal(&error) => None,
                outcome => Some(outcome.map(|_| paths).expect("the batch runs")),
            }
        };
        internals::algorithms().filter(|listing| listing.is_exact).filter_map(solve).collect()
    }

    /// Fails unless every exact algorithm of `engine` gives the reference's answers, and returns those.
    #[track_caller]
    pub fn assert_all_right(&self, engine: &mut Engine) -> Paths {
        let layer = self.add_to(engine);
        let mut answers = self.exact_answers(engine, layer);
        engine.remove_layer(layer).expect("the layer was just added");
        self.assert_right(&answers);
        answers.swap_remove(0)
    }

    /// The answers of the CPU backend, which other tests hold to the reference.
    pub fn solve_on_cpu(&self) -> Paths {
        self.solve(&mut engine(Backend::Cpu), Algorithm::AStar)
    }

    /// Fails unless each of `candidates` is the reference's answers, cell for cell.
    #[track_caller]
    pub fn assert_right(&self, candidates: &[Paths]) {
        self.assert_right_under(&Added::new(), candidates);
    }

    /// The same, under an overlay.
    #[track_caller]
    pub fn assert_right_under(&self, overlay: &Added, candidates: &[Paths]) {
        let reference = Reference::with_overlay(&self.map, &self.profile, overlay);
        for (request_ix, request) in self.requests.iter().enumerate() {
            let expected = reference.answer(request);
            for paths in candidates {
                let path = paths.get(request_ix).expect("each request has an answer");
                assert_eq!(Answer::from(path), expected, "{request:?}");
                let is_at_link = |ix| expected.links.iter().any(|it| it.0 == ix || it.0 + 1 == ix);
                let turns = expected.cells.windows(3).zip(1..).filter(|&(w, ix)| {
                    w[0].x + w[2].x != 2 * w[1].x || w[0].y + w[2].y != 2 * w[1].y || is_at_link(ix)
                });
                assert_eq!(
                    path.turning_points().len(),
                    turns.count() + expected.cells.len().min(2)
                );
            }
        }
    }
}
