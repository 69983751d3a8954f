//! For each triangle, the cones of sight from corners that pass through it.
//!
//! They are found with the arcs anyway. With them, the corners that a point sees take two products each,
//! and no expansion. Euclidean Hub Labelling (Du, Shen and Cheema, 2023) keeps such lists for the squares
//! of a grid, and labels in them too.

use multiversion::multiversion;

use super::lattice::Xz;
use super::spot::Spot;
use super::triangulation::Triangulation;
use super::visibility::Cone;

/// The part of a triangle that a corner sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Window {
    right: Xz,
    left: Xz,
    /// Above the two lowest bits, which are set for the rays that are not clear.
    corner_and_rays: u32,
}

impl Window {
    /// Without a cone it is the whole triangle.
    pub fn new(corner: u32, cone: Option<&Cone>) -> Self {
        cone.map_or(
            Self { corner_and_rays: corner << 2, ..Self::default() },
            |Cone { right, left, .. }| Self {
                right: right.direction,
                left: left.direction,
                corner_and_rays: corner << 2
                    | u32::from(!right.is_clear) << 1
                    | u32::from(!left.is_clear),
            },
        )
    }
}

/// Those of all triangles, each in the order of their corners.
#[derive(Debug, PartialEq, Eq)]
pub struct Windows {
    firsts: Vec<u32>,
    each: Vec<Window>,
    corners: Vec<Xz>,
}

impl Windows {
    /// The most that are worth having within `room` bytes. A mesh that has more goes without.
    pub(super) fn most_within(room: u64) -> usize {
        // Each is held twice for a while, and the labels need most of the room.
        (room / 2 / (2 * size_of::<Window>() as u64 + 4)).min(1 << 24) as usize
    }

    /// From the triangle and the window of each, in the order of their corners.
    pub(super) fn new<'a>(
        mesh: &Triangulation,
        windows: impl Iterator<Item = &'a (u32, Window)> + Clone,
    ) -> Self {
        let mut firsts = vec![0; mesh.soup.triangles.len() + 2];
        windows.clone().for_each(|&(triangle, _)| firsts[triangle as usize + 2] += 1);
        (1..firsts.len()).for_each(|ix| firsts[ix] += firsts[ix - 1]);
        let mut each = vec![Window::default(); firsts[firsts.len() - 1] as usize];
        for &(triangle, window) in windows {
            let place = &mut firsts[triangle as usize + 1];
            each[*place as usize] = window;
            *place += 1;
        }
        Self { firsts, each, corners: mesh.corners.iter().map(|it| it.at).collect() }
    }

    /// Their size.
    pub fn n_bytes(&self) -> u64 {
        (size_of_val(&self.firsts[..])
            + size_of_val(&self.each[..])
            + size_of_val(&self.corners[..])) as u64
    }

    /// Adds to `corners` those that see `spot`, taut or not, some of them twice.
    #[inline]
    pub(super) fn add_seen(&self, mesh: &Triangulation, spot: Spot, corners: &mut Vec<u32>) {
        mesh.for_each_holder(spot, |triangle| {
            let [first, end] = [0, 1].map(|ix| self.firsts[triangle as usize + ix] as usize);
            add_seeing(&self.each[first..end], &self.corners, spot.at, corners);
        });
    }
}

/// Which windows hold the point is hard to predict, so each is written, and only those are counted.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn add_seeing(windows: &[Window], positions: &[Xz], at: Xz, corners: &mut Vec<u32>) {
    let mut count = corners.len();
    corners.resize(count + windows.len(), 0);
    for &Window { right, left, corner_and_rays } in windows {
        let direction = at - positions[(corner_and_rays >> 2) as usize];
        let is_within = (right.cross(direction) >= i64::from(corner_and_rays >> 1 & 1))
            & (direction.cross(left) >= i64::from(corner_and_rays & 1));
        corners[count] = corner_and_rays >> 2;
        count += usize::from(is_within);
    }
    corners.truncate(count);
}
