use super::entrances::entrances;
use super::{Cluster, ClusterSize, Lattice, Numbering};
use crate::{Cell, Direction, Layer, Point, Rect, landmarks};

/// An entrance of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// Where it is.
    pub point: Point,
    /// Its number in the abstract graph, which no answer depends on.
    pub node: u32,
}

/// The entrances along the north, south, west and east side of a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// A bit for each cell of a side. The corners go with north and south.
    pub masks: [u32; 4],
    /// The node of the first entrance of each side that is not a corner.
    pub first_nodes: [u32; 4],
}

/// The part of a line between two corners.
#[derive(Clone, Copy, Debug, Default)]
struct Segment {
    mask: u32,
    first_node: u32,
}

/// Where the entrances of a layer are, and how they are numbered.
#[derive(Debug)]
pub struct EntranceMap {
    lattice: Lattice,
    /// For each corner, the segments to its east and to its south.
    segments: Vec<[Segment; 2]>,
    outlines: Vec<Outline>,
    /// Corners have the first numbers, in reading order, whether or not they are open.
    nodes: Numbering,
}

impl Outline {
    /// The number of entrances.
    pub fn n_ports(self) -> u32 {
        self.masks.iter().map(|mask| mask.count_ones()).sum()
    }
}

impl EntranceMap {
    /// Finds the entrances of `layer`.
    pub fn new(layer: &Layer, size: ClusterSize) -> Self {
        let lattice = Lattice::new(layer.extent(), size);
        let blank = Outline { masks: [0; 4], first_nodes: [0; 4] };
        let mut entrances = Self {
            lattice,
            segments: vec![[Segment::default(); 2]; lattice.corners().area()],
            outlines: vec![blank; lattice.grid.area()],
            nodes: Numbering::starting_at(lattice.corners().area() as u64),
        };
        entrances.refresh(layer, &[layer.extent().rect()]);
        entrances
    }

    /// Catches up with `layer`, which has changed only inside `changed`, and returns the clusters
    /// that this touches.
    pub fn refresh(&mut self, layer: &Layer, changed: &[Rect]) -> Vec<Cluster> {
        let lattice = self.lattice;
        let mut touched: Vec<_> = changed.iter().flat_map(|&rect| lattice.touching(rect)).collect();
        touched.sort_unstable();
        touched.dedup();
        // A segment that has changed has touched both its clusters, so the later one updates it.
        for place in touched.iter().map(|&cluster| lattice.place(cluster)) {
            let corner = Point::new(place.x() * lattice.pitch, place.y() * lattice.pitch);
            let lines = [(Direction::East, place.y() > 0), (Direction::South, place.x() > 0)];
            let segments = &mut self.segments[lattice.corners().index(place)];
            for (segment, (along, is_shared)) in segments.iter_mut().zip(lines) {
                let mask =
                    if is_shared { entrances(layer, corner, along, lattice.pitch) } else { 0 };
                let first = u64::from(segment.first_node);
                let old = first..first + u64::from(segment.mask.count_ones());
                let first_node = self.nodes.resize(old, mask.count_ones().into()).start as u32;
                *segment = Segment { mask, first_node };
            }
        }
        for &cluster in &touched {
            self.outlines[cluster.ix()] = self.gather_outline(layer, cluster);
        }
        touched
    }

    /// The lines that the entrances lie on.
    #[inline]
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// One more than the greatest number of a node.
    pub fn n_node_numbers(&self) -> usize {
        self.nodes.end() as usize
    }

    /// The entrances of `cluster`, side by side.
    #[inline]
    pub fn outline(&self, cluster: Cluster) -> Outline {
        self.outlines[cluster.ix()]
    }

    /// The entrances of `cluster`, in the order of its [`Outline`]. Ties go by this order.
    pub fn ports(&self, cluster: Cluster) -> impl Iterator<Item = Port> {
        let (outline, place) = (self.outline(cluster), self.lattice.place(cluster));
        let (pitch, corners) = (self.lattice.pitch, self.lattice.corners());
        (0..4).flat_map(move |side| {
            let (mask, far) = (outline.masks[side], side as u32 % 2);
            (0..=pitch).filter(move |offset| mask >> offset & 1 == 1).map(move |offset| {
                let (dx, dy) = if side < 2 { (offset, far * pitch) } else { (far * pitch, offset) };
                let node = if offset % pitch == 0 {
                    corners.index(Point::new(place.x() + offset / pitch, place.y() + far)) as u32
                } else {
                    outline.first_nodes[side] + (mask & !1 & ((1 << offset) - 1)).count_ones()
                };
                Port { point: Point::new(place.x() * pitch + dx, place.y() * pitch + dy), node }
            })
        })
    }

    /// For each of `count` landmarks, the nearest entrance of its cluster that is in its region.
    pub fn landmarks(&self, layer: &Layer, count: usize) -> Vec<Point> {
        let nearest = |place: Point| {
            let ports = self.ports(self.lattice.home(place)).map(|port| port.point);
            let connected = ports.filter(|&it| layer.regions().of(it) == layer.regions().of(place));
            connected.min_by_key(|point| point.steps_to(place)).unwrap_or(place)
        };
        landmarks::places(layer, count)
            .into_iter()
            .map(|it| it.map_or(Point::new(0, 0), nearest))
            .collect()
    }

    fn gather_outline(&self, layer: &Layer, cluster: Cluster) -> Outline {
        let (place, pitch) = (self.lattice.place(cluster), self.lattice.pitch);
        let from = |corner| self.segments[self.lattice.corners().index(corner)];
        let (below, beside) = (place.step(Direction::South), place.step(Direction::East));
        let sides = [from(place)[0], from(below)[0], from(place)[1], from(beside)[1]];
        let is_open = |corner: Point| {
            let cell = Cell::new((corner.x() * pitch) as i32, (corner.y() * pitch) as i32);
            u32::from(layer.standing(cell).is_some())
        };
        let mut masks = sides.map(|side| side.mask);
        for (mask, corner) in masks.iter_mut().zip([place, below]) {
            *mask |= is_open(corner) | is_open(corner.step(Direction::East)) << pitch;
        }
        Outline { masks, first_nodes: sides.map(|side| side.first_node) }
    }
}
