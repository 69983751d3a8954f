//! Fills in labels, from the top of the hierarchy down.
//!
//! After an edit, a label begins as a copy of the old one. Its entry for a hub can only differ if its
//! shortcuts do, or if the entry for that hub does at the end of one of them. So each label notes
//! which of its blocks have changed, and those below work out no others.

use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use pathwave_model::UNREACHED;
use pathwave_model::labels::{
    AT_HUB, Correspondence, Hierarchy, LABEL_ALIGNMENT, Shortcut, Shortcuts,
};
use rayon::prelude::*;

use super::table::{Half, Labels, Tie, WINDOW};
use crate::cpu::Cpu;

const LANES: usize = LABEL_ALIGNMENT as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    ToHubs,
    FromHubs,
}

/// A bit for each of some blocks of a label.
type Blocks = u32;

/// One half of the labels, and what it is made from.
struct Fill<'a, T> {
    shortcuts: &'a Shortcuts,
    way: Way,
    older: Option<Older<'a, T>>,
    /// The entries of a block.
    block_length: usize,
}

#[derive(Clone, Copy)]
struct Older<'a, T> {
    half: &'a Half<T>,
    hierarchy: &'a Hierarchy,
    correspondence: &'a Correspondence,
}

/// Some labels that follow each other. At its first entry over `LANES`, each has the blocks that have changed.
struct Entries<'a, T> {
    costs: &'a mut [u32],
    ties: &'a mut [T],
    changes: &'a mut [Blocks],
}

/// The labels that are complete: those of the levels above, and then the region's own from `first` on.
struct Known<'a, 'b, T> {
    above: &'a Entries<'b, T>,
    own: Entries<'a, T>,
    first: usize,
}

impl<T: Tie> Labels<T> {
    /// Fills in the labels for `shortcuts`, on all threads. Any `older` ones of the same space save work.
    /// They are left unfinished if `cpu` is [abandoned](Cpu::is_abandoned).
    pub fn new(cpu: &Cpu, shortcuts: &Shortcuts, older: Option<&Self>) -> Self {
        let hierarchy = shortcuts.hierarchy.clone();
        let correspondence = older.map(|old| Correspondence::new(&old.hierarchy, &hierarchy));
        let half = |way, costs: &mut [u32]| {
            let older = older.zip(correspondence.as_ref()).map(|(old, correspondence)| {
                let half = if way == Way::ToHubs { &old.to_hubs } else { &old.from_hubs };
                Older { half, hierarchy: &old.hierarchy, correspondence }
            });
            let block_length = hierarchy
                .most_hubs
                .div_ceil(Blocks::BITS)
                .max(1)
                .next_multiple_of(2 * LABEL_ALIGNMENT);
            Fill { shortcuts, way, older, block_length: block_length as usize }.run(cpu, costs)
        };
        let length = hierarchy.n_entries as usize + WINDOW;
        let (mut to_costs, mut from_costs) = (vec![0; length], None);
        let (to_ties, from_ties) = cpu.threads.install(|| {
            if hierarchy.network.is_symmetric {
                (half(Way::ToHubs, &mut to_costs), half(Way::FromHubs, &mut to_costs))
            } else {
                let from_costs = from_costs.insert(vec![0; length]);
                rayon::join(|| half(Way::ToHubs, &mut to_costs), || half(Way::FromHubs, from_costs))
            }
        });
        let to_costs = Arc::new(to_costs);
        let from_hubs =
            Half { costs: from_costs.map_or(to_costs.clone(), Arc::new), ties: from_ties };
        Self { to_hubs: Half { costs: to_costs, ties: to_ties }, from_hubs, hierarchy }
    }
}

impl<T> Entries<'_, T> {
    fn split_at(&mut self, entry: usize) -> [Entries<'_, T>; 2] {
        let mut rest =
            Entries { costs: &mut *self.costs, ties: &mut *self.ties, changes: &mut *self.changes };
        [rest.take(entry), rest]
    }

    fn take(&mut self, n_entries: usize) -> Self {
        let (costs, ties, changes);
        (costs, self.costs) = std::mem::take(&mut self.costs).split_at_mut(n_entries);
        (ties, self.ties) = std::mem::take(&mut self.ties).split_at_mut(n_entries);
        (changes, self.changes) = std::mem::take(&mut self.changes).split_at_mut(n_entries / LANES);
        Self { costs, ties, changes }
    }
}

impl<T> Known<'_, '_, T> {
    /// The labels that have the hub of `shortcut`, and its first entry there.
    #[inline(always)]
    fn find(&self, shortcut: &Shortcut) -> (&[u32], &[T], &[Blocks], usize) {
        let Self { above, own, first } = self;
        match (shortcut.label as usize).checked_sub(*first) {
            Some(entry) => (own.costs, own.ties, own.changes, entry),
            None => (above.costs, above.ties, above.changes, shortcut.label as usize),
        }
    }
}

impl<T: Tie> Fill<'_, T> {
    /// Writes the costs, and returns the tie-breaks.
    fn run(&self, cpu: &Cpu, costs: &mut [u32]) -> Vec<T> {
        let (mut ties, mut changes) =
            (bytemuck::zeroed_vec(costs.len()), vec![0; costs.len() / LANES]);
        let (mut all, mut n_done, mut region_ixs) =
            (Entries { costs, ties: &mut ties, changes: &mut changes }, 0, 0..);
        for level in self.shortcuts.hierarchy.levels() {
            let [above, mut rest] = all.split_at(n_done);
            let tasks =
                Vec::from_iter(level.iter().zip(&mut region_ixs).map(|(region, region_ix)| {
                    let (first, size) =
                        (n_done, region.members.len() * region.label_length() as usize);
                    n_done += size;
                    (region_ix, first, rest.take(size))
                }));
            tasks.into_par_iter().filter(|_| !cpu.is_abandoned()).for_each(
                |(region_ix, first, own)| self.fill_region(region_ix, &above, first, own),
            );
        }
        ties
    }

    fn fill_region(
        &self,
        region_ix: usize,
        above: &Entries<'_, T>,
        first: usize,
        mut own: Entries<'_, T>,
    ) {
        let Shortcuts { hierarchy, regions } = self.shortcuts;
        let region = &hierarchy.regions[region_ix];
        let (length, mut before) = (region.label_length() as usize, (Vec::new(), Vec::new()));
        for (ix, (&member, shortcuts)) in
            hierarchy.members(region).iter().zip(regions[region_ix].iter()).enumerate()
        {
            let [own, mut rest] = own.split_at(ix * length);
            let (known, mut label, hub_ix) =
                (Known { above, own, first }, rest.take(length), region.hubs.start as usize + ix);
            let Some(is_intact) =
                self.older.and_then(|older| older.copy(region_ix, member, &mut label))
            else {
                fill_entries(&known, shortcuts, self.way, &mut label, hub_ix, 0..length);
                label.changes[0] = Blocks::MAX;
                continue;
            };
            let changes_of = |shortcut| {
                let (.., changes, entry) = known.find(shortcut);
                changes[entry / LANES]
            };
            let mut due = if is_intact {
                shortcuts.iter().map(changes_of).fold(0, |all, it| all | it)
            } else {
                Blocks::MAX
            };
            due &= Blocks::MAX >> (Blocks::BITS - length.div_ceil(self.block_length) as u32);
            label.changes[0] = 0;
            // The later entries go first, as they show which shortcuts are of no use.
            while let Some(last) = due.checked_ilog2() {
                let blocks = last + 1 - (due << (Blocks::BITS - 1 - last)).leading_ones()..last + 1;
                let entries = |blocks: Range<u32>| {
                    blocks.start as usize * self.block_length
                        ..length.min(blocks.end as usize * self.block_length)
                };
                label.costs[..].clone_into(&mut before.0);
                label.ties[..].clone_into(&mut before.1);
                fill_entries(
                    &known,
                    shortcuts,
                    self.way,
                    &mut label,
                    hub_ix,
                    entries(blocks.clone()),
                );
                for block in blocks {
                    let at = || entries(block..block + 1);
                    let is_same =
                        label.costs[at()] == before.0[at()] && label.ties[at()] == before.1[at()];
                    label.changes[0] |= Blocks::from(!is_same) << block;
                    due ^= 1 << block;
                }
            }
        }
    }
}

impl<T: Tie> Older<'_, T> {
    /// Copies the old label of `vertex`, if it had one in this place, and returns whether its shortcuts are as they were.
    fn copy(self, region_ix: usize, vertex: u32, label: &mut Entries<'_, T>) -> Option<bool> {
        let counterpart = self.correspondence.counterparts[region_ix].as_ref()?;
        let old = self.hierarchy.vertices
            [self.correspondence.old_numbers[vertex as usize]? as usize]
            .label;
        label.costs.fill(UNREACHED);
        for run in &counterpart.shared_hubs {
            let [from, to] = [old + run.first_old, run.first_new]
                .map(|first| first as usize..(first + run.length) as usize);
            label.costs[to.clone()].copy_from_slice(&self.half.costs[from.clone()]);
            label.ties[to].copy_from_slice(&self.half.ties[from]);
        }
        Some(counterpart.is_intact)
    }
}

/// Works out some `entries` of the label of the hub `own_ix`. Those after them must be complete.
///
/// A path between a vertex and a hub begins or ends with one of the vertex's shortcuts.
#[multiversion(targets("x86_64+avx2"))]
fn fill_entries<T: Tie>(
    known: &Known<'_, '_, T>,
    shortcuts: &[Shortcut],
    way: Way,
    label: &mut Entries<'_, T>,
    own_ix: usize,
    entries: Range<usize>,
) {
    let (costs, ties) = (&mut *label.costs, &mut *label.ties);
    costs[entries.clone()].fill(UNREACHED);
    ties[entries.clone()].fill(T::zeroed());
    for shortcut in shortcuts.iter().rev().take_while(|it| it.hub_ix as usize >= entries.start) {
        let [cost, tie] = if way == Way::ToHubs { shortcut.to_hub } else { shortcut.from_hub };
        // On open ground, most hubs are as near by way of lower ones.
        let hub_ix = shortcut.hub_ix as usize;
        let (is_complete, least) = (hub_ix >= entries.end, (costs[hub_ix], ties[hub_ix].into()));
        if cost == UNREACHED || (cost, tie) > least || (cost, tie) == least && !is_complete {
            continue;
        }
        let (hub_costs, hub_ties, _, first) = known.find(shortcut);
        let own = entries.start..entries.end.min((hub_ix + 1).next_multiple_of(LANES));
        let theirs = first + own.start..first + own.end;
        let hub = hub_costs[theirs.clone()].iter().zip(&hub_ties[theirs]);
        // The rank is that of the part which comes first.
        let (kept, added) =
            if way == Way::ToHubs { (!AT_HUB, tie) } else { (u32::MAX, tie & !AT_HUB) };
        for ((own_cost, own_tie), (&hub_cost, &hub_tie)) in
            costs[own.clone()].iter_mut().zip(&mut ties[own]).zip(hub)
        {
            let (offer, offered_tie) =
                (hub_cost.min(!cost) + cost, (hub_tie.into() & kept).wrapping_add(added));
            let is_better =
                (offer < *own_cost) | (offer == *own_cost) & (offered_tie < (*own_tie).into());
            *own_tie = T::narrow(if is_better { offered_tie } else { (*own_tie).into() });
            *own_cost = offer.min(*own_cost);
        }
        ties[hub_ix] = T::narrow(tie);
    }
    if entries.contains(&own_ix) {
        (costs[own_ix], ties[own_ix]) = (0, T::narrow(AT_HUB));
    }
}
