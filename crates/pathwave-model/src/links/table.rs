//! Paths by way of a few links, from the costs of walks alone.
//!
//! Such a path is a walk to a link, a way from link to link, and a walk from the last. The middle is the same
//! for all queries, so it is tabulated, as between the transit nodes of Bast and others, "In Transit to
//! Constant Time Shortest-Path Queries in Road Networks" (2007).

use std::cmp::Ordering;

use multiversion::multiversion;

use super::LinkArc;
use crate::{Direction, Path, PathBuilder, Point, UNREACHED};

/// The costs between the links of a layer. Each table has a row for each link.
#[derive(Debug)]
pub struct LinkCosts {
    links: Vec<LinkArc>,
    /// On foot, from the end of the row's link to the start of each.
    walks: Vec<u32>,
    /// From the start of each link, taking that, to the end of the row's, taking that last.
    ways: Vec<u32>,
}

/// The cheapest paths of one query that take the fewest links, but at least one.
#[derive(Debug)]
pub struct Choices {
    /// What each of them costs.
    pub cost: u32,
    /// The links that each takes.
    pub n_links: usize,
    ends: [Point; 2],
    /// Their walks to links: each from a place, and to the start of a link. Those of each place are together.
    walks: Vec<(Place, LinkArc)>,
    /// The links after which they walk to the goal.
    lasts: Vec<LinkArc>,
}

/// The query's start, or else the end of a link.
type Place = Option<LinkArc>;

impl LinkCosts {
    /// More links than this would make each query slower than a search.
    pub const MAX_LINKS: usize = 512;

    /// `walks` has, for each link, the cost on foot to its start from the end of each.
    pub fn new(links: &[LinkArc], walks: &[Vec<u32>]) -> Self {
        let pairs = || (0..links.len()).flat_map(|row| (0..links.len()).map(move |ix| (row, ix)));
        let direct = |(last, first): (usize, usize)| match first == last {
            true => links[last].cost,
            false => walks[last][first]
                .saturating_add(links[first].cost)
                .saturating_add(links[last].cost),
        };
        let mut ways = Vec::from_iter(pairs().map(direct));
        // Floyd and Warshall's algorithm. Both halves of a way take the link in the middle.
        for (middle, link) in links.iter().enumerate() {
            let to_middle = ways[middle * links.len()..][..links.len()].to_vec();
            for row in ways.chunks_mut(links.len()).filter(|row| row[middle] != UNREACHED) {
                lower(row, &to_middle, row[middle] - link.cost);
            }
        }
        let walks = pairs().map(|(row, ix)| walks[ix][row]).collect();
        Self { links: links.to_vec(), walks, ways }
    }

    /// Its size.
    pub fn bytes_for(n_links: usize) -> u64 {
        8 * (n_links as u64).pow(2)
    }

    /// The paths between `ends` within `bound`, if any takes a link. `firsts` are the costs on foot from the
    /// start to each link, and `lasts` those from each to the goal.
    pub fn choices(
        &self,
        ends: [Point; 2],
        firsts: &[u32],
        lasts: &[u32],
        bound: u32,
    ) -> Option<Choices> {
        let n_links = self.links.len();
        // From the start of each link, taking that.
        let mut to_go = vec![UNREACHED; n_links];
        for (row, &last) in self.ways.chunks(n_links).zip(lasts).filter(|it| *it.1 <= bound) {
            lower(&mut to_go, row, last);
        }
        let cost = firsts.iter().zip(&to_go).map(|(walk, &rest)| walk.saturating_add(rest)).min();
        let cost = cost.filter(|&cost| cost <= bound)?;

        // A breadth-first search over the links on cheapest paths, until one is followed by a walk to the goal.
        let after = |ix: usize| to_go[ix] - self.links[ix].cost;
        let (mut depths, mut walks, mut level) =
            (vec![usize::MAX; n_links], Vec::new(), vec![None]);
        for depth in 0..n_links {
            for place in std::mem::take(&mut level) {
                let (on_foot, left) = place.map_or((firsts, cost), |ix: usize| {
                    (&self.walks[ix * n_links..][..n_links], after(ix))
                });
                for ix in (0..n_links).filter(|&ix| on_foot[ix].saturating_add(to_go[ix]) == left) {
                    level.extend((depths[ix] > depth).then_some(Some(ix)));
                    depths[ix] = depths[ix].min(depth);
                    walks.extend((depths[ix] == depth).then_some((place, ix)));
                }
            }
            if level.iter().flatten().any(|&ix| lasts[ix] == after(ix)) {
                break;
            }
        }
        let ending =
            Vec::from_iter(level.into_iter().flatten().filter(|&ix| lasts[ix] == after(ix)));
        let mut leads_on = vec![false; n_links];
        ending.iter().for_each(|&ix| leads_on[ix] = true);
        let kept = walks.into_iter().rev().filter(|&(place, ix)| {
            place.iter().for_each(|&before| leads_on[before] |= leads_on[ix]);
            leads_on[ix]
        });
        Some(Choices {
            cost,
            n_links: depths[ending[0]] + 1,
            ends,
            walks: kept
                .map(|(place, ix)| (place.map(|it| self.links[it]), self.links[ix]))
                .collect(),
            lasts: ending.into_iter().map(|ix| self.links[ix]).collect(),
        })
    }
}

impl Choices {
    /// The two ends of each walk that [`choose`](Self::choose) may ask for.
    pub fn walks(&self) -> impl Iterator<Item = [Point; 2]> {
        let to_links = self.walks.iter().map(|&(place, link)| [self.point_of(place), link.from]);
        to_links.chain(self.lasts.iter().map(|link| [link.to, self.ends[1]]))
    }

    /// Makes `path` the tie rule's, given that rule's `walk` between any two cells.
    pub fn choose<'a>(&self, walk: impl Fn([Point; 2]) -> Path<'a>, path: &mut PathBuilder) {
        path.restart(self.ends[0]);
        let mut here = None;
        for from_here in self.walks.chunk_by(|a, b| a.0 == b.0).rev() {
            if from_here[0].0 == here {
                let ways =
                    from_here.iter().map(|&(_, it)| (walk([self.point_of(here), it.from]), it));
                let first = ways.min_by(|a, b| order(a.0, b.0).then(a.1.id.cmp(&b.1.id)));
                let (on_foot, link) = first.expect("a chunk is not empty");
                path.walk(on_foot);
                path.take(link);
                here = Some(link);
            }
        }
        path.walk(walk([self.point_of(here), self.ends[1]]));
    }

    fn point_of(&self, place: Place) -> Point {
        place.map_or(self.ends[0], |link| link.to)
    }
}

/// That of two walks from one cell, each followed by a link, which ranks after any move.
fn order(first: Path<'_>, second: Path<'_>) -> Ordering {
    let [first, second] = [first, second]
        .map(|it| it.crossings().map(|(_, step)| Some(Direction::rank(step))).chain([None]));
    let key = |rank: Option<_>| (rank.is_none(), rank);
    first.map(key).cmp(second.map(key))
}

/// Lowers each of `least` to `added` more than its cost in `costs`.
#[multiversion(targets("x86_64+avx2"))]
fn lower(least: &mut [u32], costs: &[u32], added: u32) {
    for (least, &cost) in least.iter_mut().zip(costs) {
        *least = (cost.min(!added) + added).min(*least);
    }
}
