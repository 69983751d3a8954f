//! The jump point kernels, joined from their pieces.

use pathwave_model::Map;
use pathwave_model::jps::{MAX_REACH, STOP_EVERY};
use pathwave_model::tiling::TILE_SHIFT;

use super::wire;
use crate::device::Access::{self, Read, ReadWrite, Uniform};
use crate::shader::{Recipe, Shader, wgsl};
use crate::{Lanes, slots};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum JpsKernel {
    Lines,
    Diagonals,
    Search(Lanes),
}

impl Recipe for JpsKernel {
    fn bindings(self) -> &'static [Access] {
        match self {
            Self::Lines | Self::Diagonals => &[Uniform, Read, Read, ReadWrite],
            Self::Search(_) => &[Uniform, Read, ReadWrite, ReadWrite, ReadWrite, Uniform, Read],
        }
    }

    fn shader(self) -> Shader {
        let building = |label, piece| {
            Shader::new(
                label,
                &[wgsl!("common/layer.wgsl"), wgsl!("jps/build_bindings.wgsl"), piece],
            )
            .with_constant("LANES", 256)
            .with_constant("TILE_SHIFT", TILE_SHIFT)
            .with_constant("MAX_SIDE", Map::MAX_SIDE)
            .with_constant("STOP_EVERY", STOP_EVERY)
        };
        let shader = match self {
            Self::Lines => building("jump lines", wgsl!("jps/lines.wgsl")),
            Self::Diagonals => building("jump diagonals", wgsl!("jps/diagonals.wgsl")),
            Self::Search(lanes) => slots::shader("jump point search", lanes.count())
                .with_pieces(&[
                    wgsl!("slots/open_list.wgsl"),
                    wgsl!("jps/visited.wgsl"),
                    wgsl!("jps/search.wgsl"),
                    wgsl!("jps/trace.wgsl"),
                ])
                .with_constant("ROUTE_BITS", wire::ROUTE_BITS),
        };
        shader
            .with_pieces(&[wgsl!("common/grid.wgsl"), wgsl!("jps/jumps.wgsl")])
            .with_constant("MAX_REACH", MAX_REACH)
    }
}
