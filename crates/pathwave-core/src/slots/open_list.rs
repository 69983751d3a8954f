//! The sizes that go with `slots/open_list.wgsl`.

/// An item that is not due takes this many bytes of scratch memory.
pub(crate) const ITEM_BYTES: u64 = 12;

/// The size of a slot whose `Progress` has `progress_words` beside its query and its band.
pub(crate) const fn slot_bytes(lanes: u32, n_rings: u32, progress_words: u32) -> u64 {
    let (query, band, tallies) = (4, 4 + 2 * n_rings, 4 + n_rings);
    4 * (progress_words + query + band + tallies + 3 * lanes + 2 * 4 * lanes * n_rings) as u64
}
