//! The graph that labels are made for: a graph as it is, or the corners of a layer or a mesh.

use std::hash::Hasher;

use bytemuck::cast;

use super::corners::Corners;
use crate::digraph::Digraph;
use crate::graph::{Adjacency, Graph, NodeId};
use crate::mesh::Windows;
use crate::{Layer, Point, Rect, Space};

/// Beside each cost, a label has a *tie-break*. Its lowest bits are the rank of the first arc. On a
/// graph the others count the arcs.
pub const RANK_BITS: u32 = 8;
/// A vertex with more arcs than this has several of them to a rank.
pub const N_RANKS: u32 = AT_HUB - 1;
/// The rank in a hub's label for itself.
pub const AT_HUB: u32 = (1 << RANK_BITS) - 1;

/// Vertices, and their arcs in the order of the tie rule.
#[derive(Debug, PartialEq, Eq)]
pub struct Network {
    /// What a path shows for each vertex: a cell or a node.
    pub(super) places: Vec<Point>,
    /// For a mesh, about where each vertex is.
    pub(super) cells: Option<Vec<Point>>,
    /// For a mesh, unless they are too many.
    pub windows: Option<Windows>,
    /// The arcs of each vertex.
    pub exits: Adjacency,
    /// For a layer. A unit can go back along any arc there, though never on the tie rule's path.
    pub corners: Option<Corners>,
    /// Whether the cost from a hub is always that to it.
    pub is_symmetric: bool,
}

/// How a network differs from an older one.
pub(super) struct Changes {
    /// For each old vertex.
    pub new_numbers: Vec<Option<u32>>,
    /// For each vertex, whether it is new, or is an end of an arc of one whose arcs have changed.
    pub is_touched: Vec<bool>,
}

/// A space that can have labels.
pub trait Labelled: Space {
    /// About what its network takes to work out, if that can be out of all proportion to its own size.
    fn network_bytes(&self) -> Option<u64> {
        None
    }

    /// Works out its network, with parallel iterators. What only speeds up queries is left out if `room`
    /// bytes are too few.
    fn network(&self, room: u64) -> Network;

    /// The same, from that of a version which differs only in `changes`.
    fn network_after(&self, _old: &Network, _changes: &[Self::Change]) -> Network {
        self.network(0)
    }

    /// Feeds `hasher` all that its paths depend on, alike on every platform.
    fn fingerprint(&self, hasher: &mut impl Hasher);
}

impl Labelled for Layer {
    fn network(&self, _: u64) -> Network {
        Network::of(Corners::new(self))
    }

    fn network_after(&self, old: &Network, changed: &[Rect]) -> Network {
        old.corners
            .as_ref()
            .map_or_else(|| self.network(0), |it| Network::of(it.after(self, changed)))
    }

    fn fingerprint(&self, hasher: &mut impl Hasher) {
        let (extent, profile) = (self.extent(), self.profile());
        let (costs, size) = (profile.step_costs(), profile.unit_size());
        for number in [extent.width, extent.height, costs.straight(), costs.diagonal(), size] {
            hasher.write(&number.to_le_bytes());
        }
        for row in self.nodes().chunks(extent.width as usize) {
            hasher.write(&Vec::from_iter(row.iter().map(|node| node.weight)));
        }
    }
}

impl Labelled for Graph {
    fn network(&self, _: u64) -> Network {
        let (places, is_symmetric) =
            (self.nodes().map(cast).collect(), self.exits() == self.entries());
        Network {
            places,
            cells: None,
            windows: None,
            exits: self.exits().clone(),
            corners: None,
            is_symmetric,
        }
    }

    fn fingerprint(&self, hasher: &mut impl Hasher) {
        let Adjacency { first_link, links } = self.exits();
        for numbers in [first_link, bytemuck::cast_slice::<_, u32>(links)] {
            hasher.write(&Vec::from_iter(numbers.iter().flat_map(|it| it.to_le_bytes())));
        }
    }
}

impl Network {
    fn of(corners: Corners) -> Self {
        let places = corners.each.iter().map(|corner| corner.point).collect();
        Self {
            exits: corners.arcs(),
            places,
            cells: None,
            windows: None,
            corners: Some(corners),
            is_symmetric: true,
        }
    }

    /// A graph whose arcs all have an equal one back, and whose nodes are about at `cells`.
    pub(crate) fn in_plane(exits: Adjacency, cells: Vec<Point>, windows: Option<Windows>) -> Self {
        let places = (0..cells.len() as u32).map(cast).collect();
        Self { exits, places, cells: Some(cells), windows, corners: None, is_symmetric: true }
    }

    pub(super) fn changes_from(&self, old: &Self) -> Changes {
        // The places of both are in order.
        let (mut places, mut is_touched) =
            ((0..).zip(&self.places).peekable(), vec![true; self.n_vertices()]);
        let new_numbers = Vec::from_iter(old.places.iter().map(|place| {
            while places.next_if(|&(_, other)| other < place).is_some() {}
            places.next_if(|&(_, other)| other == place).map(|(number, _)| number)
        }));
        new_numbers.iter().flatten().for_each(|&number: &u32| is_touched[number as usize] = false);
        let added =
            Vec::from_iter((0..self.n_vertices() as u32).filter(|&it| is_touched[it as usize]));
        let links_of = |number: u32| {
            self.exits.of(NodeId(number)).iter().map(|link| (Some(link.node.0), link.weight))
        };
        let mut touch =
            |end: Option<u32>| end.into_iter().for_each(|it| is_touched[it as usize] = true);
        added.into_iter().flat_map(links_of).for_each(|(head, _)| touch(head));
        for (vertex, &number) in (0..).zip(&new_numbers) {
            let before = old
                .exits
                .of(NodeId(vertex))
                .iter()
                .map(|link| (new_numbers[link.node.ix()], link.weight));
            if number.is_none_or(|number| !before.clone().eq(links_of(number))) {
                before
                    .chain(number.into_iter().flat_map(links_of))
                    .for_each(|(head, _)| touch(head));
                touch(number);
            }
        }
        Changes { new_numbers, is_touched }
    }

    /// An edge both ways for each arc.
    pub(super) fn undirected(&self) -> Digraph {
        let mut edges = Vec::with_capacity(2 * self.exits.links.len());
        for tail in 0..self.n_vertices() as u32 {
            edges.extend(
                self.exits
                    .of(NodeId(tail))
                    .iter()
                    .flat_map(|it| [(tail, it.node.0), (it.node.0, tail)]),
            );
        }
        Digraph::new(self.n_vertices() as u32, &edges).without_repeats()
    }

    /// Its size.
    pub fn n_bytes(&self) -> u64 {
        let arcs = size_of_val(&self.exits.first_link[..]) + size_of_val(&self.exits.links[..]);
        self.windows.as_ref().map_or(0, Windows::n_bytes)
            + (self.corners.as_ref().map_or(0, Corners::n_bytes)
                + size_of_val(&self.places[..])
                + arcs) as u64
    }

    /// The number of vertices.
    pub fn n_vertices(&self) -> usize {
        self.places.len()
    }

    /// Each arc, as its tail, its head, its weight and its tie-break.
    pub(super) fn arcs(&self) -> impl Iterator<Item = [u32; 4]> + Clone {
        let one_arc = u32::from(self.corners.is_none()) << RANK_BITS;
        (0..self.n_vertices() as u32).flat_map(move |tail| {
            let links = self.exits.of(NodeId(tail));
            let arcs_per_rank = (links.len() as u32).div_ceil(N_RANKS);
            (0..).zip(links).map(move |(ix, link)| {
                [tail, link.node.0, link.weight, one_arc | (ix / arcs_per_rank)]
            })
        })
    }
}
