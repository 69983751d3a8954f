//! The constants that the model crate owns, which shaders import from `model`.

use pathwave_model::crowd::{self, Guide, Phase};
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
        ("FINE_BITS", crowd::FINE_BITS),
        ("COARSE_SHIFT", crowd::COARSE_SHIFT),
        ("UNIT_BITS", crowd::UNIT_BITS),
        ("SLOT_BITS", crowd::SLOT_BITS),
        ("NO_KEY", crowd::NO_KEY),
        ("ROW_SPREAD", crowd::ROW_SPREAD),
        ("FIRST_FIELD", crowd::FIRST_FIELD),
        ("NO_POINT", crowd::NO_POINT),
        ("HORIZON", crowd::HORIZON),
        ("SIGHT", crowd::SIGHT),
        ("NEAR", crowd::NEAR),
        ("LONGEST_STRIDE", crowd::LONGEST_STRIDE),
        ("AIM_EVERY", crowd::AIM_EVERY),
        ("MOST_CLEARANCE", crowd::MOST_CLEARANCE as u32),
        ("MOST_MOVE", crowd::MOST_MOVE as u32),
        ("STILL_SUBSTEPS", crowd::STILL_SUBSTEPS as u32),
        ("PHASE_VACANT", Phase::VACANT.0),
        ("PHASE_NO_PATH", Phase::NO_PATH.0),
        ("PHASE_ARRIVED", Phase::ARRIVED.0),
        ("PHASE_MOVING", Phase::MOVING.0),
        ("PHASE_STUCK", Phase::STUCK.0),
        ("PHASE_ASTRAY", Phase::ASTRAY.0),
        ("GUIDE_PATH", Guide::PATH.0),
        ("GUIDE_FIELD", Guide::FIELD.0),
    ];
    constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat()
}
