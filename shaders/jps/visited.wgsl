// The jump points that a search has reached: a hash table in the slot's scratch memory.
//
// An entry has the cell, the floor of the bucket in which it was first reached, and its best label.
// A label is the estimate above that floor and then the back pointer, so one atomic keeps the
// cheapest arrival and settles ties. Every word is inverted, so that a cleared table is empty.

import package::common::saturating::UNREACHED;
import package::slots::open_list::{counters, state};
import package::slots::runner::{scratch, slot_ix};
import super::search::params;

const ENTRY_WORDS = 3u;
const NO_ENTRY = 0xffffffffu;
const NO_LABEL = 0xffffffffu;
// More than this means that the table is nearly full.
const MAX_PROBES = 24u;

fn table_base() -> u32 {
    return slot_ix * params.scratch_words;
}

fn entry_at(cell: u32, n_probes: u32) -> u32 {
    let home = (cell * 0x9e3779b1u) >> params.hash_shift;
    return table_base() + ENTRY_WORDS * ((home + n_probes * (n_probes + 1u) / 2u) & (0xffffffffu >> params.hash_shift));
}

// Lowers the label of `cell`, and returns what it was. One from an earlier bucket counts as 0.
fn lower_label(cell: u32, label: u32) -> u32 {
    var n_probes = 0u;
    while n_probes < MAX_PROBES {
        let entry = entry_at(cell, n_probes);
        let found = atomicCompareExchangeWeak(&scratch[entry], 0u, ~cell);
        let floor = ~atomicLoad(&scratch[entry + 1u]);
        if found.exchanged {
            atomicStore(&scratch[entry + 1u], ~state.bucket.floor);
        }
        if found.exchanged || found.old_value == ~cell {
            if floor < state.bucket.floor {
                return 0u;
            }
            return ~atomicMax(&scratch[entry + 2u], ~label);
        }
        // The exchange may fail on an empty entry too.
        n_probes += u32(found.old_value != 0u);
    }
    atomicStore(&counters.is_outgrown, 1u);
    return 0u;
}

// The floor and the best label of `cell`.
fn look_up(cell: u32) -> vec2u {
    for (var n_probes = 0u; n_probes < MAX_PROBES; n_probes++) {
        let entry = entry_at(cell, n_probes);
        let words = ~vec3u(atomicLoad(&scratch[entry]), atomicLoad(&scratch[entry + 1u]), atomicLoad(&scratch[entry + 2u]));
        if words.x == cell || words.x == NO_ENTRY {
            return words.yz;
        }
    }
    return vec2u(UNREACHED, NO_LABEL);
}
