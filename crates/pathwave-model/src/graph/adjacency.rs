use bytemuck::{Pod, Zeroable};

/// A node of a [`Graph`](super::Graph), counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct NodeId(pub u32);

impl NodeId {
    #[doc(hidden)]
    #[inline]
    pub const fn ix(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for NodeId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

/// The far end of an arc, and its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Link {
    pub node: NodeId,
    pub weight: u32,
}

/// The links of each node, in order of their far ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adjacency {
    /// For each node, where its links begin; and finally the number of links.
    pub first_link: Vec<u32>,
    /// Those of all nodes.
    pub links: Vec<Link>,
}

impl Adjacency {
    /// `arcs` must be sorted.
    pub(super) fn new(n_nodes: u32, arcs: &[(NodeId, NodeId, u32)]) -> Self {
        let mut first_link = vec![0; n_nodes as usize + 1];
        arcs.iter().for_each(|&(near, ..)| first_link[near.ix() + 1] += 1);
        (1..first_link.len()).for_each(|ix| first_link[ix] += first_link[ix - 1]);
        Self {
            first_link,
            links: arcs.iter().map(|&(_, node, weight)| Link { node, weight }).collect(),
        }
    }

    /// The same with each arc turned round.
    pub(super) fn reversed(&self) -> Self {
        // Counts become row ends, and then fall to row starts as the rows fill.
        let mut first_link = vec![0; self.first_link.len()];
        self.links.iter().for_each(|link| first_link[link.node.ix()] += 1);
        (1..first_link.len()).for_each(|ix| first_link[ix] += first_link[ix - 1]);
        let mut links = bytemuck::zeroed_vec(self.links.len());
        for node in (0..self.first_link.len() as u32 - 1).rev().map(NodeId) {
            for &Link { node: head, weight } in self.of(node) {
                first_link[head.ix()] -= 1;
                links[first_link[head.ix()] as usize] = Link { node, weight };
            }
        }
        Self { first_link, links }
    }

    /// Where the link between two nodes is, if there is one.
    pub(super) fn place_of(&self, near: NodeId, far: NodeId) -> Option<usize> {
        let ix = self.of(near).binary_search_by_key(&far, |link| link.node).ok()?;
        Some(self.first_link[near.ix()] as usize + ix)
    }

    pub(super) fn set_weight(&mut self, near: NodeId, far: NodeId, weight: u32) {
        let place = self.place_of(near, far).expect("the arc is open");
        self.links[place].weight = weight;
    }

    /// Whether they differ in their weights alone.
    pub(crate) fn has_links_of(&self, other: &Self) -> bool {
        self.first_link == other.first_link
            && self.links.iter().zip(&other.links).all(|(own, other)| own.node == other.node)
    }

    /// The same with each arc both ways, in no order.
    pub fn both_ways(&self) -> Self {
        let nodes = (0..self.first_link.len() as u32 - 1).map(NodeId);
        let mut first_link =
            Vec::from_iter(nodes.clone().map(|it| self.of(it).len() as u32).chain([0]));
        self.links.iter().for_each(|link| first_link[link.node.ix()] += 1);
        (1..first_link.len()).for_each(|ix| first_link[ix] += first_link[ix - 1]);
        let mut links = bytemuck::zeroed_vec(2 * self.links.len());
        for tail in nodes {
            for &Link { node: head, weight } in self.of(tail) {
                for (near, node) in [(tail, head), (head, tail)] {
                    first_link[near.ix()] -= 1;
                    links[first_link[near.ix()] as usize] = Link { node, weight };
                }
            }
        }
        Self { first_link, links }
    }

    /// The links of `node`.
    #[inline]
    pub fn of(&self, node: NodeId) -> &[Link] {
        &self.links[self.first_link[node.ix()] as usize..self.first_link[node.ix() + 1] as usize]
    }
}
