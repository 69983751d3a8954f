//! Whatever is derived from a space, and how a solver gets hold of it.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use pathwave_cpu::Cpu;
use pathwave_model::{Layer, Space};

use super::cache::{Cache, Entry, Key};
use super::live::Live;
use crate::types::{Error, Result, Settings};

/// What an index should take to build.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub bytes: u64,
    /// On the machine that the cost model's priors are from.
    pub seconds: f64,
}

/// Something that the backend `B` derives from a space, and can derive again.
pub(crate) trait Index<S: Space, B: Send>: Any + Send + Sync + Sized {
    /// If not, an edit drops it.
    const FOLLOWS_EDITS: bool = false;

    /// The settings that it depends on, as a number.
    fn variant(_: Settings) -> u32 {
        0
    }

    fn estimate(space: &S, n_threads: usize) -> Estimate;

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
}

/// For a solver that needs none.
impl<S: Space, B: Send> Index<S, B> for () {
    const FOLLOWS_EDITS: bool = true;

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
    /// The threads, which the GPU's solvers need too.
    pub cpu: Cpu,
    pub live: &'a Live<S>,
    pub settings: Settings,
    /// Whether to work on the calling thread: it has nothing else to do, or soon will again.
    pub is_inline: bool,
}

pub(crate) type OnCpu<'a, S = Layer> = Context<'a, S, Cpu>;

pub(crate) fn key_of<S: Space, B: Send, I: Index<S, B>>(live: &Live<S>, settings: Settings) -> Key {
    Key { space: live.id, kind: TypeId::of::<I>(), variant: I::variant(settings) }
}

impl<'a, S: Space, B: Send> Context<'a, S, B> {
    pub fn space(&self) -> &'a S {
        &self.live.space
    }

    /// The index, up to date and pinned.
    pub async fn index<I: Index<S, B>>(&mut self) -> Result<Arc<I>> {
        let index = self.take::<I>().await?;
        self.put(index.clone());
        Ok(index)
    }

    /// The index, out of the cache so that it can be changed. If the work is given up half way, the
    /// index is lost rather than left wrong.
    pub async fn take<I: Index<S, B>>(&mut self) -> Result<Arc<I>> {
        if let Some(entry) = self.cache.take(key_of::<S, B, I>(self.live, self.settings)) {
            let changes = self.live.changes_since(entry.version);
            let index = entry.index.downcast::<I>().expect("the key has the type");
            if changes.is_empty() {
                return Ok(index);
            }
            if let Some(stale) = Arc::into_inner(index)
                && let Some(index) = stale.update(self, &changes).await
            {
                return Ok(Arc::new(index));
            }
        }
        let Estimate { bytes, .. } = I::estimate(self.space(), self.cpu.threads.count());
        if bytes > self.cache.room() {
            let needed = self.cache.bytes(true) + bytes;
            return Err(Error::HostBudgetTooSmall { needed, budget: self.cache.budget });
        }
        self.cache.make_room(bytes);
        I::build(self).await.map(Arc::new)
    }

    pub fn discard<I: Index<S, B>>(&self) {
        self.cache.take(key_of::<S, B, I>(self.live, self.settings));
    }

    pub fn put<I: Index<S, B>>(&self, index: Arc<I>) {
        let Estimate { bytes, seconds } = I::estimate(self.space(), self.cpu.threads.count());
        let (bytes, version) = (index.bytes().unwrap_or(bytes), self.live.version);
        let entry = Entry { index, version, follows_edits: I::FOLLOWS_EDITS, bytes, seconds };
        self.cache.put(key_of::<S, B, I>(self.live, self.settings), entry);
    }
}

impl<S: Space> Context<'_, S, Cpu> {
    /// Runs `work` on the threads, and leaves the calling one free to drive the GPU.
    pub async fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Cpu, &S) -> T + Send + 'static,
    ) -> Result<T> {
        if self.is_inline {
            return Ok(work(self.backend, self.space()));
        }
        let (cpu, space) = (self.backend.clone(), self.live.space.clone());
        let (sender, receiver) = futures_channel::oneshot::channel();
        self.cpu.threads.spawn(move || {
            // The space is let go first, or the next edit might have to copy it.
            let outcome = catch_unwind(AssertUnwindSafe(move || work(&cpu, &space)));
            _ = sender.send(outcome);
        });
        let outcome = receiver.await.map_err(|error| Error::Threads(error.to_string()))?;
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
