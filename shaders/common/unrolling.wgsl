// Whether some hot loops are unrolled by hand. That is faster to run, but FXC's time grows
// faster than the code does, so the host turns this off on DX12.
const UNROLLS = true;
// The cells that a sweep takes in each iteration of its loop.
const CELLS_AT_ONCE = select(1u, 4u, UNROLLS);
