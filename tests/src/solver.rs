//! Runs a scene on a backend, and compares answers so that a failure shows the first difference.

use pathwave::{Algorithm, Backend, Engine, LayerId, Options, Paths};
use pathwave_core::{Batch, DeviceLimits, Gpu, GpuError, SearchStats};
use pathwave_model::{Guidance, Layer};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::harness::adapter;
use crate::reference::{Answer, Reference};
use crate::scene::Scene;

/// An engine on `backend`, with default settings.
pub fn engine(backend: Backend) -> Engine {
    Engine::builder().backend(backend).build().expect("the backend is there")
}

/// The GPU backend on a device with `wgpu::Limits::default()`.
pub fn portable_gpu(budget_bytes: u64) -> Gpu {
    let adapter = adapter().expect("there is a GPU adapter");
    Gpu::open(adapter, DeviceLimits::Portable, budget_bytes).expect("the adapter opens")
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

/// The FNV-1a hash of `bytes`, in hexadecimal.
pub fn fnv1a(bytes: impl IntoIterator<Item = u8>) -> String {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// All that is in `paths`, for a golden hash.
pub fn bytes_of(paths: &Paths) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths.iter() {
        bytes.extend(path.status().name().bytes());
        bytes.extend(path.cost().map_or(u32::MAX, |cost| cost.0).to_le_bytes());
        bytes.extend(
            path.turning_points().flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes),
        );
    }
    bytes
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
        let (layer, mut paths) = (self.add_to(engine), Paths::new());
        engine.solve_into(layer, &self.requests, options, &mut paths).expect("the batch runs");
        engine.remove_layer(layer).expect("the layer was just added");
        paths
    }

    /// The answers of the CPU backend, which other tests hold to the reference.
    pub fn solve_on_cpu(&self) -> Paths {
        self.solve(&mut engine(Backend::Cpu), Algorithm::AStar)
    }

    /// The answers of the GPU backend itself, without an engine around it.
    pub fn solve_on(
        &self,
        gpu: &mut Gpu,
        guidance: Guidance,
    ) -> Result<(Paths, SearchStats), GpuError> {
        let (layer, mut paths) = (&Layer::new(&self.map, self.profile.clone()), Paths::new());
        let batch = Batch {
            layer,
            resident: &gpu.upload(layer)?,
            requests: &self.requests,
            guidance,
            landmarks: None,
        };
        let stats = gpu.solve(&batch, &mut paths, |_| {})?;
        Ok((paths, stats))
    }

    /// Fails unless each of `candidates` is the reference's answers, cell for cell.
    #[track_caller]
    pub fn assert_right(&self, candidates: &[Paths]) {
        let reference = Reference::new(&self.map, &self.profile);
        for (request_ix, request) in self.requests.iter().enumerate() {
            let expected = reference.answer(request);
            for paths in candidates {
                let path = paths.get(request_ix).expect("each request has an answer");
                assert_eq!(Answer::from(path), expected, "{request:?}");
                let turns = expected
                    .cells
                    .windows(3)
                    .filter(|w| w[0].x + w[2].x != 2 * w[1].x || w[0].y + w[2].y != 2 * w[1].y);
                assert_eq!(
                    path.turning_points().len(),
                    turns.count() + expected.cells.len().min(2)
                );
            }
        }
    }
}
