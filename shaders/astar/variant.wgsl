// The sizes that the search and its two page kernels must agree on.

const LANES = one_of(32u, 64u, 128u, 256u);
const NEAR_CAPACITY = one_of(64u, 128u, 256u, 512u, 1024u);
const IS_VARIANT = NEAR_CAPACITY >= 2u * LANES;
// Room for a block that is being spilled, and for each lane to push once.
const FAR_CAPACITY = 2u * LANES;
