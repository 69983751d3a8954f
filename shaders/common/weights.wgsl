// How a kernel is told what the moves of a layer cost.

struct Weights {
    // What a weight is multiplied by for a straight and for a diagonal step.
    straight: u32,
    diagonal: u32,
    // The word of the layer at which the low bits of wide weights begin. 0 if it has none.
    low_bits_base: u32,
    // Whether a step is charged the mean of its two cells.
    is_mean: u32,
}
