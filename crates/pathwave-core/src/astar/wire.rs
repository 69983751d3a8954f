//! What the host and the kernels exchange. `search/bindings.wgsl` documents each field.

use bytemuck::{Pod, Zeroable};
use pathwave_model::tiling::TILE_AREA;
use pathwave_model::{Cost, Point};

pub(crate) const PAGE_WORDS: u64 = TILE_AREA as u64;
/// The bits of a page table entry that hold the page.
pub(crate) const PAGE_BITS: u32 = 22;
pub(crate) const SWEEP_LANES: u32 = 256;
pub(crate) const RECORD_HEADER_WORDS: u32 = 3;
/// Marks a record whose path goes on in a later one.
pub(crate) const CONTINUED: u32 = 1 << 31;
/// Stands in place of the ticket of the first record that did not fit.
pub(crate) const END_OF_RECORDS: u32 = u32::MAX;

// The host only sizes these two.
pub(crate) const SLOT_HEADER_BYTES: u64 = 120;
pub(crate) const PAGE_INFO_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub width: u32,
    pub height: u32,
    pub tiles_across: u32,
    pub n_tiles: u32,
    pub straight_cost: u32,
    pub diagonal_cost: u32,
    pub per_long: u32,
    pub per_short: u32,
    pub mark_shift: u32,
    pub is_symmetric: u32,
    pub band_unit: u32,
    pub first_band: u32,
    pub least_band: u32,
    pub greatest_band: u32,
    pub n_slots: u32,
    pub first_page: u32,
    pub end_page: u32,
    pub job_mask: u32,
    pub goal_mask: u32,
    pub n_tickets: u32,
    pub output_words: u32,
    pub steps_per_slice: u32,
    pub runs_every_slot: u32,
    pub claim_share: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    pub start: Point,
    pub escapes: u32,
    pub bound: u32,
    pub first_goal: u32,
    pub n_goals: u32,
}

/// `Ledger`, up to its array of pages.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LedgerHeader {
    pub next_ticket: u32,
    pub n_free: u32,
    pub n_taken: u32,
    pub n_finished: u32,
    pub n_finished_pages: u32,
    pub n_rostered: u32,
    pub n_running: u32,
    pub slice_is_over: u32,
    pub is_crowded: u32,
    pub may_continue: u32,
    pub typical_pages: f32,
}

/// `Output`, up to its records.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OutputHeader {
    pub n_words: u32,
    pub n_signed_off: u32,
    pub n_steps: u32,
    pub n_expansions: u32,
    pub n_evictions: u32,
    pub exhausted: u32,
}

/// A path, or a part of a long one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record<'a> {
    pub ticket: u32,
    /// `None` if no path lies within the job's bound.
    pub cost: Option<Cost>,
    pub points: &'a [Point],
    pub is_continued: bool,
}

/// Splits what a launch wrote into its header and its records.
pub(crate) fn parse_output(words: &[u32]) -> (OutputHeader, impl Iterator<Item = Record<'_>>) {
    let (header, body) = words.split_at(size_of::<OutputHeader>() / size_of::<u32>());
    let header: OutputHeader = *bytemuck::from_bytes(bytemuck::cast_slice(header));
    let mut rest = &body[..body.len().min(header.n_words as usize)];
    let records = std::iter::from_fn(move || {
        let (&[ticket, cost, length], after_header) = rest.split_first_chunk()?;
        if ticket == END_OF_RECORDS {
            return None;
        }
        let (points, after_record) =
            after_header.split_at_checked((length & !CONTINUED) as usize)?;
        rest = after_record;
        Some(Record {
            ticket,
            cost: Some(Cost(cost)).filter(|&cost| cost <= Cost::MAX),
            points: bytemuck::cast_slice(points),
            is_continued: length & CONTINUED != 0,
        })
    });
    (header, records)
}
