//! For a solver on the GPU whose longest build is that of an index on the host.

use std::marker::PhantomData;

use pathwave_core::Gpu;
use pathwave_cpu::Cpu;
use pathwave_model::Space;

use crate::runtime::gpu::OnGpu;
use crate::runtime::{Estimate, Estimator, Index, OnCpu};
use crate::types::Result;

/// Stands for `I` in the GPU's cache, so that a plan counts its build. It takes no room, and so would
/// never be evicted: it must not pin `I`.
pub(crate) struct OnHost<I>(PhantomData<I>);

impl<S: Space, I: Index<S, Cpu>> Index<S, Gpu> for OnHost<I> {
    fn estimate(_: &S, _: usize) -> Estimate {
        Estimate::default()
    }

    fn prerequisites(estimator: &Estimator<'_, S>) -> f64 {
        estimator.seconds_on_host::<I>()
    }

    async fn build_prerequisites(cx: &mut OnCpu<'_, S>) -> Result<()> {
        cx.index::<I>().await.map(drop)
    }

    async fn build(cx: &mut OnGpu<'_, S>) -> Result<Self> {
        cx.host_index::<I>().await.map(|_| Self(PhantomData))
    }
}
