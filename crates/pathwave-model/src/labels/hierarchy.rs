//! The tree of regions, and where each label lies. It tells the labels' size before they are made.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::ageing::Ageing;
use super::branch::Branch;
use super::corners::Corners;
use super::network::{N_RANKS, Network};
use crate::Point;
use crate::graph::NodeId;

/// Labels are padded to a multiple of this many entries, so that they are made a vector at a time.
pub const LABEL_ALIGNMENT: u32 = 8;

/// What a query needs to know of a vertex.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// The first entry of its label.
    pub label: u32,
    /// The region whose separator it is in.
    pub branch: Branch,
    /// Its own entry in the labels that have it as a hub.
    pub hub_ix: u32,
    /// Where [`Hierarchy::hub_counts`] has those of its ancestors.
    pub first_count: u32,
    /// Its cell or node.
    pub place: Point,
    /// Where its arcs begin.
    pub first_exit: u32,
    /// The number of its arcs.
    pub n_exits: u32,
}

/// An arc. It repeats where its head's label is, so that a walk need not wait to learn that.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Exit {
    pub head: u32,
    pub label: u32,
    pub weight: u32,
}

/// A separator, and all that lies below it.
#[derive(Clone, Debug)]
pub struct Region {
    /// Its place in the tree.
    pub branch: Branch,
    /// The vertices of its separator, in [`Hierarchy::order`]. Their labels follow each other.
    pub members: Range<usize>,
    /// The entries that they have in labels.
    pub hubs: Range<u32>,
    pub(super) children: Range<usize>,
}

/// A [`Network`] that has been cut into regions.
#[derive(Debug)]
pub struct Hierarchy {
    /// What was cut.
    pub network: Arc<Network>,
    /// In the network's order.
    pub vertices: Arc<[Vertex]>,
    /// The arcs of each vertex in turn.
    pub exits: Vec<Exit>,
    /// For each region a zero, and then the number of hubs down to each ancestor and to itself.
    pub hub_counts: Arc<[u32]>,
    /// Level by level, from the root.
    pub regions: Arc<[Region]>,
    /// The vertices, region by region.
    pub order: Arc<[u32]>,
    /// The entries of all labels. Past [`Self::MAX_ENTRIES`], the vertices' `label`s mean nothing.
    pub n_entries: u64,
    /// The length of the longest label.
    pub most_hubs: u32,
    pub(super) ageing: Ageing,
}

impl Vertex {
    /// The arcs that a label's `rank` stands for. That is one, unless the vertex has very many.
    #[inline]
    pub fn exits_of_rank(&self, rank: u32) -> Range<u32> {
        let count = self.n_exits.div_ceil(N_RANKS);
        self.first_exit + rank * count..self.first_exit + self.n_exits.min((rank + 1) * count)
    }
}

impl Exit {
    fn all(network: &Network, vertices: &[Vertex]) -> Vec<Self> {
        let exits = network.exits.links.iter().map(|link| Self {
            head: link.node.0,
            label: vertices[link.node.ix()].label,
            weight: link.weight,
        });
        exits.collect()
    }
}

impl Region {
    /// The padded length of the labels of its members.
    pub fn label_length(&self) -> u32 {
        self.hubs.end.next_multiple_of(LABEL_ALIGNMENT)
    }
}

impl Hierarchy {
    /// The most entries that labels can have, with room to read a little past the last.
    pub const MAX_ENTRIES: u64 = (1 << 32) - (1 << 10);
    /// The most nodes of a graph: a tie-break counts the arcs of two paths together.
    pub const MAX_NODES: u32 = 1 << 23;

    /// Lays out the labels of `network`, whose vertices are in the separators of `branches`.
    pub fn new(network: impl Into<Arc<Network>>, branches: &[Branch]) -> Self {
        let network = network.into();
        let exits_of = |vertex: u32| network.exits.of(NodeId(vertex));
        let mut in_order = Vec::from_iter(0..branches.len() as u32);
        // A walk reads labels again at each hub that it meets, so the busiest vertices go above.
        in_order.sort_by_cached_key(|&ix| (branches[ix as usize], Reverse(exits_of(ix).len())));

        let mut vertices = vec![Vertex::zeroed(); branches.len()];
        let (mut regions, mut order, mut hub_counts) = (Vec::new(), Vec::new(), vec![0]);
        let (mut queue, mut n_entries) = (vec![(Branch::ROOT, &in_order[..], 0..1)], 0);
        while let Some((branch, inside, counts_above)) = queue.get(regions.len()).cloned() {
            let (low, rest) =
                inside.split_at(inside.partition_point(|&ix| branches[ix as usize] < branch));
            let (members, high) =
                rest.split_at(rest.partition_point(|&ix| branches[ix as usize] == branch));
            let (first_hub, first_count) = (hub_counts[counts_above.end - 1], hub_counts.len());
            let hubs = first_hub..first_hub + members.len() as u32;
            hub_counts.extend_from_within(counts_above);
            hub_counts.push(hubs.end);

            let first_child = queue.len();
            let halves =
                branch.children().into_iter().zip([low, high]).filter(|it| !it.1.is_empty());
            queue.extend(
                halves.map(|(child, inside)| (child, inside, first_count..hub_counts.len())),
            );
            let (members_in_order, children) =
                (order.len()..order.len() + members.len(), first_child..queue.len());
            let region = Region { branch, members: members_in_order, hubs, children };
            for (&ix, hub_ix) in members.iter().zip(region.hubs.clone()) {
                vertices[ix as usize] = Vertex {
                    label: n_entries as u32,
                    branch,
                    hub_ix,
                    first_count: first_count as u32,
                    place: network.places[ix as usize],
                    first_exit: network.exits.first_link[ix as usize],
                    n_exits: exits_of(ix).len() as u32,
                };
                n_entries += u64::from(region.label_length());
            }
            order.extend(members);
            regions.push(region);
        }
        let most_hubs = regions.iter().map(Region::label_length).fold(0, u32::max);
        Self {
            exits: Exit::all(&network, &vertices),
            network,
            vertices: vertices.into(),
            hub_counts: hub_counts.into(),
            regions: regions.into(),
            order: order.into(),
            n_entries,
            most_hubs,
            ageing: Ageing::default(),
        }
    }

    /// The same layout for `network`, which has the same arcs at other weights.
    pub(super) fn reweighted(&self, network: Arc<Network>) -> Self {
        Self {
            exits: Exit::all(&network, &self.vertices),
            network,
            vertices: self.vertices.clone(),
            hub_counts: self.hub_counts.clone(),
            regions: self.regions.clone(),
            order: self.order.clone(),
            ageing: self.ageing.clone(),
            ..*self
        }
    }

    /// Whether one is the other, [`reweighted`](Self::reweighted).
    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.vertices, &other.vertices)
    }

    /// The corners, on a layer.
    #[inline]
    pub fn corners(&self) -> Option<&Corners> {
        self.network.corners.as_ref()
    }

    /// The vertices of the separator of `region`.
    pub fn members(&self, region: &Region) -> &[u32] {
        &self.order[region.members.clone()]
    }

    /// The regions of each level in turn. The labels of one level need only those of the levels above.
    pub fn levels(&self) -> impl Iterator<Item = &[Region]> {
        self.regions.chunk_by(|a, b| a.branch.depth() == b.branch.depth())
    }

    /// How many hubs `vertex` shares with those of `branch`. They come first in both labels.
    #[inline]
    pub fn n_shared_hubs(&self, vertex: &Vertex, branch: Branch) -> u32 {
        self.hub_counts[(vertex.first_count + vertex.branch.common(branch).depth() + 1) as usize]
    }

    /// The entries that the separator of `branch` has in the label of `vertex`, which lies in that region.
    #[inline]
    pub fn hubs_of(&self, vertex: &Vertex, branch: Branch) -> Range<usize> {
        let counts = &self.hub_counts[(vertex.first_count + branch.depth()) as usize..];
        counts[0] as usize..counts[1] as usize
    }

    /// The size of the labels: for each way a cost, unless they are equal, and a tie-break.
    pub fn label_bytes(&self) -> u64 {
        let tie_bytes = if self.corners().is_some() { 1 } else { 4 };
        self.n_entries * (2 * tie_bytes + if self.network.is_symmetric { 4 } else { 8 })
    }

    /// Its own size, without the network.
    pub fn n_bytes(&self) -> u64 {
        let tree = size_of_val(&self.hub_counts[..]) + size_of_val(&self.regions[..]);
        Self::least_bytes(&self.network) + tree as u64
    }

    /// That of one for `network`, without its tree of regions.
    pub fn least_bytes(network: &Network) -> u64 {
        let vertices = (size_of::<Vertex>() + size_of::<u32>()) * network.n_vertices();
        (vertices + size_of::<Exit>() * network.exits.links.len()) as u64
    }
}
