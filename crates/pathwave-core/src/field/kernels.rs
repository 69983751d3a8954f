//! The kernels that make and use fields.

use pathwave_model::tiling::{TILE_AREA, TILE_SHIFT};
use pathwave_model::{DIAGONAL_SHARE, FieldLayout, FlowCode};

use super::{SAMPLE_WGSL, wire};
use crate::device::Access::{self, Read, ReadWrite, Uniform};
use crate::diffusion::wire as diffusion;
use crate::shader::{Recipe, Shader, wgsl};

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
    PackMarks,
    Walk,
    Mark,
    Diffuse,
    Tick,
    Climb,
}

impl Recipe for FieldKernel {
    fn bindings(self) -> &'static [Access] {
        match self {
            Self::Gather | Self::Walk => &[Read, ReadWrite],
            Self::PackMarks => &[Uniform, Read, Read, ReadWrite],
            Self::Mark | Self::Diffuse | Self::Tick | Self::Climb => {
                &[Uniform, Read, Read, ReadWrite, ReadWrite, ReadWrite]
            }
            _ => &[Uniform, Read, Read, Read, ReadWrite, ReadWrite],
        }
    }

    fn shader(self) -> Shader {
        const APRON: &str = wgsl!("field/apron.wgsl");
        const ROUND: &str = wgsl!("field/round.wgsl");
        let on_layer = |label, lanes, pieces: &[&str]| {
            Shader::new(label, &[wgsl!("common/grid.wgsl"), wgsl!("common/layer.wgsl")])
                .with_pieces(pieces)
                .with_constant("LANES", lanes)
                .with_constant("TILE_SHIFT", TILE_SHIFT)
                .with_constant("HEADER_WORDS", FieldLayout::HEADER_WORDS as u32)
                .with_constant("FLOW_UNREACHED", FlowCode::UNREACHED.0)
                .with_constant("FLOW_FIRST_MOVE", FlowCode::FIRST_MOVE.0)
                .with_constant("FLOW_ARRIVED", FlowCode::ARRIVED.0)
        };
        let on_fields = |label, pieces: &[&str]| {
            on_layer(
                label,
                wire::LANES,
                &[wgsl!("common/saturating.wgsl"), wgsl!("field/bindings.wgsl")],
            )
            .with_pieces(pieces)
            .with_constant("BOUND_WORD", FieldLayout::BOUND_WORD as u32)
        };
        let on_scents = |label, piece| {
            on_layer(
                label,
                diffusion::LANES,
                &[wgsl!("diffusion/scent.wgsl"), wgsl!("diffusion/bindings.wgsl"), piece],
            )
            .with_constant("STEPS_PER_DISPATCH", diffusion::STEPS_PER_DISPATCH)
            .with_constant("WINDOW_STRIDE", diffusion::WINDOW_STRIDE)
        };
        let reader = |label, piece| {
            Shader::new(label, &[SAMPLE_WGSL, piece]).with_constant("LANES", wire::LANES)
        };
        match self {
            Self::Plant => on_fields("plant", &[wgsl!("field/plant.wgsl")]),
            Self::WakeDirty => on_fields("wake dirty", &[wgsl!("field/wake_dirty.wgsl")]),
            Self::Lower => on_fields("lower", &[APRON, ROUND, wgsl!("field/lower.wgsl")]),
            Self::Raise => on_fields("raise", &[APRON, ROUND, wgsl!("field/raise.wgsl")]),
            Self::Label => on_fields("label", &[APRON, ROUND, wgsl!("field/label.wgsl")]),
            Self::Steer => on_fields("steer", &[APRON, wgsl!("field/steer.wgsl")]),
            Self::Arrive => on_fields("arrive", &[wgsl!("field/arrive.wgsl")]),
            Self::Gather => reader("gather", wgsl!("field/gather.wgsl")),
            Self::PackMarks => Shader::new("pack marks", &[wgsl!("field/pack_marks.wgsl")])
                .with_constant("LANES", wire::LANES)
                .with_constant("TILE_AREA", TILE_AREA as u32),
            Self::Walk => reader("walk", wgsl!("crowd/walk.wgsl"))
                .with_constant("DIAGONAL_SHARE", DIAGONAL_SHARE),
            Self::Mark => on_scents("mark", wgsl!("diffusion/mark.wgsl")),
            Self::Diffuse => on_scents("diffuse", wgsl!("diffusion/diffuse.wgsl")),
            Self::Tick => on_scents("tick", wgsl!("diffusion/tick.wgsl")),
            Self::Climb => on_scents("climb", wgsl!("diffusion/climb.wgsl")),
        }
    }
}
