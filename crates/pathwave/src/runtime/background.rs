//! Builds an index while batches go on without it.
//!
//! The thread that does so has the space as it was, and a host cache of its own, whose indexes the
//! runtime adopts afterwards. Under a scheduler it can borrow the whole GPU, whose budget it would use
//! up anyway, and leave the requests to the CPU.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use futures_channel::oneshot;
use pathwave_cpu::Cpu;
use pathwave_model::{Space, block_on};

use super::backends::{Build, Built, GpuState, Runtime, subject};
use super::cache::{AfterEdit, Cache};
use super::cost::Side;
use super::index::Context;
use super::offer::{Choice, Offer};
use super::processor::{Accelerator, Concurrency};
use super::solver::Call;
use crate::types::{Backend, Error, Result, SpaceId};

impl<G: Accelerator> Runtime<G> {
    /// Starts on the next part of the index of `offer`, unless a build is under way.
    pub(super) fn build_in_background<S: Space>(
        &mut self,
        choice: &Choice<'_, S, G>,
        offer: &Offer<S, G>,
    ) {
        if self.build.is_some() {
            return;
        }
        let (&Offer { row, side, needs_outline, .. }, live, settings) =
            (offer, choice.live.clone(), choice.settings);
        let is_gpus_turn = side == Side::Gpu && !needs_outline && offer.prerequisites == 0.0;
        let mut gpu = is_gpus_turn.then(|| self.lend_gpu()).flatten();
        let (host, on_gpu) =
            (self.cache_to_build_in(live.id), self.caches[Side::Gpu as usize].clone());
        if side == Side::Cpu {
            self.caches[Side::Cpu as usize].make_room(offer.bytes.min(host.budget));
        }
        let ((sender, built), own_interest) = (oneshot::channel(), Arc::new(()));
        let interest = Arc::downgrade(&own_interest);
        self.build = Some(Build {
            subject: subject(&row.task, &live, side),
            interest: Some(own_interest),
            built,
        });
        log::debug!("building for {} on the {side:?} in the background", row.task.name);

        self.cpu.threads.spawn_in_background(move |threads| {
            let work = async {
                let (mut cpu, live, host) = (Cpu::new(threads.clone()), &live, &host);
                cpu.interest = Some(interest.clone());
                let backend = &mut cpu.clone();
                let mut cx =
                    Context { backend, cache: host, host, cpu, live, settings, is_inline: true };
                match (gpu.as_deref_mut(), side) {
                    _ if needs_outline => row.cpu.call(&mut cx, Call::Outline).await,
                    (None, Side::Cpu) => row.cpu.call(&mut cx, Call::Build).await,
                    (None, Side::Gpu) => row.gpu.build_prerequisites(&mut cx).await,
                    (Some(backend), _) => {
                        let Context { cpu, is_inline, .. } = cx;
                        let mut cx = Context {
                            backend,
                            cache: &on_gpu,
                            host,
                            cpu,
                            live,
                            settings,
                            is_inline,
                        };
                        row.gpu.call(&mut cx, Call::Build).await?;
                        cx.backend.finish().await
                    }
                }
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| block_on(work)));
            drop(live);
            // No batch may come to collect it.
            host.retain(|_, _| interest.strong_count() > 0);
            _ = sender.send(Built { host, gpu, outcome });
        });
    }

    pub(super) fn can_lend_gpu(&self) -> bool {
        self.pacer.is_some()
            && self.policy == Backend::Auto
            && matches!(self.gpu, GpuState::Open(_))
    }

    /// Adopts what has been built, if the build has ended.
    pub fn poll_background(&mut self) {
        if let Some(built) =
            self.build.as_mut().and_then(|build| build.built.try_recv().transpose())
        {
            self.adopt(built);
        }
    }

    /// Waits for the build to end.
    pub(super) async fn finish_background(&mut self) {
        if let Some(build) = &mut self.build {
            let built = (&mut build.built).await;
            self.adopt(built);
        }
    }

    /// Sees to it that no index of `space` comes from the background.
    pub(super) fn abandon_background(&mut self, space: SpaceId) {
        self.build
            .iter_mut()
            .filter(|it| it.subject.space == space)
            .for_each(|it| it.interest = None);
    }

    fn lend_gpu(&mut self) -> Option<Box<G>> {
        self.can_lend_gpu().then_some(())?;
        let GpuState::Open(mut gpu) = std::mem::replace(&mut self.gpu, GpuState::Lent) else {
            return None;
        };
        gpu.set_concurrency(Concurrency::Alone);
        Some(gpu)
    }

    /// It shares what can be repaired. An index that is updated in place cannot be shared.
    fn cache_to_build_in(&self, space: SpaceId) -> Cache {
        let host = &self.caches[Side::Cpu as usize];
        let mut shared = host.entries();
        shared.retain(|(key, it)| {
            key.space == space && matches!(it.after_edit, AfterEdit::Repaired { .. })
        });
        let cache =
            Cache::new(host.room().saturating_add(shared.iter().map(|(_, it)| it.bytes).sum()));
        shared.into_iter().for_each(|(key, entry)| cache.put(key, entry));
        cache
    }

    fn adopt(&mut self, built: Result<Built<G>, oneshot::Canceled>) {
        let Some(Build { subject, interest, .. }) = self.build.take() else { return };
        let Built { host: theirs, gpu, outcome } = built.expect("a build always reports");
        if let Some(gpu) = gpu {
            self.gpu = GpuState::Open(gpu);
            self.model.note_compiled(subject.task);
        }
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        if let Err(error @ Error::Gpu { .. }) = &outcome {
            // Only a scheduler lends the GPU, and its thread may block.
            _ = block_on(self.recover(error.clone()));
        }
        if interest.is_none() {
            return self.forget(subject.space);
        }
        let (host, mut entries) = (&self.caches[Side::Cpu as usize], theirs.entries());
        drop(theirs);
        entries.retain(|(key, entry)| host.version(*key) < Some(entry.version));
        let keys = Vec::from_iter(entries.iter().map(|&(key, _)| key));
        entries.into_iter().for_each(|(key, entry)| host.put(key, entry));
        host.make_room(0);
        if let Err(error) = &outcome {
            log::info!("the index for {} was not built: {error}", subject.task.name);
        }
        // What could not be built or kept is not tried again until it has been missed for as long.
        if outcome.is_err() || keys.into_iter().any(|key| host.version(key).is_none()) {
            self.model.set_regret(subject, 0.0);
        }
    }
}
