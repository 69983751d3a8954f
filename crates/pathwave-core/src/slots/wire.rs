//! What the host and `slots/slots.wgsl` exchange. That file documents each field.

use bytemuck::{Pod, Zeroable};

/// Marks a record whose path goes on in a later one.
pub(crate) const CONTINUED: u32 = 1 << 31;
/// Marks the last record of a path that was not refined to its end.
pub(crate) const UNFINISHED: u32 = 1 << 30;
/// Marks the record of a query that needs a larger slot.
pub(crate) const OUTGROWN: u32 = 1 << 29;
/// `Slots`, up to its array.
pub(crate) const SLOTS_HEADER_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Schedule {
    pub query_mask: u32,
    pub n_tickets: u32,
    pub max_records: u32,
    pub max_points: u32,
    pub work_per_slice: u32,
}

/// `Output`, up to its words.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OutputHeader {
    pub n_records: u32,
    pub n_points: u32,
    pub n_signed_off: u32,
    pub n_expansions: u32,
    pub slice_is_over: u32,
}

/// A path, or a part of a long one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub request_ix: u32,
    pub cost: u32,
    pub first_point: u32,
    pub length_and_flags: u32,
}
