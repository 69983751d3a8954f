// The cost to go from each node that a query's own search has reached, in the slot's scratch memory.
//
// A large slot has a word for every node. A small one has a hash table, in which an entry is a key
// and the costs of a few nodes with neighbouring numbers. Words are inverted, so that zero is empty.

import package::common::saturating::UNREACHED;
import package::slots::runner::scratch;
import super::bindings::params;
import super::search::{costs_base, frontier};

const ENTRY_WORDS = 8u;
const NODES_PER_ENTRY = ENTRY_WORDS - 1u;
// More than this means that the table is nearly full.
const MAX_PROBES = 24u;

fn entry_at(key: u32, n_probes: u32) -> u32 {
    let home = (key * 0x9e3779b1u) >> params.hash_shift;
    return costs_base() + ENTRY_WORDS * ((home + n_probes * (n_probes + 1u) / 2u) & (0xffffffffu >> params.hash_shift));
}

fn known_cost(node: u32) -> u32 {
    var cost = UNREACHED;
    if params.hash_shift == 0u {
        cost = ~atomicLoad(&scratch[costs_base() + node]);
    } else {
        let key = node / NODES_PER_ENTRY;
        for (var n_probes = 0u; n_probes < MAX_PROBES; n_probes++) {
            let entry = entry_at(key, n_probes);
            let words = ~vec2u(atomicLoad(&scratch[entry]), atomicLoad(&scratch[entry + 1u + node % NODES_PER_ENTRY]));
            cost = select(UNREACHED, words.y, words.x == key);
            if (words.x == key) | (words.x == UNREACHED) {
                break;
            }
        }
    }
    return cost;
}

// Lowers the cost of `node` to at most `cost`, and returns what it was.
fn lower_cost(node: u32, cost: u32) -> u32 {
    var word_ix = costs_base() + node;
    var n_probes = 0u;
    if params.hash_shift != 0u {
        let key = node / NODES_PER_ENTRY;
        while n_probes < MAX_PROBES {
            let entry = entry_at(key, n_probes);
            let found = atomicCompareExchangeWeak(&scratch[entry], 0u, ~key);
            word_ix = entry + 1u + node % NODES_PER_ENTRY;
            if found.exchanged | (found.old_value == ~key) {
                break;
            }
            // The exchange may fail on an empty entry too.
            n_probes += u32(found.old_value != 0u);
        }
    }
    if n_probes == MAX_PROBES {
        atomicStore(&frontier.is_outgrown, 1u);
        return 0u;
    }
    return ~atomicMax(&scratch[word_ix], ~cost);
}

fn clear_cost_word(ix: u32) {
    atomicStore(&scratch[costs_base() + ix], 0u);
}
