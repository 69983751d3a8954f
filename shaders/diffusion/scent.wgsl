// Arithmetic on the value that diffuses: `mantissa * 2^exponent`, in integers. `scent.rs` in the
// model does the same on the CPU.
//
// It is a `vec2u(mantissa, exponent)`, either all zero or with bit 20 of the mantissa leading.

import package::common::model_types::Scent;

const MANTISSA_TOP = 20u;
const LEAST_EXPONENT = 32u;

// `number * 2^exponent`, rounded down.
fn scent_of(number: u32, exponent: u32) -> Scent {
    let n_zeros = countLeadingZeros(number);
    let scent = Scent((number << (n_zeros % 32u)) >> (31u - MANTISSA_TOP), exponent + 31u - MANTISSA_TOP - n_zeros);
    return select(scent, Scent(), number == 0u || scent.y < LEAST_EXPONENT);
}

// A scent's mantissa, rounded down to units of `2^exponent`, which is at least its own.
fn in_units_of(scent: Scent, exponent: u32) -> u32 {
    return scent.x >> min(exponent - scent.y, 31u);
}

fn is_stronger(a: Scent, b: Scent) -> bool {
    return a.y > b.y || (a.y == b.y && a.x > b.x);
}
