// What a move costs, from the weights of its two cells. `wide/weight.rs` in the model does the same
// for wide weights on the CPU.

import kernel::{layer, weights};
import model::{LOW_BITS, MANTISSA_BITS};
import super::layer::node_bits;
import super::saturating::saturating_scale_both;

// Whether a weight is a float of 20 bits, and not a byte.
const WIDE = one_of(false, true);
const WEIGHT_BITS = 8u + LOW_BITS;

// The node at a `tiled_index`: its entries in the low byte, and all of its weight above.
fn weighted_node(cell_ix: u32) -> u32 {
    let node = node_bits(cell_ix);
    if !WIDE {
        return node;
    }
    let low_bits = node_bits(2u * weights().low_bits_base + cell_ix);
    return (node & 0xffu) | (low_bits << 8u) | ((node >> 8u) << (8u + LOW_BITS));
}

fn mantissa(weight: u32) -> u32 {
    return (1u << MANTISSA_BITS) | (weight & ((1u << MANTISSA_BITS) - 1u));
}

// The cost of a straight and of a diagonal move. A unit that escapes from a blocked cell pays for
// the one that it enters alone.
fn move_costs(left: u32, entered: u32) -> vec2u {
    let lengths = vec2u(weights().straight, weights().diagonal);
    if !WIDE {
        return saturating_scale_both(lengths, entered);
    }
    var exponent = entered >> MANTISSA_BITS;
    var product = mantissa(entered) * lengths;
    if weights().is_mean != 0u && left != 0u {
        let own = exponent;
        let other = left >> MANTISSA_BITS;
        exponent = max(own, other);
        let a = product >> vec2u(exponent - own);
        let b = (mantissa(left) * lengths) >> vec2u(exponent - other);
        // Their mean, without overflow.
        product = (a & b) + ((a ^ b) >> vec2u(1u));
    }
    let shift = vec2u(31u - exponent);
    return (product >> shift) + (((product << vec2u(1u)) >> shift) & vec2u(1u));
}
