//! Takes the corners that queries on a mesh see to the GPU.
//!
//! These lists are about a kilobyte a query. So they go from where the threads wrote them, with no copy between.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{cast, cast_slice};
use pathwave_model::mesh::JoinedQuery;
use pathwave_model::{Point, Query};

use crate::device::{Buffer, Role};
use crate::shaders::slots::goal_sets::GOAL_SET;
use crate::transfer::array_bytes;
use crate::{Gpu, Result};

/// The contents of the kernel's `goal_sets`.
#[derive(Default)]
pub(super) struct JoinedEnds<'a> {
    /// Each is a range of some words. They follow each other in the buffer.
    pieces: Vec<(Cow<'a, [u32]>, Range<usize>)>,
    n_words: usize,
    /// The place of each list that queries share, by its address.
    shared: HashMap<usize, Point>,
}

impl<'a> JoinedEnds<'a> {
    pub fn n_bytes(&self) -> usize {
        4 * self.n_words
    }

    /// Returns the query whose ends refer to its lists.
    pub fn add(&mut self, joined: &JoinedQuery<'a>) -> Query {
        let &JoinedQuery { query, lasts, has_goal_set, lists, .. } = joined;
        let [start, goal] = [0, lists.lasts_ix - lists.firsts_ix].map(|ix| self.place_after(ix));
        match self.pieces.last_mut() {
            Some((words, range))
                if std::ptr::eq(&**words, lists.words) && range.end == lists.firsts_ix =>
            {
                range.end = lists.end_ix
            }
            _ => self.pieces.push((lists.words.into(), lists.firsts_ix..lists.end_ix)),
        }
        self.n_words += lists.end_ix - lists.firsts_ix;
        if !has_goal_set {
            return Query { start, goal, ..query };
        }
        let next = self.place_after(0);
        let goal = *self.shared.entry(lasts.as_ptr().addr()).or_insert_with(|| {
            let words = [&[0, lasts.len() as u32], cast_slice(lasts)].concat();
            let all = 0..words.len();
            self.n_words += words.len();
            self.pieces.push((words.into(), all));
            next
        });
        Query { start, goal, ..query }
    }

    pub async fn upload(&self, gpu: &mut Gpu) -> Result<Buffer> {
        // Parts of a batch differ a little in size, and the pool reuses only equal buffers.
        let bytes = array_bytes::<u32>(self.n_words);
        let bytes = bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(16));
        let (buffer, mut first_ix) =
            (gpu.allocate("the ends' corners", Role::Overwritten, bytes).await?, 0);
        for (words, range) in &self.pieces {
            gpu.write(&buffer, first_ix, &words[range.clone()]).await?;
            first_ix += range.len();
        }
        Ok(buffer)
    }

    /// Refers to what will lie `n_more` words after all that is here.
    fn place_after(&self, n_more: usize) -> Point {
        cast(GOAL_SET + (self.n_words + n_more) as u32)
    }
}
