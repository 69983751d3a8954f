//! The host side of `shaders/crowd/`.

use pathwave_model::Agent;

use crate::device::{Buffer, Dispatch, Role};
use crate::field::kernels::FieldKernel;
use crate::field::wire::LANES;
use crate::{Gpu, GpuError, ResidentField};

/// Agents on the GPU. They count against the memory budget until this is dropped.
#[derive(Debug)]
pub struct ResidentCrowd {
    agents: Buffer,
    n_agents: usize,
}

impl ResidentCrowd {
    /// The storage buffer that holds the agents.
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.agents.raw()
    }
}

impl Gpu {
    /// Copies `agents`, of which there must be some, to the GPU.
    pub fn upload_crowd(&mut self, agents: &[Agent]) -> Result<ResidentCrowd, GpuError> {
        let buffer = self.allocate("a crowd", Role::Overwritten, size_of_val(agents) as u64)?;
        self.write_now(&buffer, 0, agents)?;
        Ok(ResidentCrowd { agents: buffer, n_agents: agents.len() })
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
        let Self { device, field_kernels, .. } = self;
        let kernel = field_kernels.get(device, FieldKernel::Walk)?;
        let bindings = device.bind(&kernel, &[&field.words, &crowd.agents])?;
        device.checked(|| {
            let mut commands = device.commands();
            let n_groups = crowd.n_agents.div_ceil(LANES as usize).min(1 << 15) as u32;
            commands.run(&bindings, [Dispatch::new(&kernel, n_groups)]);
            device.submit(commands);
        })?;
        device.wait_until_idle()
    }
}
