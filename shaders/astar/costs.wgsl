// The cost to go from each cell, and in a forward search that from the start. They are held
// in pages that are taken as the search first touches a tile.
//
// Costs are stored inverted, so that a zeroed page reads as unreached.

import package::common::grid::{TILE_AREA, tiled_index};
import package::common::saturating::UNREACHED;
import super::bindings::{NO_PAGE, PAGE_MASK, PAGE_WORDS, owner_of, params, pool, scratch};
import super::params::PAGE_BITS;
import super::search::{IS_BIDIRECTIONAL, state};
import super::slice::slot_ix;

const NOT_MAPPED_YET = 0u;

var<workgroup> n_pages: atomic<u32>;
// Set when the pool is empty. The search then pauses until the next sweep.
var<workgroup> starved: atomic<u32>;

// Pages are only taken in this kernel, never given back, so the free list needs no lock.
fn take_page(table_ix: u32) -> u32 {
    let free_ix = atomicAdd(&pool.n_taken, 1u);
    if free_ix >= atomicLoad(&pool.n_free) {
        atomicStore(&starved, 1u);
        return NO_PAGE;
    }
    let page = pool.pages[free_ix].free_page;
    pool.pages[page].owner = owner_of(slot_ix, state.stamp);
    pool.pages[page].table_ix = table_ix;
    atomicAdd(&n_pages, 1u);
    return page;
}

fn table_ix_of(cell_ix: u32, is_forward: bool) -> u32 {
    return slot_ix * params.n_tiles + select(1u, 2u, IS_BIDIRECTIONAL) * (cell_ix / TILE_AREA) + u32(is_forward);
}

// Where `scratch` holds the cost of `cell`. Maps a page if need be.
//
// Of the lanes that miss the same page, one maps it and the others get `NOT_MAPPED_YET`.
fn find_or_map_cost(cell: u32, is_forward: bool) -> u32 {
    let cell_ix = tiled_index(cell, params.tiles_across);
    let table_ix = table_ix_of(cell_ix, is_forward);
    // Entries of the slot's earlier searches are all below this, and this search's all above.
    let pending = state.stamp << PAGE_BITS;
    var mapping = atomicLoad(&scratch[table_ix]);
    if mapping < pending {
        mapping = atomicMax(&scratch[table_ix], pending);
        if mapping < pending {
            let page = take_page(table_ix);
            mapping = select(pending | page, 0u, page == NO_PAGE);
            atomicStore(&scratch[table_ix], mapping);
        }
    }
    let cost_ix = (mapping & PAGE_MASK) * PAGE_WORDS + cell_ix % TILE_AREA;
    return select(NOT_MAPPED_YET, cost_ix, mapping > pending);
}

// Lowers a cost to at most `cost`, and returns what it was.
fn lower_cost(cost_ix: u32, cost: u32) -> u32 {
    return ~atomicMax(&scratch[cost_ix], ~cost);
}

fn known_cost(cell: u32, is_forward: bool) -> u32 {
    let cell_ix = tiled_index(cell, params.tiles_across);
    let mapping = atomicLoad(&scratch[table_ix_of(cell_ix, is_forward)]);
    if mapping <= state.stamp << PAGE_BITS {
        return UNREACHED;
    }
    return ~atomicLoad(&scratch[(mapping & PAGE_MASK) * PAGE_WORDS + cell_ix % TILE_AREA]);
}

fn cost_to_go(cell: u32) -> u32 {
    return known_cost(cell, false);
}
