//! Cuts obstacles out of regions, with `i_overlay`. A region is to the left of its rings.

use foldhash::HashMap;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::lattice::{Xz, edges_of};

pub(super) type Ring = Vec<Xz>;

/// The tangents of 1/32 and 3/32 of a turn give the sixteen sides round a unit.
const NARROW: f64 = 0.198_912_367_379_658;
const WIDE: [f64; 2] = [0.847_759_065_022_574, 0.566_454_497_350_522];

/// What is in `region` and in none of `holes`. Crossings are rounded to the lattice.
pub(super) fn difference<'a>(
    region: &[Ring],
    holes: impl IntoIterator<Item = &'a Ring>,
) -> Vec<Ring> {
    let contour = |ring: &Ring| Vec::from_iter(ring.iter().map(|it| IntPoint::new(it.x, it.z)));
    let subject = Vec::from_iter(region.iter().map(contour));
    let clip = Vec::from_iter(holes.into_iter().map(contour));
    let shapes = Overlay::from_subj_and_clip(&subject, &clip)
        .overlay(OverlayRule::Difference, FillRule::NonZero);
    let ring = |contour: Vec<IntPoint>| contour.into_iter().map(|it| Xz::new(it.x, it.y)).collect();
    shapes.into_iter().flatten().map(ring).collect()
}

/// The inside of `ring`, which may run either way round, and cross itself.
pub(super) fn inside(ring: &Ring) -> Vec<Ring> {
    difference(std::slice::from_ref(ring), [])
}

/// Rings that cover all within `radius` of the edges of `ring`, and under 2% more.
pub(super) fn margins(ring: &Ring, radius: f64) -> Vec<Ring> {
    let quarter = [[1.0, NARROW], WIDE, [WIDE[1], WIDE[0]], [NARROW, 1.0]];
    let mut disc = Vec::from_iter(
        quarter.map(|it| it.map(|at| (at * radius).ceil() as i32)).map(|[x, z]| Xz::new(x, z)),
    );
    (0..12).for_each(|ix| disc.push(Xz::new(-disc[ix].z, disc[ix].x)));
    // Each side of the disc goes with the end of the edge that it faces.
    let swept = |(from, to): (Xz, Xz)| {
        let side = |(a, b): (Xz, Xz)| {
            [a, b].map(|it| it + if (to - from).cross(b - a) > 0 { to } else { from })
        };
        edges_of(&disc).flat_map(side).collect()
    };
    if radius > 0.0 { edges_of(ring).map(swept).collect() } else { Vec::new() }
}

/// Strings together `edges`, which close.
pub(super) fn rings_of(edges: impl Iterator<Item = (Xz, Xz)> + Clone) -> Vec<Ring> {
    let mut onward = HashMap::<_, Vec<_>>::default();
    edges.clone().for_each(|(from, to)| onward.entry(from).or_default().push(to));
    let ring = |(first, _)| {
        let points = std::iter::successors(Some(first), |at| onward.get_mut(at)?.pop());
        Vec::from_iter(points.skip(1))
    };
    edges.map(ring).filter(|it| !it.is_empty()).collect()
}

pub(super) fn all_edges(rings: &[Ring]) -> Vec<(Xz, Xz)> {
    rings.iter().flat_map(|ring| edges_of(ring)).collect()
}
