//! The constants that the model crate owns, which shaders import from `model`.

use pathwave_model::hpa::ClusterSize;
use pathwave_model::{
    DIAGONAL_SHARE, FieldLayout, FlowCode, HexLayout, Map, WideWeight, jps, labels, tiling,
};

pub fn source() -> String {
    let rings =
        HexLayout::RINGS.map(|ring| ring.iter().rev().fold(0, |all, &it| all << 4 | it as u32));
    let constants = [
        ("TILE_SHIFT", tiling::TILE_SHIFT),
        ("MAX_SIDE", Map::MAX_SIDE),
        ("HEADER_WORDS", FieldLayout::HEADER_WORDS as u32),
        ("BOUND_WORD", FieldLayout::BOUND_WORD as u32),
        ("FLOW_UNREACHED", FlowCode::UNREACHED.0),
        ("FLOW_FIRST_MOVE", FlowCode::FIRST_MOVE.0),
        ("FLOW_ARRIVED", FlowCode::ARRIVED.0),
        ("DIAGONAL_SHARE", DIAGONAL_SHARE),
        ("MAX_CLUSTER_SIZE", ClusterSize::MAX.get()),
        ("MANTISSA_BITS", WideWeight::MANTISSA_BITS),
        ("LOW_BITS", WideWeight::LOW_BITS),
        ("OCTAVE", WideWeight::OCTAVE.into()),
        ("RING_IN_ROW", rings[0]),
        ("RING_IN_SHIFTED_ROW", rings[1]),
        ("RING_IN_COLUMN", rings[2]),
        ("RING_IN_SHIFTED_COLUMN", rings[3]),
        ("MAX_REACH", jps::MAX_REACH),
        ("STOP_EVERY", jps::STOP_EVERY),
        ("RANK_BITS", labels::RANK_BITS),
        ("N_RANKS", labels::N_RANKS),
        ("AT_HUB", labels::AT_HUB),
    ];
    constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat()
}
