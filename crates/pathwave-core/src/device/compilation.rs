//! Compiles each kernel once, on a thread of its own, since a driver can take seconds over one.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::Shared;
use pathwave_model::try_spawn;

use crate::shaders::KernelVariant;
use crate::{GpuError, Result};

/// wgpu gives a pipeline even if it objects, and objects again wherever that is used.
type Compiled<P> = (P, Result<()>);
pub(crate) type Compile<P> = Box<dyn FnOnce() -> Compiled<P> + Send>;

/// A layout, and a pipeline that may not be there yet.
#[derive(Clone, Debug)]
pub(crate) struct Compilation<L, P> {
    pub(super) layout: L,
    compiled: Arc<LazyLock<Compiled<P>, Compile<P>>>,
    /// The thread drops the sender when it ends.
    ended: Shared<oneshot::Receiver<()>>,
}

impl<L, P: Send + Sync + 'static> Compilation<L, P> {
    fn start((layout, compile): (L, Compile<P>)) -> Self {
        let (compiled, (ends, ended)) =
            (Arc::new(LazyLock::new(compile)), oneshot::channel::<()>());
        let shared = compiled.clone();
        // Without a thread, as in a browser, whoever asks for the pipeline compiles it.
        _ = try_spawn("pathwave-compiler", move || {
            LazyLock::force(&shared);
            drop((shared, ends));
        });
        Self { layout, compiled, ended: ended.shared() }
    }

    /// Holds the thread up until it is there.
    pub(super) fn pipeline(&self) -> &P {
        &self.compiled.0
    }
}

/// Every kernel that has been asked for. A failure is kept too, and only a lack of memory may pass.
#[derive(Debug)]
pub(crate) struct Compilations<L, P> {
    all: HashMap<KernelVariant, Compilation<L, P>>,
    /// Those that somebody has waited for to the end.
    seen: HashSet<KernelVariant>,
    /// Those of the others that have been handed out since the last wait.
    due: Vec<KernelVariant>,
}

impl<L: Clone, P: Clone + Send + Sync + 'static> Compilations<L, P> {
    /// Starts on a kernel that nobody needs yet.
    pub fn start(
        &mut self,
        variant: KernelVariant,
        compiler: impl FnOnce() -> Result<(L, Compile<P>)>,
    ) -> Result<&Compilation<L, P>> {
        Ok(match self.all.entry(variant) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Compilation::start(compiler()?)),
        })
    }

    /// The same for one that the next wait must include. Fails if the kernel is known to have failed.
    pub fn get(
        &mut self,
        variant: KernelVariant,
        compiler: impl FnOnce() -> Result<(L, Compile<P>)>,
    ) -> Result<Compilation<L, P>> {
        let compilation = self.start(variant, compiler)?.clone();
        if self.seen.contains(&variant) {
            compilation.compiled.1.clone()?;
        } else {
            self.due.push(variant);
        }
        Ok(compilation)
    }

    pub fn need_all(&mut self) {
        self.due.extend(self.all.keys().filter(|it| !self.seen.contains(it)));
    }

    pub fn are_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Waits for those that are due. If this is dropped they go on, for whoever asks next.
    pub async fn wait(&mut self) -> Result<()> {
        for variant in std::mem::take(&mut self.due) {
            let Some(compilation) = self.all.get(&variant).cloned() else { continue };
            _ = compilation.ended.await;
            let outcome = compilation.compiled.1.clone();
            if outcome == Err(GpuError::OutOfMemory) {
                self.all.remove(&variant);
            } else {
                self.seen.insert(variant);
            }
            outcome?;
        }
        Ok(())
    }
}

impl<L, P> Default for Compilations<L, P> {
    fn default() -> Self {
        Self { all: HashMap::new(), seen: HashSet::new(), due: Vec::new() }
    }
}

impl<L, P> Drop for Compilations<L, P> {
    /// A driver can crash if the process ends while one of its compilers is at work.
    fn drop(&mut self) {
        self.all.drain().for_each(|(_, it)| _ = pathwave_model::block_on(it.ended));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use pathwave_model::block_on;

    use super::*;
    use crate::shaders::{crowd, sight};

    type Played = Compilations<(), u32>;

    fn error_of(all: &mut Played, variant: KernelVariant, error: GpuError) -> GpuError {
        let kernel = all.get(variant, || Ok(((), Box::new(|| (0, Err(error))))));
        kernel.and_then(|_| block_on(all.wait())).unwrap_err()
    }

    #[test]
    fn a_kernel_that_failed_to_compile_is_not_compiled_again() {
        let mut all = Compilations::default();
        let mut error_of = |variant, cause| error_of(&mut all, variant, GpuError::device(cause));
        assert_eq!(error_of(sight::look(false), "first"), GpuError::device("first"));
        assert_eq!(error_of(sight::look(false), "second"), GpuError::device("first"));
        assert_eq!(error_of(crowd::WALK, "third"), GpuError::device("third"));
    }

    #[test]
    fn a_kernel_is_compiled_again_after_a_lack_of_memory() {
        let mut all = Compilations::default();
        for error in [GpuError::OutOfMemory, GpuError::device("refused")] {
            assert_eq!(error_of(&mut all, sight::look(false), error.clone()), error);
        }
    }

    #[test]
    fn a_slow_kernel_holds_nobody_up_and_outlasts_a_wait_that_is_given_up() {
        let (mut all, (release, gate)) = (Played::default(), mpsc::channel());
        let gated: Compile<_> = Box::new(move || (gate.recv().unwrap(), Ok(())));
        all.start(crowd::WALK, || Ok(((), gated))).unwrap();
        assert_eq!(all.wait().now_or_never(), Some(Ok(())));
        let slow = all.get(crowd::WALK, || unreachable!("it is under way")).unwrap();
        assert_eq!(all.wait().now_or_never(), None);

        let quick = all.get(sight::look(false), || Ok(((), Box::new(|| (1, Ok(())))))).unwrap();
        assert_eq!((block_on(all.wait()), quick.pipeline()), (Ok(()), &1));

        release.send(2).unwrap();
        all.need_all();
        assert!(all.are_due());
        assert_eq!((block_on(all.wait()), slow.pipeline()), (Ok(()), &2));
    }
}
