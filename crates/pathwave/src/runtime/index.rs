//! Whatever is derived from a space, and how a solver gets hold of it.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use pathwave_cpu::Cpu;
use pathwave_model::{Layer, Space};

use super::cache::{AfterEdit, Cache, Entry, Key};
use super::live::Live;
use crate::types::{Algorithm, Error, Result, Settings};

/// What an index should take to build.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub bytes: u64,
    /// On the machine that the cost model's priors are from.
    pub seconds: f64,
}

/// A look at the indexes of one space. Its seconds are those of the cost model's priors.
pub(crate) struct Estimator<'a, S: Space> {
    pub live: &'a Live<S>,
    pub host: &'a Cache,
    pub n_threads: usize,
    pub(super) settings: Settings,
    /// If set, each index is taken to be of this version, whatever the caches hold.
    pub(super) assumed_version: Option<u64>,
}

pub(crate) type Pinned = Arc<dyn Any + Send + Sync>;

/// Something that the backend `B` derives from a space, and can derive again.
pub(crate) trait Index<S: Space, B: Send>: Any + Send + Sync + Sized {
    const AFTER_EDIT: AfterEdit = AfterEdit::Dropped;

    /// For an algorithm that was asked for by name, an outline is made whatever the budget, so that an
    /// error can name the whole size.
    const IS_OUTLINE: bool = false;

    /// Whether it holds only lower bounds on costs, so that an overlay can use that of its base, and
    /// it outlasts an edit that makes no move new or cheaper.
    const IS_LOWER_BOUND: bool = false;

    /// The buffers that it can be spread over on a GPU.
    const N_BUFFERS: u64 = 1;

    /// The settings that it depends on, as a number.
    fn variant(_: Settings) -> u32 {
        0
    }

    fn estimate(space: &S, n_threads: usize) -> Estimate;

    /// The same, unless that is a mere guess until its [outline](Self::outline) has been made.
    fn sure_estimate(estimator: &Estimator<'_, S>) -> Option<Estimate> {
        Some(Self::estimate(&estimator.live.space, estimator.n_threads))
    }

    /// The seconds that the host must first spend on the indexes that it is made from.
    fn prerequisites(_: &Estimator<'_, S>) -> f64 {
        0.0
    }

    /// Builds those, without its own backend.
    fn build_prerequisites(_: &mut OnCpu<'_, S>) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Builds the index on the host that its size follows from, if there is one, and pins that.
    fn outline(_: &mut Context<'_, S, B>) -> impl Future<Output = Result<Option<Pinned>>> + Send {
        async { Ok(None) }
    }

    /// Its size, if that can differ from the estimate.
    fn bytes(&self) -> Option<u64> {
        None
    }

    fn build(cx: &mut Context<'_, S, B>) -> impl Future<Output = Result<Self>> + Send;

    /// Catches up with the space. `None` has it built afresh.
    fn update(
        self,
        _: &mut Context<'_, S, B>,
        _: &[S::Change],
    ) -> impl Future<Output = Option<Self>> + Send {
        async { None }
    }

    /// Makes the one for the space as it is now.
    fn repair(
        self: Arc<Self>,
        cx: &mut Context<'_, S, B>,
        _: Vec<S::Change>,
    ) -> impl Future<Output = Result<Self>> + Send {
        Self::build(cx)
    }

    /// Whether it is still right as it is.
    fn outlasts(&self, _: &S, changes: &[S::Change]) -> bool {
        changes.is_empty()
    }
}

/// For a solver that needs none.
impl<S: Space, B: Send> Index<S, B> for () {
    const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

    fn estimate(_: &S, _: usize) -> Estimate {
        Estimate::default()
    }

    async fn build(_: &mut Context<'_, S, B>) -> Result<Self> {
        Ok(())
    }
}

/// One space on one backend.
pub(crate) struct Context<'a, S: Space, B> {
    pub backend: &'a mut B,
    pub cache: &'a Cache,
    /// The CPU's cache, which is the same one there.
    pub host: &'a Cache,
    /// The threads, which the GPU's solvers need too.
    pub cpu: Cpu,
    pub live: &'a Live<S>,
    pub settings: Settings,
    /// Whether to work on the calling thread: it has nothing else to do, or soon will again.
    pub is_inline: bool,
}

pub(crate) type OnCpu<'a, S = Layer> = Context<'a, S, Cpu>;

/// The space that the index is made from.
pub(super) fn owner_of<S: Space, B: Send, I: Index<S, B>>(live: &Live<S>) -> &Live<S> {
    live.base.as_deref().filter(|_| I::IS_LOWER_BOUND).unwrap_or(live)
}

pub(super) fn key_of<S: Space, B: Send, I: Index<S, B>>(live: &Live<S>, settings: Settings) -> Key {
    let space = owner_of::<S, B, I>(live).id;
    Key { space, kind: TypeId::of::<I>(), variant: I::variant(settings) }
}

impl<'a, S: Space, B: Send> Context<'a, S, B> {
    pub fn space(&self) -> &'a S {
        &self.live.space
    }

    /// The index, up to date and pinned.
    pub async fn index<I: Index<S, B>>(&mut self) -> Result<Arc<I>> {
        let index = self.take::<I>().await?;
        self.put(index.clone());
        // What it was made from goes before it does.
        self.host.make_room(0);
        Ok(index)
    }

    /// The index, out of the cache so that it can be changed. If the work is given up half way, the
    /// index is lost rather than left wrong.
    pub async fn take<I: Index<S, B>>(&mut self) -> Result<Arc<I>> {
        let (live, cpu) = (owner_of::<S, B, I>(self.live), self.cpu.clone());
        let Self { cache, host, settings, is_inline, .. } = *self;
        Context { backend: &mut *self.backend, cache, host, cpu, live, settings, is_inline }
            .take_own()
            .await
    }

    async fn take_own<I: Index<S, B>>(&mut self) -> Result<Arc<I>> {
        let mut older = None;
        if let Some(entry) = self.cache.take(key_of::<S, B, I>(self.live, self.settings)) {
            let changes = self.live.changes_since(entry.version);
            let index = entry.index.downcast::<I>().expect("the key has the type");
            if index.outlasts(self.space(), &changes) {
                return Ok(index);
            } else if let AfterEdit::Repaired { .. } = I::AFTER_EDIT {
                older = Some((index, changes));
            } else if let Some(stale) = Arc::into_inner(index)
                && let Some(index) = stale.update(self, &changes).await
            {
                return Ok(Arc::new(index));
            }
        }
        let outline = I::outline(self).await;
        let built = match (
            outline.as_ref().map_err(Error::clone).and_then(|_| self.make_room::<I>()),
            older,
        ) {
            (Err(error), _) => Err(error),
            (Ok(()), Some((index, changes))) => index.repair(self, changes).await,
            (Ok(()), None) => I::build(self).await,
        };
        drop(outline);
        self.host.make_room(0);
        built.map(Arc::new)
    }

    /// The same for an index of the CPU's, whichever backend this is.
    pub async fn host_index<I: Index<S, Cpu>>(&mut self) -> Result<Arc<I>> {
        let Self { host, live, settings, is_inline, .. } = *self;
        let (backend, cpu) = (&mut self.cpu.clone(), self.cpu.clone());
        Context { backend, cache: host, host, cpu, live, settings, is_inline }.index().await
    }

    fn make_room<I: Index<S, B>>(&self) -> Result<()> {
        let (Estimate { bytes, .. }, budget) =
            (self.estimator().estimate::<B, I>(), self.cache.budget);
        // An index that can go may pin another, so only eviction shows how much room there is.
        if bytes <= budget {
            self.cache.make_room(bytes);
        }
        let is_exempt = I::IS_OUTLINE && self.settings.algorithm != Algorithm::Auto;
        if bytes > self.cache.room() && !is_exempt {
            return Err(Error::HostBudgetTooSmall {
                needed: self.cache.bytes(true) + bytes,
                budget,
            });
        }
        Ok(())
    }

    /// Whether the cache has the index for this very version.
    pub fn has<I: Index<S, B>>(&self) -> bool {
        let version = self.cache.version(key_of::<S, B, I>(self.live, self.settings));
        version.is_some_and(|it| owner_of::<S, B, I>(self.live).touched_since(it).is_none())
    }

    pub fn discard<I: Index<S, B>>(&self) {
        self.cache.take(key_of::<S, B, I>(self.live, self.settings));
    }

    pub fn put<I: Index<S, B>>(&self, index: Arc<I>) {
        let Estimate { bytes, seconds } = self.estimator().estimate::<B, I>();
        let (bytes, version) =
            (index.bytes().unwrap_or(bytes), owner_of::<S, B, I>(self.live).version);
        let outlasts = |entry: &Entry, live: &dyn Any| {
            let typed = entry.index.downcast_ref::<I>().zip(live.downcast_ref::<Live<S>>());
            typed.is_some_and(|(index, live)| {
                index.outlasts(&live.space, &live.changes_since(entry.version))
            })
        };
        let entry = Entry { index, version, after_edit: I::AFTER_EDIT, outlasts, bytes, seconds };
        self.cache.put(key_of::<S, B, I>(self.live, self.settings), entry);
    }

    fn estimator(&self) -> Estimator<'_, S> {
        Estimator::new(self.live, self.host, self.settings, self.cpu.threads.count())
    }

    /// Runs `work` on the threads, and leaves the calling one free to drive the GPU.
    pub async fn offload<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Cpu, &S) -> T + Send + 'static,
    ) -> Result<T> {
        if self.cpu.is_abandoned() {
            return Err(Error::Stopped);
        } else if self.is_inline {
            return Ok(work(&self.cpu, self.space()));
        }
        self.spawn(work).await
    }

    /// Begins `work` on the threads at once.
    pub fn spawn<T: Send + 'static, Work: FnOnce(&Cpu, &S) -> T + Send + 'static>(
        &self,
        work: Work,
    ) -> impl Future<Output = Result<T>> + use<S, B, T, Work> {
        let (cpu, space) = (self.cpu.clone(), self.live.space.clone());
        let (sender, receiver) = futures_channel::oneshot::channel();
        self.cpu.threads.spawn(move || {
            // The space is let go first, or the next edit might have to copy it.
            let outcome = catch_unwind(AssertUnwindSafe(move || work(&cpu, &space)));
            _ = sender.send(outcome);
        });
        async {
            let outcome = receiver.await.map_err(|error| Error::Threads(error.to_string()))?;
            Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
        }
    }
}
