//! The host side of `shaders/crowd/`.

use pathwave_model::Agent;

use crate::device::{Bindings, Buffer, Commands, Device, Dispatch, Kernel};
use crate::job;
use crate::shaders::crowd::{WALK, walk::LANES};
use crate::{Gpu, ResidentField, Result};

/// Agents on the GPU.
#[derive(Debug)]
pub struct ResidentCrowd {
    agents: Buffer,
    device: Device,
    kernel: Kernel,
}

impl ResidentCrowd {
    /// Copies `agents`, of which there must be some, to the GPU.
    pub async fn upload(gpu: &mut Gpu, agents: &[Agent]) -> Result<Self> {
        let (agents, kernel) = (gpu.upload("a crowd", agents).await?, gpu.kernel(WALK)?);
        gpu.wait_for_kernels().await?;
        Ok(Self { agents, device: gpu.device.clone(), kernel })
    }

    /// The storage buffer that holds the agents.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.agents.raw
    }

    /// Copies the agents to the host.
    pub async fn read(&self, gpu: &mut Gpu) -> Result<Vec<Agent>> {
        gpu.read(&self.agents, 0..self.agents.bytes()).await
    }

    /// Moves each agent one step along `field`.
    pub async fn walk(&self, gpu: &mut Gpu, field: &ResidentField) -> Result<()> {
        let bindings = self.bind(field)?;
        gpu.run(&mut job::once(|commands| self.record(commands, &bindings))).await?;
        gpu.wait_until_idle().await
    }

    /// Records that step into an application's encoder.
    pub fn record_walk(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        field: &ResidentField,
    ) -> Result<()> {
        self.bind(field)
            .map(|bindings| self.record(&mut Commands::new(&self.device, encoder), &bindings))
    }

    fn bind(&self, field: &ResidentField) -> Result<Bindings> {
        self.device.bind(&self.kernel, &[&field.words, &self.agents])
    }

    fn record(&self, commands: &mut Commands<'_>, bindings: &Bindings) {
        let n_groups =
            (self.agents.bytes() / size_of::<Agent>() as u64).div_ceil(LANES.into()).min(1 << 15);
        commands.run(bindings, [Dispatch::new(&self.kernel, n_groups as u32)]);
    }
}
