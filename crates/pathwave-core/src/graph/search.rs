//! Runs searches on a graph in slots, and those that outgrow them again in larger ones.

use std::borrow::Cow;

use pathwave_model::graph::{GraphQuery, Guide, NodeId};
use pathwave_model::{Cost, Paths, PathsWriter, Query};

use super::ResidentGraph;
use super::wire::{self, Params, RECORD_POINTS};
use crate::device::Buffer;
use crate::shaders;
use crate::slots::{Appetite, Errand, ITEM_BYTES};
use crate::{AdapterKind, Gpu, GpuError, Lanes};

/// The widths that a band may have, in halves of a usual arc.
const BAND_HALVES: [u8; 2] = [1, 8];
const GROWTH: u64 = 4;

/// A slot for the costs of `n_blocks`, and for `capacity` open items.
fn appetite(n_blocks: u32, lanes: Lanes, capacity: u64) -> Appetite {
    Appetite {
        lanes: lanes.count(),
        slot_bytes: shaders::graph::search(lanes.count()).slot_bytes(),
        scratch_bytes: 4 * u64::from(n_blocks) + capacity * ITEM_BYTES,
        record_points: RECORD_POINTS.into(),
        ..Appetite::default()
    }
}

/// A front on a road map is a few times the square root of its size.
pub(super) fn usual_capacity(n_nodes: u32) -> u64 {
    u64::from(16 * n_nodes.isqrt()).next_power_of_two().max(1024)
}

pub(super) fn least_bytes(n_blocks: u32, capacity: u64) -> u64 {
    appetite(n_blocks, Lanes::X128, capacity).least_bytes()
}

/// Room for a slot in which every arc is open at once, for an error to name.
pub(super) fn ample_bytes(n_blocks: u32, capacity: u64) -> u64 {
    least_bytes(n_blocks, GROWTH * capacity.max(4 * u64::from(n_blocks)))
}

impl Gpu {
    /// Answers `queries`, and calls `progress` with the number answered so far.
    pub fn search_graph(
        &mut self,
        (resident, guide): (&mut ResidentGraph, Guide<'_>),
        queries: &[GraphQuery],
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let (params, words): (_, &[u8]) = match guide {
            Guide::Blind => (Params::default(), &[]),
            Guide::Positions(positions) => (
                Params { guidance: wire::BY_POSITIONS, ..Params::default() },
                bytemuck::cast_slice(&positions.each),
            ),
            Guide::Landmarks(scale, marks) => {
                let (landmark_shift, is_symmetric) = (scale.shift, scale.is_symmetric.into());
                (
                    Params {
                        guidance: wire::BY_LANDMARKS,
                        landmark_shift,
                        is_symmetric,
                        ..Params::default()
                    },
                    bytemuck::cast_slice(marks),
                )
            }
        };
        let guide = match resident.guide.take().filter(|&(kind, _)| kind == params.guidance) {
            Some((_, buffer)) => buffer,
            None => self.upload_array("the graph's guide", words)?,
        };
        self.run_on_graph((resident, &guide), params, queries, writer, progress)?;
        resident.guide = Some((params.guidance, guide));
        Ok(())
    }

    /// For each of `goals`, the cost to it from each of `probes`, or `u32::MAX`.
    pub fn cost_rows(
        &mut self,
        resident: &mut ResidentGraph,
        goals: &[NodeId],
        probes: &[NodeId],
    ) -> Result<Vec<Vec<u32>>, GpuError> {
        let query = |(&goal, request_ix)| GraphQuery {
            start: wire::NO_START,
            goal,
            bound: Cost::MAX.0,
            request_ix,
        };
        let (queries, mut rows): (Vec<_>, _) =
            (goals.iter().zip(0..).map(query).collect(), Paths::new());
        let mut writer = PathsWriter::start(&mut rows, goals.len());
        let params = Params { n_probes: probes.len() as u32, ..Params::default() };
        let probes = self.upload_array("the nodes to report", probes)?;
        self.run_on_graph((resident, &probes), params, &queries, &mut writer, |_| {})?;
        Ok((0..goals.len())
            .map(|ix| bytemuck::cast_slice(writer.answer_to(ix).1).to_vec())
            .collect())
    }

    fn run_on_graph(
        &mut self,
        (resident, guide): (&mut ResidentGraph, &Buffer),
        params: Params,
        queries: &[GraphQuery],
        writer: &mut PathsWriter<'_>,
        mut progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let ResidentGraph { n_nodes, n_blocks, usual_weight, ref blocks, ref exits, .. } =
            *resident;
        let lanes = self.graph_lanes(n_nodes, queries.len());
        let kernel = self.kernels.get(&self.device, shaders::graph::search(lanes.count()))?;
        let band = |usual| {
            usual_weight.div_ceil(2).saturating_mul(self.tuning.delta_steps.unwrap_or(usual).into())
        };
        let [least_delta, greatest_delta] = BAND_HALVES.map(band);
        let mut capacity = self.tuning.near_capacity.map_or(resident.capacity, |items| {
            u64::from(items.max(lanes.count())).next_power_of_two()
        });
        let mut left: Cow<'_, [Query]> = bytemuck::cast_slice(queries).into();
        while !left.is_empty() {
            let appetite = appetite(n_blocks, lanes, capacity);
            if self.room() < appetite.least_bytes() {
                return Err(self.budget.too_small_for(ample_bytes(n_blocks, capacity)));
            }
            let (scratch_words, far_capacity) =
                ((appetite.scratch_bytes / 4) as u32, (capacity / u64::from(lanes.count())) as u32);
            let errand = Errand {
                kernel: kernel.clone(),
                appetite,
                params: Params {
                    n_nodes,
                    n_blocks,
                    least_delta,
                    greatest_delta,
                    scratch_words,
                    far_capacity,
                    ..params
                },
                // No query has a set of goals, so any buffer does for the last binding.
                buffers: &[Some(blocks), Some(exits), Some(guide), Some(exits)],
            };
            let n_before = queries.len() - left.len();
            left = self
                .run_in_slots(&errand, &left, writer, |n_done| progress(n_before + n_done))?
                .into();
            // Smaller slots are more, so a rare long search is not provided for.
            if 8 * left.len() > queries.len() {
                resident.capacity = GROWTH * capacity;
            }
            capacity *= GROWTH;
        }
        Ok(())
    }

    /// Wide workgroups pay where fronts are long, or too few searches run to fill the device.
    fn graph_lanes(&self, n_nodes: u32, n_queries: usize) -> Lanes {
        let is_wide = self.kind != AdapterKind::Software && (n_nodes > 1 << 16 || n_queries < 1024);
        self.tuning
            .lanes
            .map_or(if is_wide { Lanes::X128 } else { Lanes::X32 }, |lanes| lanes.min(Lanes::X128))
    }
}
