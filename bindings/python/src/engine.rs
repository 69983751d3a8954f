//! An engine that Python's threads share, and the one way to call it: without the GIL, open to
//! Ctrl-C, and never from a forked child.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::{AbortHandle, Abortable};
use pathwave::{Backend, Error, GraphId, LayerId, MapId, MeshId, internals};
use pathwave_model::lock;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::{choose, raise};
use crate::warnings;

/// The time between two looks at Ctrl-C, and two reports of progress.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Work on up to this many cells or nodes is over too soon to repay a thread.
const MAX_INLINE_WORK: usize = 1 << 22;
/// The size of work that may take any time.
pub const LONG: usize = usize::MAX;

/// The process that may have loaded a GPU's driver, or 0. Drivers do not survive a fork.
static GPU_PROCESS: AtomicU32 = AtomicU32::new(0);

fn claim_gpu() -> PyResult<()> {
    let own = std::process::id();
    match GPU_PROCESS.compare_exchange(0, own, Ordering::Relaxed, Ordering::Relaxed) {
        Err(other) if other != own => Err(PyRuntimeError::new_err(
            "a forked process cannot use the GPU after its parent may have; use the CPU, or start it with the method 'spawn'",
        )),
        _ => Ok(()),
    }
}

/// The name of each GPU, best first.
#[pyfunction]
pub fn gpus(py: Python<'_>) -> PyResult<Vec<String>> {
    claim_gpu()?;
    Ok(py.detach(|| pathwave::gpus().iter().map(ToString::to_string).collect()))
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Engine(pub Arc<Shared>);

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        backend: &str,
        gpu: usize,
        threads: Option<NonZeroUsize>,
        gpu_memory: Option<u64>,
        host_memory: Option<u64>,
    ) -> PyResult<Self> {
        warnings::collect();
        let backend = match choose("backend", backend, internals::BACKENDS)? {
            Backend::Gpu => claim_gpu().map(|()| Backend::Gpu)?,
            Backend::Auto if claim_gpu().is_ok() => Backend::Auto,
            _ => Backend::Cpu,
        };
        let mut builder = pathwave::Engine::builder().backend(backend).gpu(gpu);
        builder = threads.into_iter().fold(builder, |it, count| it.threads(count));
        builder = gpu_memory.into_iter().fold(builder, |it, bytes| it.gpu_memory(bytes));
        builder = host_memory.into_iter().fold(builder, |it, bytes| it.host_memory(bytes));
        let engine = py.detach(|| builder.build()).map_err(raise)?;
        Ok(Self(Arc::new(Shared {
            engine: Arc::new(Mutex::new(engine)),
            unused: Mutex::default(),
            process: std::process::id(),
        })))
    }
}

pub struct Shared {
    engine: Arc<Mutex<pathwave::Engine>>,
    /// What was dropped while the engine was busy.
    unused: Mutex<Vec<Id>>,
    process: u32,
}

/// A Python function to call with the requests that are answered, and with all that there are.
pub struct Progress {
    pub function: Py<PyAny>,
    pub n_answered: Arc<AtomicUsize>,
    pub n_requests: usize,
}

impl Progress {
    fn report(&self, py: Python<'_>) -> PyResult<()> {
        let n_answered = self.n_answered.load(Ordering::Relaxed);
        self.function.call1(py, (n_answered, self.n_requests)).map(drop)
    }
}

/// Cancels the work of a call that an exception has ended.
struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Shared {
    /// Does `work`, which looks at no more than `size` cells or nodes.
    pub fn call<T: Send + 'static>(
        self: &Arc<Self>,
        py: Python<'_>,
        size: usize,
        progress: Option<Progress>,
        work: impl AsyncFnOnce(&mut pathwave::Engine) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        if self.is_forked() {
            return Err(PyRuntimeError::new_err(
                "this engine's threads are in the parent process; make another engine after the fork",
            ));
        }
        let attempt = py.detach(|| match self.engine.try_lock() {
            Ok(mut engine) if size <= MAX_INLINE_WORK => {
                Ok(pathwave_model::block_on(self.after_cleanup(&mut engine, work)))
            }
            _ => Err(work),
        });
        let outcome = attempt.or_else(|work| self.call_on_thread(py, progress.as_ref(), work))?;
        warnings::show(py)?;
        let value = outcome.map_err(raise)?;
        progress.map_or(Ok(()), |it| it.report(py)).map(|()| value)
    }

    /// The caller is free at once after Ctrl-C, even while the engine ends a step that it cannot split.
    fn call_on_thread<T: Send + 'static>(
        self: &Arc<Self>,
        py: Python<'_>,
        progress: Option<&Progress>,
        work: impl AsyncFnOnce(&mut pathwave::Engine) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<Result<T, Error>> {
        let ((sender, mut receiver), shared) = (channel(), self.clone());
        let (handle, registration) = AbortHandle::new_pair();
        let _aborts = AbortOnDrop(handle);
        std::thread::Builder::new().name("pathwave-call".into()).spawn(move || {
            let outcome = shared.engine.lock().ok().and_then(|mut engine| {
                let work = Abortable::new(shared.after_cleanup(&mut engine, work), registration);
                pollster::block_on(work).ok()
            });
            outcome.map(|it| _ = sender.send(it))
        })?;
        loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(POLL_INTERVAL)) {
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("the engine has panicked; make another"));
                }
            }
            progress.map_or(Ok(()), |it| it.report(py))?;
        }
    }

    async fn after_cleanup<T>(
        &self,
        engine: &mut pathwave::Engine,
        work: impl AsyncFnOnce(&mut pathwave::Engine) -> T,
    ) -> T {
        self.remove_unused(engine);
        work(engine).await
    }

    fn remove_unused(&self, engine: &mut pathwave::Engine) {
        let unused = std::mem::take(&mut *lock(&self.unused));
        for id in unused {
            // A layer may have gone with its map already.
            _ = match id {
                Id::Map(id) => engine.remove_map(id).map(drop),
                Id::Layer(id) => engine.remove_layer(id),
                Id::Mesh(id) => engine.remove_mesh(id).map(drop),
                Id::Graph(id) => engine.remove_graph(id).map(drop),
            };
        }
    }

    fn is_forked(&self) -> bool {
        self.process != std::process::id()
    }

    /// Keeps `id` in the engine for as long as the result lives.
    pub fn own(self: &Arc<Self>, id: Id) -> Arc<Owner> {
        Arc::new(Owner { shared: self.clone(), id })
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.is_forked() {
            // The engine would wait for threads that this process does not have.
            std::mem::forget(self.engine.clone());
        }
    }
}

#[derive(Clone, Copy)]
pub enum Id {
    Map(MapId),
    Layer(LayerId),
    Graph(GraphId),
    Mesh(MeshId),
}

pub struct Owner {
    shared: Arc<Shared>,
    id: Id,
}

/// This never waits for the engine, because the garbage collector may run it at any time.
impl Drop for Owner {
    fn drop(&mut self) {
        if !self.shared.is_forked() {
            lock(&self.shared.unused).push(self.id);
            if let Ok(mut engine) = self.shared.engine.try_lock() {
                self.shared.remove_unused(&mut engine);
            }
        }
    }
}
