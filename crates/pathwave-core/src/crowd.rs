//! The host side of `shaders/crowd/`.

use std::borrow::BorrowMut;

use pathwave_model::Agent;

use crate::device::{Buffer, Commands, Device, Dispatch, Kernel, Role};
use crate::shaders;
use crate::shaders::crowd::walk::LANES;
use crate::{Gpu, GpuError, ResidentField};

/// Agents on the GPU. They count against the memory budget until this is dropped.
#[derive(Debug)]
pub struct ResidentCrowd {
    agents: Buffer,
    n_agents: usize,
    device: Device,
    kernel: Kernel,
}

impl ResidentCrowd {
    /// The storage buffer that holds the agents.
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.agents.raw()
    }

    /// Records one step along `field` into an application's encoder.
    pub fn record_walk(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        field: &ResidentField,
    ) -> Result<(), GpuError> {
        self.record(&mut Commands::within(encoder), field)
    }

    fn record(
        &self,
        commands: &mut Commands<impl BorrowMut<wgpu::CommandEncoder>>,
        field: &ResidentField,
    ) -> Result<(), GpuError> {
        let bindings = self.device.bind(&self.kernel, &[&field.words, &self.agents])?;
        let n_groups = self.n_agents.div_ceil(LANES as usize).min(1 << 15) as u32;
        commands.run(&bindings, [Dispatch::new(&self.kernel, n_groups)]);
        Ok(())
    }
}

impl Gpu {
    /// Copies `agents`, of which there must be some, to the GPU.
    pub fn upload_crowd(&mut self, agents: &[Agent]) -> Result<ResidentCrowd, GpuError> {
        let buffer = self.allocate("a crowd", Role::Overwritten, size_of_val(agents) as u64)?;
        self.write_now(&buffer, 0, agents)?;
        let kernel = self.kernels.get(&self.device, shaders::crowd::WALK)?;
        Ok(ResidentCrowd {
            agents: buffer,
            n_agents: agents.len(),
            device: self.device.clone(),
            kernel,
        })
    }

    /// Copies the agents to the host.
    pub fn read_crowd(&mut self, crowd: &ResidentCrowd) -> Result<Vec<Agent>, GpuError> {
        self.read_back(&crowd.agents, 0..(crowd.n_agents * size_of::<Agent>()) as u64)
    }

    /// Moves each agent one step along `field`.
    pub fn walk(
        &mut self,
        crowd: &mut ResidentCrowd,
        field: &ResidentField,
    ) -> Result<(), GpuError> {
        let device = &self.device;
        device.checked(|| {
            let mut commands = device.commands();
            crowd.record(&mut commands, field).map(|()| device.submit(commands))
        })??;
        device.wait_until_idle()
    }
}
