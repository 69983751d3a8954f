//! Divides a number of bytes among the search's buffers. Nothing here touches a device.

use pathwave_model::Layer;
use pathwave_model::tiling::TILE_SIDE;

use super::kernels::Variant;
use crate::budget::uniform_bytes;
use crate::shaders::astar::bindings::{self, OutputHeader, Page, PoolHeader};
use crate::shaders::astar::params::{PAGE_BITS, Params, RECORD_HEADER_WORDS, Search};

pub(super) const PAGE_WORDS: u64 = bindings::PAGE_WORDS as u64;
const PAGE_INFO_BYTES: u64 = size_of::<Page>() as u64;
const WORD_BYTES: u64 = 4;
pub(super) const PAGE_BYTES: u64 = PAGE_WORDS * WORD_BYTES;
/// One is read while the GPU fills the other.
pub(super) const N_STAGING_BUFFERS: usize = 2;

/// The page allocator sums the ages of all searches in 32 bits, which bounds searches times slots.
pub(super) const MAX_SEARCHES: u64 = 1 << 17;
pub(super) const MAX_SLOTS: u64 = 1 << 13;
const MAX_GOALS: u64 = 1 << 24;
const MAX_SLOT_BYTES: u64 = 48 << 20;
const MAX_OUTPUT_WORDS: u64 = 1 << 21;
const MIN_OUTPUT_WORDS: u64 = (RECORD_HEADER_WORDS + Variant::MAX_NEAR_CAPACITY) as u64;
/// Word indices are 32 bits, and a page number must leave room for a stamp.
const MAX_PAGES: u64 = (1 << PAGE_BITS) - 1;

/// What a batch could use if memory were no object.
#[derive(Clone, Copy, Debug)]
pub(super) struct Needs {
    pub n_queries: u64,
    /// The size of the largest goal set, and of all together.
    pub most_goals: u64,
    pub total_goals: u64,
    /// The pool that a search has been seen to need, beyond what is usual.
    pub proven_pages: u64,
    pub n_tiles: u64,
}

impl Needs {
    /// For queries on `layer` that have these numbers of goals.
    pub fn new(layer: &Layer, goal_counts: impl IntoIterator<Item = u64>) -> Self {
        let n_tiles = layer.extent().in_tiles(TILE_SIDE).area() as u64;
        let none = Self { n_queries: 0, most_goals: 1, total_goals: 0, proven_pages: 0, n_tiles };
        goal_counts.into_iter().fold(none, |needs, count| Self {
            n_queries: needs.n_queries + 1,
            most_goals: needs.most_goals.max(count),
            total_goals: needs.total_goals + count,
            ..needs
        })
    }

    pub fn table_pages(self, n_slots: u64) -> u64 {
        (n_slots * self.n_tiles).div_ceil(PAGE_WORDS)
    }

    /// Pages for every tile, and for a far list that holds the goals and half of all cells.
    pub fn pages_for_any_search(self) -> u64 {
        let goal_pages = (2 * self.most_goals).div_ceil(PAGE_WORDS);
        self.proven_pages.max(2 * self.n_tiles + goal_pages + 2)
    }
}

/// The capacity of each buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub n_searches: u64,
    pub n_goals: u64,
    pub slot_bytes: u64,
    pub output_words: u64,
    /// Page tables and the pool together.
    pub n_pages: u64,
}

impl Plan {
    /// The most that `bytes` allow, or `None` if they hold no search at all.
    ///
    /// The shares do not depend on the layer, so that one workspace serves all.
    pub fn largest(bytes: u64, max_binding_bytes: u64, needs: Needs) -> Option<Self> {
        // No other buffer takes over a 32nd of this, and so each can be bound.
        let for_others = bytes.min(max_binding_bytes.saturating_mul(16));
        let n_searches =
            1 << (for_others / 128 / size_of::<Search>() as u64).clamp(16, MAX_SEARCHES).ilog2();
        let mut plan = Self {
            n_searches,
            n_goals: needs
                .total_goals
                .min(for_others / 64 / WORD_BYTES)
                .min(MAX_GOALS)
                .max(needs.most_goals)
                .next_power_of_two()
                .max(n_searches),
            slot_bytes: (for_others / 256 * 8).clamp(Variant::max_slot_bytes(), MAX_SLOT_BYTES),
            output_words: (for_others / 128 / WORD_BYTES).clamp(MIN_OUTPUT_WORDS, MAX_OUTPUT_WORDS),
            n_pages: 0,
        };
        let n_pages = bytes.checked_sub(plan.bytes())? / (PAGE_BYTES + PAGE_INFO_BYTES);
        plan.n_pages = n_pages.min(max_binding_bytes / PAGE_BYTES).min(MAX_PAGES);
        (plan.n_pages > needs.table_pages(1)).then_some(plan)
    }

    /// Close to the fewest bytes whose largest plan has a pool for any one search.
    pub fn bytes_for_any_search(needs: Needs) -> u64 {
        let n_pages = (needs.pages_for_any_search() + needs.table_pages(1)).min(MAX_PAGES);
        let suffices = |bytes| {
            Self::largest(bytes, u64::MAX, needs).is_some_and(|plan| plan.n_pages >= n_pages)
        };
        // The rings grow in jumps, so a budget a little above one that suffices might not.
        let mut bytes = n_pages * PAGE_BYTES;
        while !(0..=8).all(|extra| suffices(bytes + extra * bytes / 256)) {
            bytes += (bytes / 128).next_multiple_of(PAGE_BYTES);
        }
        bytes
    }

    /// This plan, less what a batch of `needs` could never use.
    pub fn trimmed(self, needs: Needs) -> Self {
        // Rounding up spares a run of growing batches from allocating each time.
        let n_queries = needs.n_queries.next_power_of_two();
        let n_slots = n_queries.min(MAX_SLOTS);
        let wanted = Self {
            n_searches: n_queries,
            n_goals: (4 * n_queries)
                .max(needs.total_goals.max(needs.most_goals).next_power_of_two()),
            slot_bytes: n_slots * Variant::max_slot_bytes(),
            output_words: 256 * n_queries + MIN_OUTPUT_WORDS,
            // A far list has no bound of its own, so leave it plenty even for a lone search.
            n_pages: needs.table_pages(n_slots) + (n_slots + 3) * needs.pages_for_any_search(),
        };
        self.zip(wanted, u64::min)
    }

    /// The least plan that has all that either has.
    pub fn union(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    pub fn covers(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn search_bytes(self) -> u64 {
        self.n_searches * size_of::<Search>() as u64
    }

    pub fn goal_bytes(self) -> u64 {
        self.n_goals * WORD_BYTES
    }

    pub fn pool_bytes(self) -> u64 {
        size_of::<PoolHeader>() as u64 + self.n_pages * PAGE_INFO_BYTES
    }

    pub fn page_bytes(self) -> u64 {
        self.n_pages * PAGE_BYTES
    }

    /// All buffers together.
    pub fn bytes(self) -> u64 {
        PARAMS_BYTES
            + self.search_bytes()
            + self.goal_bytes()
            + self.slot_bytes
            + self.pool_bytes()
            + self.page_bytes()
            + output_bytes(self.output_words) * (1 + N_STAGING_BUFFERS as u64)
    }

    fn zip(self, other: Self, pick: fn(u64, u64) -> u64) -> Self {
        Self {
            n_searches: pick(self.n_searches, other.n_searches),
            n_goals: pick(self.n_goals, other.n_goals),
            slot_bytes: pick(self.slot_bytes, other.slot_bytes),
            output_words: pick(self.output_words, other.output_words),
            n_pages: pick(self.n_pages, other.n_pages),
        }
    }
}

pub(super) const PARAMS_BYTES: u64 = uniform_bytes::<Params>();

/// The size of an output with room for `n_words` of records.
pub(super) fn output_bytes(n_words: u64) -> u64 {
    size_of::<OutputHeader>() as u64 + n_words * WORD_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    const BINDING: u64 = 128 << 20;

    fn some_needs() -> impl Iterator<Item = Needs> {
        [(1, 1, 1), (100, 5000, 64), (1 << 20, 1, 1024), (7, 1, 65_536)].into_iter().map(
            |(n_queries, most_goals, n_tiles)| Needs {
                n_queries,
                most_goals,
                total_goals: n_queries * most_goals,
                proven_pages: 0,
                n_tiles,
            },
        )
    }

    fn budgets() -> impl Iterator<Item = u64> {
        std::iter::successors(Some(1), |bytes| Some(bytes + bytes / 9 + 1)).take(240)
    }

    #[test]
    fn no_plan_exceeds_its_bytes_or_the_binding_limit() {
        for needs in some_needs() {
            let plans =
                budgets().filter_map(|bytes| Some((bytes, Plan::largest(bytes, BINDING, needs)?)));
            let mut n_plans = 0;
            for (bytes, plan) in plans {
                assert!(plan.bytes() <= bytes && plan.page_bytes() <= BINDING, "{plan:?}");
                let trimmed = plan.trimmed(needs);
                assert!(plan.covers(trimmed) && trimmed.n_goals >= needs.most_goals, "{trimmed:?}");
                assert!(trimmed.n_searches.is_power_of_two() && trimmed.n_goals.is_power_of_two());
                n_plans += 1;
            }
            assert!(n_plans > 100);
        }
    }

    #[test]
    fn the_bytes_named_as_needed_are_enough_and_not_much_more() {
        for needs in some_needs() {
            let n_pages = needs.pages_for_any_search();
            let pool = |bytes| {
                let plan = Plan::largest(bytes, u64::MAX, needs);
                plan.map_or(0, |plan| plan.n_pages - needs.table_pages(1))
            };
            let needed = Plan::bytes_for_any_search(needs);
            assert!((0..200).all(|extra| pool(needed + extra * needed / 1000) >= n_pages));
            assert!(pool(needed * 4 / 5) < n_pages);
        }
    }

    #[test]
    fn a_small_batch_does_not_take_a_large_budget() {
        let needs =
            Needs { n_queries: 4, most_goals: 1, total_goals: 4, proven_pages: 0, n_tiles: 64 };
        let plan = Plan::largest(2 << 30, u64::MAX, needs).unwrap().trimmed(needs);
        assert!(plan.bytes() < 4 << 20, "{plan:?}");
    }
}
