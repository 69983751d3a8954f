//! The cheapest ways between each vertex and its hubs that pass only vertices below both.
//!
//! These are the arcs of a customizable contraction hierarchy (Dibbelt, Strasser and Wagner, 2016).
//! They are found as in a multifrontal solver: each region eliminates its separator from a dense
//! matrix over that and the hubs around it, and hands what is left to its parent. After an edit, a
//! region that is intact hands over what it did before.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::correspondence::Correspondence;
use super::front::{Front, Hub, Way};
use super::hierarchy::{Hierarchy, Region, Vertex};
use super::network::N_RANKS;

const NO_WAY: [u32; 2] = [u32::MAX; 2];
/// A region with fewer vertices is worked out again rather than kept.
const LEAST_TO_KEEP: usize = 24;
/// The halves of regions down to this depth go to different threads.
const DEPTH_FOR_THREADS: u32 = 8;

/// The ways between a vertex and one of its hubs. A cost is `u32::MAX` if there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Shortcut {
    /// The first entry of the hub's own label.
    pub label: u32,
    /// The hub's own entry there, which is the last that can have a cost.
    pub hub_ix: u32,
    /// The cost and the tie-break on the way to the hub.
    pub to_hub: [u32; 2],
    /// Those on the way from it.
    pub from_hub: [u32; 2],
}

/// The shortcuts of the members of one region.
#[derive(Clone, Debug, Default)]
pub struct RegionShortcuts {
    /// Those of each member in turn, in the order of their hubs.
    pub all: Vec<Shortcut>,
    /// Where each one's end.
    pub ends: Vec<u32>,
    /// The ways through the region, for a repair.
    front: Option<Front<u64>>,
}

/// The shortcuts of a hierarchy.
#[derive(Debug)]
pub struct Shortcuts {
    /// Whose they are.
    pub hierarchy: Arc<Hierarchy>,
    /// For each of its regions.
    pub regions: Vec<Arc<RegionShortcuts>>,
}

/// An arc, as the lower of its ends sees it.
#[derive(Clone, Copy, Zeroable)]
struct Edge {
    upper: u32,
    up: [u32; 2],
    down: [u32; 2],
}

struct Elimination<'a> {
    hierarchy: &'a Hierarchy,
    /// By their lower ends, and where those of each begin.
    edges: Vec<Edge>,
    first_edges: Vec<u32>,
    past: Option<Past<'a>>,
}

/// Older shortcuts.
struct Past<'a> {
    shortcuts: &'a Shortcuts,
    /// For each region that is intact, its old index.
    intact: Vec<Option<usize>>,
    /// What the hubs have become, by their old labels. `None` if each is where it was.
    hubs: Option<HashMap<u32, Hub>>,
}

/// The shortcuts of some regions, each with its index.
type Found = Vec<(usize, Arc<RegionShortcuts>)>;

fn hub_of(vertex: &Vertex) -> Hub {
    Hub { ix: vertex.hub_ix, label: vertex.label }
}

impl Shortcuts {
    /// Works them out with parallel iterators. Any `older` ones of the same space save work.
    pub fn new(hierarchy: Arc<Hierarchy>, older: Option<&Self>) -> Self {
        let elimination = Elimination::new(&hierarchy, older);
        let narrow = hierarchy.corners().and_then(|_| elimination.run::<u32>());
        let found = narrow.or_else(|| elimination.run::<u64>()).expect("any way fits 64 bits");
        let mut regions = vec![Arc::default(); hierarchy.regions.len()];
        found.into_iter().for_each(|(region_ix, shortcuts)| regions[region_ix] = shortcuts);
        Self { hierarchy, regions }
    }

    /// Their size, without the hierarchy.
    pub fn n_bytes(&self) -> u64 {
        let bytes = |it: &Arc<RegionShortcuts>| {
            size_of::<RegionShortcuts>()
                + size_of_val(&it.all[..])
                + size_of_val(&it.ends[..])
                + it.front.as_ref().map_or(0, Front::n_bytes)
        };
        self.regions.iter().map(bytes).sum::<usize>() as u64
    }
}

impl RegionShortcuts {
    /// Those of each member in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[Shortcut]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.all[start as usize..end as usize])
    }

    fn renumber(&mut self, hubs: &HashMap<u32, Hub>) {
        let around = self.front.iter_mut().flat_map(|front| &mut front.hubs);
        around.for_each(|hub| *hub = hubs[&hub.label]);
        for shortcut in &mut self.all {
            Hub { ix: shortcut.hub_ix, label: shortcut.label } = hubs[&shortcut.label];
        }
        // The hubs around it may be in another order.
        for (&start, &end) in [0].iter().chain(&self.ends).zip(&self.ends) {
            self.all[start as usize..end as usize].sort_unstable_by_key(|it| it.hub_ix);
        }
    }

    /// Those of the hubs of `front` from `first` on, unless a way is too long for it.
    fn of<W: Way>(front: &Front<W>, first: usize) -> Option<Self> {
        let n_members = front.hubs.len() - first;
        let (mut all, mut ends) = (
            Vec::with_capacity(n_members * (first + n_members / 2)),
            Vec::with_capacity(n_members),
        );
        for member in first..front.hubs.len() {
            for (ix, hub) in front.hubs[..member].iter().enumerate() {
                let (up, down) = (front.way(member, ix), front.way(ix, member));
                if up.exists() || down.exists() {
                    // These are the only ways that others were added to.
                    let (to_hub, from_hub) = (up.parts(), down.parts());
                    W::new(to_hub).and(W::new(from_hub))?;
                    all.push(Shortcut { label: hub.label, hub_ix: hub.ix, to_hub, from_hub });
                }
            }
            ends.push(all.len() as u32);
        }
        all.shrink_to_fit();
        Some(Self { all, ends, front: None })
    }
}

impl<'a> Elimination<'a> {
    fn new(hierarchy: &'a Hierarchy, older: Option<&'a Shortcuts>) -> Self {
        let edge = |[tail, head, weight, tie]: [u32; 4]| {
            // No tie rule's path goes back along a leg, so that has a rank after all arcs.
            let back = hierarchy.corners().map_or(NO_WAY, |_| [weight, N_RANKS]);
            if hierarchy.vertices[tail as usize].hub_ix > hierarchy.vertices[head as usize].hub_ix {
                (tail as usize, Edge { upper: head, up: [weight, tie], down: back })
            } else {
                (head as usize, Edge { upper: tail, up: back, down: [weight, tie] })
            }
        };
        let (mut first_edges, mut edges) = (
            vec![0_u32; hierarchy.vertices.len() + 1],
            bytemuck::zeroed_vec(hierarchy.exits.len()),
        );
        hierarchy.network.arcs().map(edge).for_each(|(lower, _)| first_edges[lower] += 1);
        (1..first_edges.len()).for_each(|ix| first_edges[ix] += first_edges[ix - 1]);
        hierarchy.network.arcs().map(edge).for_each(|(lower, edge)| {
            first_edges[lower] -= 1;
            edges[first_edges[lower] as usize] = edge;
        });
        Self { hierarchy, edges, first_edges, past: older.map(|it| Past::new(it, hierarchy)) }
    }

    /// `None` if a way is too long for a `W`.
    fn run<W: Way>(&self) -> Option<Found> {
        let mut found = Vec::new();
        self.eliminate::<W>(0, &mut found).map(|_| found)
    }

    /// Adds the shortcuts of a region and all below it to `found`. Returns the ways through it, and its number of vertices.
    fn eliminate<W: Way>(&self, region_ix: usize, found: &mut Found) -> Option<(Front<W>, usize)> {
        if let Some(past) = self
            .past
            .as_ref()
            .filter(|it| it.intact(region_ix).is_some_and(|old| old.front.is_some()))
        {
            past.renumber(self.hierarchy, region_ix, found);
            return Some((found.last()?.1.front.as_ref()?.convert()?, LEAST_TO_KEEP));
        }
        let (region, mut found_by_other) = (&self.hierarchy.regions[region_ix], Vec::new());
        let below = |nth: usize, found: &mut _| match region.children.clone().nth(nth) {
            Some(child_ix) => self.eliminate::<W>(child_ix, found),
            None => Some((Front::new(Vec::new()), 0)),
        };
        let (low, high) = if region.branch.depth() <= DEPTH_FOR_THREADS {
            rayon::join(|| below(0, found), || below(1, &mut found_by_other))
        } else {
            (below(0, found), below(1, found))
        };
        found.append(&mut found_by_other);

        let ((low, n_low), (high, n_high)) = (low?, high?);
        let mut front = self.assemble(region, [low, high])?;
        let (n_around, n_vertices) =
            (front.hubs.len() - region.members.len(), n_low + n_high + region.members.len());
        front.eliminate_from(n_around);
        let mut shortcuts = RegionShortcuts::of(&front, n_around)?;
        front.hubs.truncate(n_around);
        if n_vertices >= LEAST_TO_KEEP && self.hierarchy.network.cells.is_none() {
            shortcuts.front = front.convert();
        }
        found.push((region_ix, Arc::new(shortcuts)));
        Some((front, n_vertices))
    }

    /// The ways through the `halves` of `region` and along the arcs of its members, which come last.
    fn assemble<W: Way>(&self, region: &Region, halves: [Front<W>; 2]) -> Option<Front<W>> {
        let (members, vertex) =
            (self.hierarchy.members(region), |ix: u32| &self.hierarchy.vertices[ix as usize]);
        let edges_of = |ix: u32| {
            &self.edges
                [self.first_edges[ix as usize] as usize..self.first_edges[ix as usize + 1] as usize]
        };
        let mut labels = vec![None; region.hubs.end as usize];
        let ends =
            members.iter().flat_map(|&it| edges_of(it)).map(|edge| &edge.upper).chain(members);
        let all = ends
            .map(|&it| hub_of(vertex(it)))
            .chain(halves.iter().flat_map(|half| half.hubs.iter().copied()));
        all.for_each(|hub| labels[hub.ix as usize] = Some(hub.label));
        let (mut hubs, mut places) = (Vec::with_capacity(64), vec![0; labels.len()]);
        for (ix, label) in (0..).zip(labels).filter_map(|(ix, label)| Some((ix, label?))) {
            places[ix as usize] = hubs.len();
            hubs.push(Hub { ix, label });
        }

        let mut front = Front::new(hubs);
        for half in &halves {
            front.offer_all(
                half,
                &Vec::from_iter(half.hubs.iter().map(|hub| places[hub.ix as usize])),
            );
        }
        for &member in members {
            for edge in edges_of(member) {
                let [lower, upper] =
                    [member, edge.upper].map(|it| places[vertex(it).hub_ix as usize]);
                front.offer(lower, upper, W::new(edge.up)?);
                front.offer(upper, lower, W::new(edge.down)?);
            }
        }
        Some(front)
    }
}

impl<'a> Past<'a> {
    fn new(shortcuts: &'a Shortcuts, hierarchy: &Hierarchy) -> Self {
        let old = &*shortcuts.hierarchy;
        if hierarchy.has_layout_of(old) {
            return Self { shortcuts, intact: with_same_weights(old, hierarchy), hubs: None };
        }
        let Correspondence { counterparts, new_numbers, .. } = Correspondence::new(old, hierarchy);
        let pairs = old.vertices.iter().zip(new_numbers);
        let mut hubs = HashMap::with_capacity_and_hasher(pairs.len(), Default::default());
        hubs.extend(pairs.filter_map(|(old, new)| {
            Some((old.label, hub_of(&hierarchy.vertices[new? as usize])))
        }));
        let intact =
            counterparts.into_iter().map(|it| Some(it.filter(|it| it.is_intact)?.region_ix));
        Self { shortcuts, intact: intact.collect(), hubs: Some(hubs) }
    }

    fn intact(&self, region_ix: usize) -> Option<&Arc<RegionShortcuts>> {
        Some(&self.shortcuts.regions[self.intact[region_ix]?])
    }

    /// Adds the old shortcuts of all below an intact region to `found`, and then its own.
    fn renumber(&self, hierarchy: &Hierarchy, region_ix: usize, found: &mut Found) {
        hierarchy.regions[region_ix]
            .children
            .clone()
            .for_each(|child_ix| self.renumber(hierarchy, child_ix, found));
        let mut own = self.intact(region_ix).expect("all below an intact region is intact").clone();
        if let Some(hubs) = &self.hubs {
            Arc::make_mut(&mut own).renumber(hubs);
        }
        found.push((region_ix, own));
    }
}

/// For two hierarchies of one layout, the index of each region whose shortcuts rest on no new weight.
fn with_same_weights(old: &Hierarchy, new: &Hierarchy) -> Vec<Option<usize>> {
    let mut is_touched = vec![false; new.vertices.len()];
    for (ix, tail) in new.vertices.iter().enumerate() {
        let arcs = tail.first_exit as usize..(tail.first_exit + tail.n_exits) as usize;
        for (arc, was) in new.exits[arcs.clone()].iter().zip(&old.exits[arcs]) {
            if arc.weight != was.weight {
                (is_touched[ix], is_touched[arc.head as usize]) = (true, true);
            }
        }
    }
    let mut intact = vec![None; new.regions.len()];
    for (region_ix, region) in new.regions.iter().enumerate().rev() {
        let is_intact = intact[region.children.clone()].iter().all(Option::is_some)
            && !new.members(region).iter().any(|&it| is_touched[it as usize]);
        intact[region_ix] = is_intact.then_some(region_ix);
    }
    intact
}
