// The abstract graph, as all HPA* kernels see it. A port is an entrance as one of its clusters sees
// it, and a hop is an intra-edge: the cheapest way between two ports inside a cluster.
//
// One buffer holds a count, a header for each cluster, and a block for each cluster: the cell of
// each port, the node of each port, and the costs between ports, a row for each destination.

import kernel::{graph_word, params};
import model::MAX_CLUSTER_SIZE;
import package::common::grid::{pack_cell, tiled_index, unpack_cell};
import package::common::layer::node_bits;
import package::common::weights::Weights;

const CLUSTER_HEADER_WORDS = 8u;
const MAX_PORTS = 4u * MAX_CLUSTER_SIZE;

struct Grid {
    weights: Weights,
    width: u32,
    height: u32,
    tiles_across: u32,
    pitch: u32,
    clusters_across: u32,
    clusters_down: u32,
    n_clusters: u32,
    // A field has four bits for each cell of a cluster, and each row begins a word.
    words_per_field_row: u32,
}

// Which way a path runs between an entrance and a cell.
const TO_PORT = 0u;
const FROM_PORT = 1u;

// The word that counts the ports built, so that a build that was cut short is noticed.
const N_BUILT_WORD = 0u;

struct Cluster {
    ix: u32,
    corner: vec2u,
    block: u32,
    n_ports: u32,
    // Each port has a field for each way.
    first_field: u32,
}

// A header is the entrances of each side as bits, and then `block`, `n_ports` and `first_field`.
fn header_of(cluster_ix: u32) -> u32 {
    return (cluster_ix + 1u) * CLUSTER_HEADER_WORDS;
}

fn corner_of(cluster_ix: u32) -> vec2u {
    return vec2u(cluster_ix % params.grid.clusters_across, cluster_ix / params.grid.clusters_across) * params.grid.pitch;
}

fn cluster_at(ix: u32) -> Cluster {
    let header = header_of(ix);
    return Cluster(ix, corner_of(ix), graph_word(header + 4u), graph_word(header + 5u), graph_word(header + 6u));
}

fn port_cell(cluster: Cluster, port_ix: u32) -> u32 {
    return graph_word(cluster.block + port_ix);
}

fn port_node(cluster: Cluster, port_ix: u32) -> u32 {
    return graph_word(cluster.block + cluster.n_ports + port_ix);
}

fn hop_cost_ix(cluster: Cluster, from_ix: u32, to_ix: u32) -> u32 {
    return cluster.block + (2u + to_ix) * cluster.n_ports + from_ix;
}

// Ports are in the order north, south, west, east. This is how many come before one.
fn ports_before(masks: vec4u, side: u32, offset: u32) -> u32 {
    let sides = vec4u(0u, 1u, 2u, 3u);
    let partly = select(vec4u(), vec4u((1u << offset) - 1u), sides == vec4u(side));
    return dot(countOneBits(masks & select(partly, vec4u(0xffffffffu), sides < vec4u(side))), vec4u(1u));
}

// The place among the ports of the entrance at `cell`.
fn port_at(cluster: Cluster, cell: u32) -> u32 {
    let header = header_of(cluster.ix);
    let masks = vec4u(graph_word(header), graph_word(header + 1u), graph_word(header + 2u), graph_word(header + 3u));
    let inside = unpack_cell(cell) - cluster.corner;
    if inside.y == 0u || inside.y == params.grid.pitch {
        return ports_before(masks, u32(inside.y != 0u), inside.x);
    }
    return ports_before(masks, 2u + u32(inside.x != 0u), inside.y);
}

// The clusters that hold a cell: the first column and row of them, and the last.
fn clusters_around(cell: u32) -> vec4u {
    let position = unpack_cell(cell);
    let last = vec2u(params.grid.clusters_across, params.grid.clusters_down) - 1u;
    return vec4u((max(position, vec2u(1u)) - 1u) / params.grid.pitch, min(position / params.grid.pitch, last));
}

// The next of those in reading order. It spares a nested loop, and FXC is slow over deep ones.
fn next_around(around: vec4u, at: vec2u) -> vec2u {
    return select(vec2u(at.x + 1u, at.y), vec2u(around.x, at.y + 1u), at.x >= around.z);
}

// The cluster in which a path starts or ends at `cell`.
fn home_of(cell: u32) -> u32 {
    let around = clusters_around(cell);
    return around.w * params.grid.clusters_across + around.z;
}

fn is_on_map(position: vec2u) -> bool {
    return all(position < vec2u(params.grid.width, params.grid.height));
}

// The entries and the top byte of the weight of a cell, or 0 off the map.
fn node_at(position: vec2u) -> u32 {
    let cell = select(0u, pack_cell(position), is_on_map(position));
    return select(0u, node_bits(tiled_index(cell, params.grid.tiles_across)), is_on_map(position));
}

fn weights() -> Weights {
    return params.grid.weights;
}

fn words_per_field_row() -> u32 {
    return params.grid.words_per_field_row;
}

fn words_per_field() -> u32 {
    return words_per_field_row() * (params.grid.pitch + 1u);
}
