use crate::{Extent, ModelError, Point, Rect, limits};

/// The cells along a side of an HPA* cluster, counting the two lines that it shares with its
/// neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterSize(u32);

impl ClusterSize {
    /// The least size, 4.
    pub const MIN: Self = Self(limits::MIN_CLUSTER_SIZE);
    /// The greatest size, 32.
    pub const MAX: Self = Self(limits::MAX_CLUSTER_SIZE);

    /// Clusters of `size` × `size` cells.
    ///
    /// # Errors
    /// Unless `size` is from [`MIN`](Self::MIN) to [`MAX`](Self::MAX).
    pub fn new(size: u32) -> Result<Self, ModelError> {
        let is_valid = (Self::MIN..=Self::MAX).contains(&Self(size));
        is_valid.then_some(Self(size)).ok_or(ModelError::ClusterSize { size })
    }

    /// The size as a number.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl Default for ClusterSize {
    fn default() -> Self {
        Self(32)
    }
}

/// A cluster's place in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cluster(pub u32);

impl Cluster {
    /// The place, as an index.
    #[inline]
    pub const fn ix(self) -> usize {
        self.0 as usize
    }
}

/// The lines that cut a map into clusters. They cross at the clusters' corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    /// The size of the map.
    pub extent: Extent,
    /// The distance from one line to the next.
    pub pitch: u32,
    /// The number of clusters across and down.
    pub grid: Extent,
}

impl Lattice {
    /// The lattice for clusters of `size`.
    pub fn new(extent: Extent, size: ClusterSize) -> Self {
        let pitch = size.get() - 1;
        let count = |cells: u32| (cells - 1).div_ceil(pitch).max(1);
        Self {
            extent,
            pitch,
            grid: Extent { width: count(extent.width), height: count(extent.height) },
        }
    }

    /// Every cluster.
    pub fn clusters(self) -> impl ExactSizeIterator<Item = Cluster> {
        (0..self.grid.area() as u32).map(Cluster)
    }

    /// The cluster in which a path starts or ends at `point`: the last of those that hold it.
    #[inline]
    pub fn home(self, point: Point) -> Cluster {
        let x = (point.x() / self.pitch).min(self.grid.width - 1);
        let y = (point.y() / self.pitch).min(self.grid.height - 1);
        Cluster(y * self.grid.width + x)
    }

    /// The clusters that hold any cell of `rect`, in reading order.
    #[inline]
    pub fn touching(self, rect: Rect) -> impl Iterator<Item = Cluster> {
        let Extent { width, height } = self.grid;
        let first = |at: u32| at.saturating_sub(1) / self.pitch;
        let (right, bottom) = (rect.right.div_ceil(self.pitch), rect.bottom.div_ceil(self.pitch));
        let places = Rect {
            left: first(rect.left),
            top: first(rect.top),
            right: right.min(width),
            bottom: bottom.min(height),
        };
        places.points().map(move |place| Cluster(place.y() * width + place.x()))
    }

    /// The cells of `cluster`, which are fewer along a ragged edge.
    #[inline]
    pub fn rect(self, cluster: Cluster) -> Rect {
        let place = self.place(cluster);
        let (left, top) = (place.x() * self.pitch, place.y() * self.pitch);
        let right = self.extent.width.min(left + self.pitch + 1);
        Rect { left, top, right, bottom: self.extent.height.min(top + self.pitch + 1) }
    }

    /// On a path of up to this many steps, a detour through an entrance would be noticeable.
    pub fn short_query(self) -> u32 {
        self.pitch
    }

    /// The column and the row of `cluster`, which are also those of its first corner.
    #[inline]
    pub(super) fn place(self, cluster: Cluster) -> Point {
        Point::new(cluster.0 % self.grid.width, cluster.0 / self.grid.width)
    }

    /// The number of corners across and down. Those beyond a ragged edge count.
    pub(super) fn corners(self) -> Extent {
        Extent { width: self.grid.width + 1, height: self.grid.height + 1 }
    }
}
