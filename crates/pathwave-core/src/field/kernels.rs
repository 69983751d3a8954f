//! The field kernels, compiled as they are first needed.

use std::collections::HashMap;

use pathwave_model::tiling::TILE_SHIFT;
use pathwave_model::{FieldLayout, FlowCode};

use super::{SAMPLE_WGSL, wire};
use crate::GpuError;
use crate::device::{Access, Device, Interface, Kernel};
use crate::shader::{Shader, wgsl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FieldKernel {
    Plant,
    WakeDirty,
    Lower,
    Raise,
    Label,
    Steer,
    Arrive,
    Gather,
}

impl FieldKernel {
    pub fn shader(self) -> Shader {
        const APRON: &str = wgsl!("field/apron.wgsl");
        const ROUND: &str = wgsl!("field/round.wgsl");
        let on_fields = |label, pieces: &[&str]| {
            let shared = [
                wgsl!("common/saturating.wgsl"),
                wgsl!("common/grid.wgsl"),
                wgsl!("field/bindings.wgsl"),
            ];
            Shader::new(label, &shared)
                .with_pieces(pieces)
                .with_constant("TILE_SHIFT", TILE_SHIFT)
                .with_constant("HEADER_WORDS", FieldLayout::HEADER_WORDS as u32)
                .with_constant("BOUND_WORD", FieldLayout::BOUND_WORD as u32)
                .with_constant("FLOW_UNREACHED", FlowCode::UNREACHED.0)
                .with_constant("FLOW_FIRST_MOVE", FlowCode::FIRST_MOVE.0)
                .with_constant("FLOW_ARRIVED", FlowCode::ARRIVED.0)
        };
        let shader = match self {
            Self::Plant => on_fields("plant", &[wgsl!("field/plant.wgsl")]),
            Self::WakeDirty => on_fields("wake dirty", &[wgsl!("field/wake_dirty.wgsl")]),
            Self::Lower => on_fields("lower", &[APRON, ROUND, wgsl!("field/lower.wgsl")]),
            Self::Raise => on_fields("raise", &[APRON, ROUND, wgsl!("field/raise.wgsl")]),
            Self::Label => on_fields("label", &[APRON, ROUND, wgsl!("field/label.wgsl")]),
            Self::Steer => on_fields("steer", &[APRON, wgsl!("field/steer.wgsl")]),
            Self::Arrive => on_fields("arrive", &[wgsl!("field/arrive.wgsl")]),
            Self::Gather => Shader::new("gather", &[SAMPLE_WGSL, wgsl!("field/gather.wgsl")]),
        };
        shader.with_constant("LANES", wire::LANES)
    }
}

#[derive(Debug)]
pub(crate) struct FieldKernels {
    pub(super) interface: Interface,
    pub(super) gather_interface: Interface,
    compiled: HashMap<FieldKernel, Kernel>,
}

impl FieldKernels {
    pub fn new(device: &Device) -> Self {
        use Access::{Read, ReadWrite, Uniform};
        Self {
            interface: device.interface("fields", &[Uniform, Read, Read, ReadWrite, ReadWrite]),
            gather_interface: device.interface("gather", &[Read, ReadWrite]),
            compiled: HashMap::new(),
        }
    }

    pub(super) fn get(&mut self, device: &Device, which: FieldKernel) -> Result<Kernel, GpuError> {
        if let Some(kernel) = self.compiled.get(&which) {
            return Ok(kernel.clone());
        }
        let interface =
            if which == FieldKernel::Gather { &self.gather_interface } else { &self.interface };
        let kernel = device.compile(interface, &which.shader())?;
        self.compiled.insert(which, kernel.clone());
        Ok(kernel)
    }
}
