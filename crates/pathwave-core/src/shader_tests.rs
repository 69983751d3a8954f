//! What can be proved of the shaders without a device: that every variant is valid, translates
//! for each graphics API, keeps within the portable limits, and lays out data as the host does.

mod chromium;

use std::mem::offset_of;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, TypeInner};

use pathwave_model::Query;

use crate::Lanes;
use crate::astar::kernels::{Ground, SearchKernel, Variant};
use crate::astar::wire::{self, Job, LedgerHeader, OutputHeader, Params};
use crate::diffusion::wire::{ClockHeader, Params as DiffusionParams, Source};
use crate::field::kernels::FieldKernel;
use crate::field::wire::{AgendaHeader, Params as FieldParams, Probe, Seed, TileState};
use crate::graph::GraphKernel;
use crate::graph::wire::{self as graph, Block, Params as GraphParams};
use crate::hpa::kernels::{HpaKernel, Source as HpaSource};
use crate::hpa::wire::{self as hpa, BuildParams, Grid, Order, Params as QueryParams};
use crate::jps::JpsKernel;
use crate::jps::wire::{self as jps, BuildParams as JumpBuildParams, Params as JumpParams};
use crate::landmarks::Params as MarkParams;
use crate::shader::{Recipe, Shader};
use crate::sight::{Params as SightParams, SightKernel};
use crate::slots::open_list;
use crate::slots::wire::{self as slots, OutputHeader as QueryOutput, Schedule};

const SLOT_LANES: [Lanes; 3] = [Lanes::X32, Lanes::X64, Lanes::X128];

fn variants() -> impl Iterator<Item = Variant> {
    let grounds = [Ground::Uniform, Ground::Weighted].into_iter();
    grounds.flat_map(|ground| {
        Lanes::ALL.into_iter().flat_map(move |lanes| {
            let capacities =
                (6..=10).map(|log2| 1 << log2).filter(move |&n| n >= 2 * lanes.count());
            capacities.map(move |capacity| Variant::new(lanes, ground, capacity))
        })
    })
}

fn shaders() -> impl Iterator<Item = Shader> {
    use FieldKernel::*;
    let fields = [
        Plant, WakeDirty, Lower, Raise, Label, Steer, Arrive, Gather, Walk, Mark, Diffuse, Tick,
        Climb, PackMarks,
    ]
    .map(FieldKernel::shader);
    let sources = [HpaSource::Stored, HpaSource::OnDemand];
    let queries = sources
        .into_iter()
        .flat_map(move |routes| sources.map(|legs| HpaKernel::Query { routes, legs }));
    let hpa =
        [HpaKernel::Entrances, HpaKernel::Survey, HpaKernel::Tabulate].into_iter().chain(queries);
    let searches = variants()
        .flat_map(|v| [SearchKernel::Search(v), SearchKernel::Steward(v), SearchKernel::Sweep(v)]);
    let guided = variants().filter(|v| v.near_capacity == 2 * v.lanes.count()).flat_map(|v| {
        [
            SearchKernel::Search(Variant { has_landmarks: true, ..v }),
            SearchKernel::SearchInPlace(v),
            SearchKernel::Intake(v),
        ]
    });
    let jumps = [JpsKernel::Lines, JpsKernel::Diagonals]
        .into_iter()
        .chain(SLOT_LANES.map(JpsKernel::Search));
    (searches.chain(guided).map(Recipe::shader))
        .chain(fields)
        .chain(hpa.map(Recipe::shader))
        .chain(jumps.map(Recipe::shader))
        .chain(SLOT_LANES.map(|lanes| GraphKernel(lanes).shader()))
        .chain([SightKernel.shader()])
}

fn validated(shader: &Shader) -> (Module, ModuleInfo) {
    let Shader { label, source } = shader;
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{label}: {}", error.emit_to_string(source)));
    let info = (Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module))
        .unwrap_or_else(|error| panic!("{label}: {}", error.emit_to_string(source)));
    (module, info)
}

/// The offset of each member of a struct, and its size.
fn layout(module: &Module, name: &str) -> (Vec<(String, usize)>, usize) {
    let mut types = module.types.iter().map(|(_, ty)| ty);
    let found = types.find(|ty| ty.name.as_deref() == Some(name));
    let Some(TypeInner::Struct { members, span }) = found.map(|ty| &ty.inner) else {
        panic!("the shader has no struct {name}");
    };
    let offsets = members.iter().map(|m| (m.name.clone().unwrap_or_default(), m.offset as usize));
    (offsets.collect(), *span as usize)
}

/// Compares a host struct with a shader's. In the shader, an array may follow the fields.
macro_rules! assert_same_layout {
    ($module:expr, $name:literal, $host:ident { $($field:ident),+ }) => {{
        let _all_fields_are_listed = |$host { $($field: _),+ }: $host| ();
        let host = [$((stringify!($field).to_owned(), offset_of!($host, $field))),+];
        let (members, size) = layout($module, $name);
        assert_eq!(members[..host.len()], host, "{}", $name);
        let end = members.get(host.len()).map_or(size, |&(_, offset)| offset);
        assert_eq!(end, size_of::<$host>(), "{}", $name);
    }};
}

#[test]
fn every_variant_translates_to_spirv_msl_and_hlsl() {
    for shader in shaders() {
        let (module, info) = validated(&shader);
        let spirv = spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
        assert_eq!(spirv[0], 0x0723_0203);

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (metal, _) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.contains("kernel void main_"), "{}", shader.label);

        let (mut direct3d, options, pipeline) =
            (String::new(), hlsl::Options::default(), Default::default());
        hlsl::Writer::new(&mut direct3d, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(direct3d.contains("[numthreads("), "{}", shader.label);
    }
}

#[test]
fn every_variant_is_within_the_default_limits() {
    let limits = wgpu::Limits::default();
    for shader in shaders() {
        let (module, _) = validated(&shader);
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let workgroup_bytes: u32 = (globals()
            .filter(|global| global.space == AddressSpace::WorkGroup))
        .map(|global| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16))
        .sum();
        let n_storage =
            globals().filter(|g| matches!(g.space, AddressSpace::Storage { .. })).count();
        let n_lanes: u32 = module.entry_points[0].workgroup_size.iter().product();
        assert!(workgroup_bytes <= limits.max_compute_workgroup_storage_size, "{}", shader.label);
        assert!(
            n_storage as u32 <= limits.max_storage_buffers_per_shader_stage,
            "{}",
            shader.label
        );
        assert!(n_lanes <= limits.max_compute_invocations_per_workgroup, "{}", shader.label);
    }
}

#[test]
fn the_host_lays_out_the_search_as_the_shaders_do() {
    for variant in variants() {
        let module = &validated(&SearchKernel::Search(variant).shader()).0;
        assert_same_layout!(
            module,
            "Params",
            Params {
                width,
                height,
                tiles_across,
                n_tiles,
                straight_cost,
                diagonal_cost,
                per_long,
                per_short,
                mark_shift,
                is_symmetric,
                band_unit,
                first_band,
                least_band,
                greatest_band,
                n_slots,
                first_page,
                end_page,
                job_mask,
                goal_mask,
                n_tickets,
                output_words,
                steps_per_slice,
                runs_every_slot,
                claim_share
            }
        );
        assert_same_layout!(module, "Job", Job { start, escapes, bound, first_goal, n_goals });
        assert_same_layout!(
            module,
            "Ledger",
            LedgerHeader {
                next_ticket,
                n_free,
                n_taken,
                n_finished,
                n_finished_pages,
                n_rostered,
                n_running,
                slice_is_over,
                is_crowded,
                may_continue,
                typical_pages
            }
        );
        assert_same_layout!(
            module,
            "Output",
            OutputHeader { n_words, n_signed_off, n_steps, n_expansions, n_evictions, exhausted }
        );
        assert_eq!(layout(module, "Slot").1 as u64, variant.slot_bytes());
        assert_eq!(layout(module, "Page").1 as u64, wire::PAGE_INFO_BYTES);
    }
}

#[test]
fn the_host_lays_out_the_fields_as_the_shaders_do() {
    let module = &validated(&FieldKernel::Plant.shader()).0;
    assert_same_layout!(
        module,
        "Params",
        FieldParams {
            tiles_across,
            tiles_down,
            n_fields,
            n_seeds,
            field_words,
            costs_base,
            goals_base,
            straight_cost,
            diagonal_cost,
            band
        }
    );
    assert_same_layout!(module, "Seed", Seed { field_ix, cell, cost, goal_ix });
    assert_same_layout!(module, "TileState", TileState { least_cost, listed, is_dirty });
    assert_same_layout!(
        module,
        "Agenda",
        AgendaHeader { round, n_groups_done, n_awake, least_cost }
    );
    let module = &validated(&FieldKernel::PackMarks.shader()).0;
    assert_same_layout!(module, "Params", MarkParams { costs_base, shift, word_ix });
    let module = &validated(&FieldKernel::Gather.shader()).0;
    assert_same_layout!(module, "Probe", Probe { step, cost, goal, is_reached, padding });
}

#[test]
fn the_host_lays_out_diffusion_and_crowds_as_the_shaders_do() {
    let module = &validated(&FieldKernel::Mark.shader()).0;
    assert_same_layout!(
        module,
        "Params",
        DiffusionParams { width, height, tiles_across, least_weight, damping, settles, n_sources }
    );
    assert_same_layout!(module, "Source", Source { scent, cell, padding });
    assert_same_layout!(
        module,
        "Clock",
        ClockHeader { step, last_step, last_growth, half, n_groups_done }
    );
    let module = &validated(&FieldKernel::Walk.shader()).0;
    assert_eq!(layout(module, "Agent").1, size_of::<pathwave_model::Agent>());
}

#[test]
fn the_host_lays_out_the_hierarchy_as_the_shaders_do() {
    let module = &validated(&HpaKernel::Survey.shader()).0;
    assert_same_layout!(
        module,
        "Grid",
        Grid {
            width,
            height,
            tiles_across,
            straight_cost,
            diagonal_cost,
            pitch,
            clusters_across,
            clusters_down
        }
    );
    assert_same_layout!(module, "Params", BuildParams { grid, stores_fields });
    assert_same_layout!(
        module,
        "Order",
        Order { first_nodes, cluster_ix, block, first_field, padding }
    );
    let module = &validated(&HpaKernel::Tabulate.shader()).0;
    assert_same_layout!(
        module,
        "Params",
        QueryParams {
            grid,
            per_long,
            per_short,
            band,
            row_words,
            row_of,
            tally,
            refined_steps,
            hops_per_record
        }
    );
    assert_eq!(layout(module, "Slot").1 as u64, hpa::SLOT_BYTES);
}

#[test]
fn the_host_lays_out_slots_and_jumps_as_the_shaders_do() {
    let module = &validated(&JpsKernel::Lines.shader()).0;
    assert_same_layout!(module, "Params", JumpBuildParams { width, height, tiles_across });
    for lanes in SLOT_LANES {
        let module = &validated(&JpsKernel::Search(lanes).shader()).0;
        assert_same_layout!(
            module,
            "Params",
            JumpParams {
                width,
                height,
                tiles_across,
                straight_cost,
                diagonal_cost,
                weight,
                per_long,
                per_short,
                least_band,
                greatest_band,
                longest_jump,
                scratch_words,
                hash_shift,
                far_capacity,
                tally
            }
        );
        assert_same_layout!(
            module,
            "Schedule",
            Schedule { query_mask, n_tickets, max_records, max_points, work_per_slice }
        );
        assert_same_layout!(module, "Query", Query { start, goal, bound, request_ix });
        assert_same_layout!(
            module,
            "Output",
            QueryOutput { n_records, n_points, n_signed_off, n_expansions, slice_is_over }
        );
        assert_eq!(
            layout(module, "Slot").1 as u64,
            open_list::slot_bytes(lanes.count(), 2, jps::PROGRESS_WORDS)
        );
        assert_eq!(layout(module, "Slots").0[1].1 as u64, slots::SLOTS_HEADER_BYTES);
    }
}

#[test]
fn the_host_lays_out_graphs_and_sight_as_the_shaders_do() {
    assert_same_layout!(
        &validated(&SightKernel.shader()).0,
        "Params",
        SightParams { tiles_across, n_segments }
    );
    for lanes in SLOT_LANES {
        let module = &validated(&GraphKernel(lanes).shader()).0;
        assert_same_layout!(
            module,
            "Params",
            GraphParams {
                n_nodes,
                n_blocks,
                least_band,
                greatest_band,
                scratch_words,
                far_capacity,
                guidance,
                mark_shift,
                is_symmetric,
                n_probes
            }
        );
        assert_same_layout!(module, "Block", Block { tails, weights });
        assert_eq!(
            layout(module, "Slot").1 as u64,
            open_list::slot_bytes(lanes.count(), 1, graph::PROGRESS_WORDS)
        );
    }
}
