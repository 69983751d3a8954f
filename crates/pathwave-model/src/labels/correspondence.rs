//! What two hierarchies of one space have in common, so that work on the older need not be done again.

use super::hierarchy::{Hierarchy, Region};

/// A hierarchy beside an older one.
#[derive(Debug)]
pub struct Correspondence {
    /// For each vertex its old number, unless it is new or has another place among the hubs.
    pub old_numbers: Vec<Option<u32>>,
    /// For each region, the old one in its place.
    pub counterparts: Vec<Option<Counterpart>>,
    /// For each old vertex its new number, wherever it is now.
    pub(super) new_numbers: Vec<Option<u32>>,
}

/// An old region.
#[derive(Clone, Debug)]
pub struct Counterpart {
    pub(super) region_ix: usize,
    /// Whether it and all below it are as they were, with their arcs. So then are its shortcuts.
    pub is_intact: bool,
    /// The hubs that the labels of both have.
    pub shared_hubs: Vec<HubRun>,
}

/// Hubs that follow each other in an old label, and in a new one.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct HubRun {
    pub first_old: u32,
    pub first_new: u32,
    pub length: u32,
}

impl Correspondence {
    /// Compares `new` with `old`.
    pub fn new(old: &Hierarchy, new: &Hierarchy) -> Self {
        let changes = new.network.changes_from(&old.network);
        let mut old_numbers = vec![None; new.vertices.len()];
        for ((old_number, was), number) in (0..).zip(&*old.vertices).zip(&changes.new_numbers) {
            let Some(number) = number.map(|it| it as usize) else { continue };
            // These two decide its order among the hubs.
            let is_in_place = (was.branch, was.n_exits)
                == (new.vertices[number].branch, new.vertices[number].n_exits);
            old_numbers[number] = is_in_place.then_some(old_number);
        }

        let mut counterparts = vec![None; new.regions.len()];
        counterparts[0] =
            Some(Counterpart { region_ix: 0, is_intact: false, shared_hubs: Vec::new() });
        for (region_ix, region) in new.regions.iter().enumerate() {
            let (above, below) = counterparts.split_at_mut(region_ix + 1);
            let Some(counterpart) = &mut above[region_ix] else { continue };
            for (&member, hub_ix) in new.members(region).iter().zip(region.hubs.clone()) {
                if let Some(old_number) = old_numbers[member as usize] {
                    counterpart.share(old.vertices[old_number as usize].hub_ix, hub_ix);
                }
            }
            for child in region.children.clone() {
                let mut old_children = old.regions[counterpart.region_ix].children.clone();
                let found =
                    old_children.find(|&it| old.regions[it].branch == new.regions[child].branch);
                below[child - region_ix - 1] =
                    found.map(|region_ix| Counterpart { region_ix, ..counterpart.clone() });
            }
        }

        let is_like = |region: &Region, was: &Region| {
            let is_unchanged =
                |&it: &u32| old_numbers[it as usize].is_some() && !changes.is_touched[it as usize];
            (region.members.len(), region.children.len()) == (was.members.len(), was.children.len())
                && new.members(region).iter().all(is_unchanged)
        };
        for (region_ix, region) in new.regions.iter().enumerate().rev() {
            let are_children_intact = counterparts[region.children.clone()]
                .iter()
                .all(|it| it.as_ref().is_some_and(|it| it.is_intact));
            if let Some(counterpart) = &mut counterparts[region_ix] {
                counterpart.is_intact =
                    are_children_intact && is_like(region, &old.regions[counterpart.region_ix]);
            }
        }
        Self { old_numbers, counterparts, new_numbers: changes.new_numbers }
    }
}

impl Counterpart {
    fn share(&mut self, first_old: u32, first_new: u32) {
        match self.shared_hubs.last_mut() {
            Some(run)
                if (run.first_old + run.length, run.first_new + run.length)
                    == (first_old, first_new) =>
            {
                run.length += 1
            }
            _ => self.shared_hubs.push(HubRun { first_old, first_new, length: 1 }),
        }
    }
}
