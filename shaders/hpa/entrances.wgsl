// Finds the entrances of a cluster and lists its ports. A lane has one cell of one side.
// `hpa/entrances.rs` in the model does the same on the CPU, and explains the rule.

import model::{MAX_CLUSTER_SIZE, OCTAVE};
import package::common::grid::{has_direction, opposite, pack_cell, turned_set};
import super::build_bindings::{graph, tasks};
import super::graph::{corner_of, header_of, node_at, ports_before};
@publish import super::build_bindings::{graph_word, layer, params};

var<workgroup> lines: array<array<u32, MAX_CLUSTER_SIZE>, 4>;
var<workgroup> masks: array<u32, 4>;

var<private> side: u32;

// East on the north and the south side, and south on the others.
fn along() -> u32 {
    return side & 2u;
}

fn goes_on(offset: u32) -> bool {
    return offset < params.grid.pitch
        && has_direction(lines[side][offset], along())
        && has_direction(lines[side][offset + 1u], opposite(along()));
}

fn best(first: u32, last: u32, ideal: u32) -> u32 {
    var least = 0xffffffffu;
    for (var offset = first; offset <= last; offset++) {
        let node = lines[side][offset];
        let n_shut = countOneBits(~node & turned_set(0x44u, along()));
        let distance = max(offset, ideal) - min(offset, ideal);
        least = min(least, (n_shut << 24u) | ((node >> 8u) << 16u) | (distance << 8u) | offset);
    }
    return 1u << (least & 0xffu);
}

fn entrances_of(first: u32, last: u32) -> u32 {
    let wall_before = u32(first > 0u);
    let wall_after = u32(last < params.grid.pitch);
    let spacing = max(params.grid.pitch / 4u, 2u);
    if last - first + 1u < max(spacing - 1u, 3u) {
        return wall_before * wall_after * best(first, last, (first + last) / 2u);
    }
    let low = first + wall_before;
    let span = last - wall_after - low;
    let n_gaps = max((span + spacing - 2u) / spacing, 1u);
    let leeway = span / n_gaps / 2u;
    var mask = 0u;
    for (var nth = 1u - wall_before; nth < n_gaps + wall_after; nth++) {
        let ideal = low + (span * nth + n_gaps / 2u) / n_gaps;
        let earliest = max(max(ideal, leeway) - leeway, max(first, 1u));
        mask |= best(earliest, min(ideal + leeway, min(last, params.grid.pitch - 1u)), ideal);
    }
    return mask;
}

fn bypass(corner: u32, first: u32, last: u32) -> u32 {
    let reach = params.grid.pitch / 8u;
    let end = min(min(last, params.grid.pitch - 1u), corner + reach);
    var least = 0xffffu;
    for (var offset = max(max(first, 1u), max(corner, reach) - reach); offset <= end; offset++) {
        least = min(least, (lines[side][offset] & 0xff00u) | offset);
    }
    let doubled = (least >> 8u) + select(least >> 8u, OCTAVE, params.grid.weights.low_bits_base != 0u);
    let is_road = doubled <= lines[side][corner] >> 8u;
    return u32(is_road && first <= corner && corner <= last) << (least & 31u);
}

fn entrances() -> u32 {
    var mask = 0u;
    var first = 0u;
    for (var last = 0u; last <= params.grid.pitch; last++) {
        if !goes_on(last) {
            if lines[side][last] != 0u {
                mask |= entrances_of(first, last) | bypass(0u, first, last) | bypass(params.grid.pitch, first, last);
            }
            first = last + 1u;
        }
    }
    return mask;
}

fn open_corners() -> u32 {
    return u32(lines[side][0] != 0u) | (u32(lines[side][params.grid.pitch] != 0u) << params.grid.pitch);
}

@compute @workgroup_size(4u * MAX_CLUSTER_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let task = tasks[group.x];
    let pitch = params.grid.pitch;
    side = lane / MAX_CLUSTER_SIZE;
    let offset = lane % MAX_CLUSTER_SIZE;
    let inside = vec2u(offset, side % 2u * pitch);
    let position = corner_of(task.cluster_ix) + select(inside, inside.yx, side >= 2u);
    lines[side][offset] = node_at(position);
    workgroupBarrier();

    if offset == 0u {
        let line = select(position.y, position.x, side >= 2u) / pitch;
        let is_shared = line > 0u && line < select(params.grid.clusters_down, params.grid.clusters_across, side >= 2u);
        masks[side] = select(0u, entrances(), is_shared) | select(0u, open_corners(), side < 2u);
        atomicStore(&graph[header_of(task.cluster_ix) + side], masks[side]);
    }
    workgroupBarrier();

    let all_masks = vec4u(masks[0], masks[1], masks[2], masks[3]);
    let n_ports = ports_before(all_masks, 4u, 0u);
    if lane < 3u {
        atomicStore(&graph[header_of(task.cluster_ix) + 4u + lane], vec3u(task.block, n_ports, task.first_field)[lane]);
    }
    if ((masks[side] >> offset) & 1u) != 0u {
        let corner = position / pitch;
        let in_segment = task.first_nodes[side] + countOneBits(masks[side] & ((1u << offset) - 2u));
        let node = select(in_segment, corner.y * (params.grid.clusters_across + 1u) + corner.x, offset % pitch == 0u);
        let port_ix = ports_before(all_masks, side, offset);
        atomicStore(&graph[task.block + port_ix], pack_cell(position));
        atomicStore(&graph[task.block + n_ports + port_ix], node);
    }
}
