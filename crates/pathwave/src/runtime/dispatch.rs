//! Picks the backend for some work, and opens the GPU once that is repaid.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use pathwave_cpu::Cpu;
use pathwave_model::{Flag, Space, can_await_gpu};

use super::backends::{GpuState, Runtime, subject};
use super::cost::{Side, Task, Work};
use super::index::Context;
use super::live::Live;
use super::processor::Accelerator;
use crate::types::{Backend, DeviceKind, Reason, Result};

/// About the seconds that it takes to open a GPU and compile the kernels.
const GPU_START_TIME: f64 = 0.3;

impl<G: Accelerator> Runtime<G> {
    /// The side that all work goes to whatever it takes, if there is one.
    pub(super) fn fixed_side(&self) -> Option<(Side, Reason)> {
        match &self.gpu {
            GpuState::Absent(reason) => Some((Side::Cpu, *reason)),
            GpuState::Lent => Some((Side::Cpu, Reason::Busy)),
            _ if self.may_use_cpu() && !can_await_gpu() => Some((Side::Cpu, Reason::NoGpu)),
            _ if self.policy != Backend::Auto => Some((Side::Gpu, Reason::Requested)),
            GpuState::Open(gpu) if gpu.device().kind == DeviceKind::SoftwareGpu => {
                Some((Side::Cpu, Reason::NoGpu))
            }
            _ => None,
        }
    }

    /// Where work goes on which the GPU should save `seconds`. The GPU is opened once going without
    /// has cost as much time as opening it does.
    pub async fn dispatch(&mut self, seconds: f64) -> Result<(Side, Reason)> {
        if self.fixed_side().is_none() && seconds <= 0.0 {
            return Ok((Side::Cpu, Reason::Fastest));
        }
        if let GpuState::Unopened(_, missed) = &mut self.gpu
            && can_await_gpu()
        {
            *missed += seconds;
            if *missed < GPU_START_TIME {
                return Ok((Side::Cpu, Reason::GpuStartUp));
            }
            self.open_gpu(false).await?;
        }
        Ok(self.fixed_side().unwrap_or((Side::Gpu, Reason::Fastest)))
    }

    /// Where an index is built that the caller has asked for: on the GPU, unless that would have to
    /// wait for a frame.
    pub async fn side_for_building(&mut self) -> Result<Side> {
        let is_spent = self.pacer.as_ref().is_some_and(|it| it.is_spent());
        Ok(self.dispatch(if is_spent { 0.0 } else { f64::INFINITY }).await?.0)
    }

    /// The side that should be faster.
    pub async fn side_for<S: Space>(
        &mut self,
        live: &Live<S>,
        (task, work): (&'static Task, Work),
    ) -> Result<Side> {
        let [cpu, gpu] = [Side::Cpu, Side::Gpu].map(|side| {
            self.in_frames(side, self.model.forecast(subject(task, live, side), work), 0.0).0
        });
        let (side, reason) = self.dispatch(cpu.time.total() - gpu.time.total()).await?;
        if self.last_choice.replace((task.name, side, reason)) != Some((task.name, side, reason)) {
            log::info!(
                "{} on the {} ({reason})",
                task.name,
                if side == Side::Gpu { "GPU" } else { "CPU" }
            );
        }
        Ok(side)
    }

    /// Runs work that is not shared out, on the side that should be faster. With `prefers_gpu` it
    /// stays on one that is open. Otherwise the CPU does brief work while the GPU's kernels compile.
    pub async fn either<S: Space, T>(
        &mut self,
        live: &Live<S>,
        (task, work): (&'static Task, Work),
        prefers_gpu: bool,
        on_gpu: impl AsyncFnOnce(&mut Context<'_, S, G>) -> Result<T>,
        on_cpu: impl AsyncFnOnce(&Cpu) -> T,
    ) -> Result<T> {
        let (side, clock) = (self.side_for(live, (task, work)).await?, self.clock.clone());
        let on_cpu_time = self.model.forecast(subject(task, live, Side::Cpu), work).time.total();
        let may_stand_in =
            self.policy == Backend::Auto && !prefers_gpu && on_cpu_time < GPU_START_TIME;
        if (side == Side::Gpu || prefers_gpu)
            && let Ok(mut cx) = self.on_gpu(live)
        {
            let began = cx.backend.reading(&*clock);
            let interruption = if may_stand_in { cx.backend.compiling() } else { Flag::default() };
            match unless_raised(&interruption, on_gpu(&mut cx)).await {
                None => {}
                Some(Ok(value)) => {
                    let seconds = cx.backend.reading(&*clock).since(began);
                    self.model.observe(subject(task, live, Side::Gpu), work, None, seconds);
                    return Ok(value);
                }
                Some(Err(error)) => self.recover(error).await?,
            }
        }
        let (began, value) = (clock.now(), on_cpu(&self.cpu).await);
        self.model.observe(subject(task, live, Side::Cpu), work, None, Some(clock.now() - began));
        Ok(value)
    }
}

/// Gives `work` up if it raises `flag`.
async fn unless_raised<T>(flag: &Flag, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|cx| match work.as_mut().poll(cx) {
        Poll::Pending if flag.is_raised() => Poll::Ready(None),
        outcome => outcome.map(Some),
    })
    .await
}
