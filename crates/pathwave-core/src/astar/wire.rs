//! Reads what the search kernel writes.

use pathwave_model::{Cost, Point};

use crate::shaders::astar::bindings::{self, Page};
pub(crate) use crate::shaders::astar::bindings::{OutputHeader, PoolHeader};
pub(crate) use crate::shaders::astar::params::*;

pub(crate) const PAGE_WORDS: u64 = bindings::PAGE_WORDS as u64;
pub(crate) const PAGE_INFO_BYTES: u64 = size_of::<Page>() as u64;

/// A path, or a part of a long one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record<'a> {
    pub ticket: u32,
    /// `None` if no path lies within the search's bound.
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
