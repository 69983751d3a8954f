//! What it would take to have an index ready, going by what the caches hold.

use std::sync::Arc;

use pathwave_cpu::Cpu;
use pathwave_model::Space;

use super::cache::{AfterEdit, Cache};
use super::index::{Estimate, Estimator, Index, key_of, owner_of};
use super::live::Live;
use crate::types::Settings;

/// The share of a build's time that an update takes, for each time that edits have touched the whole space.
const UPDATING_SLOPE: f64 = 0.2;

impl<'a, S: Space> Estimator<'a, S> {
    pub fn new(live: &'a Live<S>, host: &'a Cache, settings: Settings, n_threads: usize) -> Self {
        Self { live, host, n_threads, settings, assumed_version: None }
    }

    /// The same, as if all indexes had been up to date at `version`.
    pub fn as_if_built_at(&self, version: u64) -> Self {
        Self { assumed_version: Some(version), ..*self }
    }

    /// The host's index, even if it is out of date.
    pub fn latest<I: Index<S, Cpu>>(&self) -> Option<Arc<I>> {
        self.host.get(key_of::<S, Cpu, I>(self.live, self.settings))
    }

    pub fn estimate<B: Send, I: Index<S, B>>(&self) -> Estimate {
        let space = &owner_of::<S, B, I>(self.live).space;
        I::sure_estimate(self).unwrap_or_else(|| I::estimate(space, self.n_threads))
    }

    /// The version of the index in `cache`.
    pub fn version<B: Send, I: Index<S, B>>(&self, cache: &Cache) -> Option<u64> {
        // An overlay's versions say nothing of those of its base.
        let owner = owner_of::<S, B, I>(self.live);
        let assumed = self
            .assumed_version
            .map(|it| if owner.id == self.live.id { it } else { owner.version });
        assumed.or_else(|| cache.version(key_of::<S, B, I>(self.live, self.settings)))
    }

    /// The seconds for the index itself and for its prerequisites, unless `cache` has it ready.
    pub fn work_left<B: Send, I: Index<S, B>>(&self, cache: &Cache) -> Option<[f64; 2]> {
        let (owner, version) = (owner_of::<S, B, I>(self.live), self.version::<B, I>(cache));
        if I::IS_LOWER_BOUND && version.is_some_and(|it| it >= owner.bounds_since) {
            return None;
        }
        let touched = version.map(|it| owner.touched_since(it));
        let share = match (touched, I::AFTER_EDIT) {
            (Some(None), _) | (Some(Some(..=1.0)), AfterEdit::Updated) => return None,
            (Some(Some(touched)), AfterEdit::Updated) => (UPDATING_SLOPE * touched).min(1.0),
            (Some(Some(touched)), AfterEdit::Repaired { least, slope }) => {
                (least + slope * touched).min(1.0)
            }
            (Some(_), AfterEdit::Dropped) | (None, _) => 1.0,
        };
        Some([share * self.estimate::<B, I>().seconds, I::prerequisites(self)])
    }

    /// The sum of those, for an index of the host's.
    pub fn seconds_on_host<I: Index<S, Cpu>>(&self) -> f64 {
        self.work_left::<Cpu, I>(self.host).iter().flatten().sum()
    }
}
