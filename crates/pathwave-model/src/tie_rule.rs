use crate::{Direction, Layer, Point};

/// Appends the turning points of the one right path from `start`, which costs `cost`.
///
/// At each cell the path takes the first move, in [`Direction::TIE_ORDER`], that lies on a
/// cheapest path. `cost_to_go` must be exact on every such path, and nowhere too low.
pub fn trace(
    layer: &Layer,
    start: Point,
    cost: u32,
    cost_to_go: impl Fn(Point) -> u32,
    points: &mut Vec<Point>,
) {
    let (mut here, mut to_go, mut heading) = (start, cost, None);
    while to_go > 0 {
        let tight = |it| Some((it, tight_move(layer, (here, to_go), it, &cost_to_go)?));
        let (direction, (next, rest)) = (Direction::TIE_ORDER.into_iter())
            .find_map(tight)
            .expect("an exact cost comes from a neighbour");
        if heading.replace(direction) != Some(direction) {
            points.push(here);
        }
        (here, to_go) = (next, rest);
    }
    points.push(here);
}

/// The next cell and its cost to go, if the move in `direction` lies on a cheapest path from `here`.
#[inline]
pub(crate) fn tight_move(
    layer: &Layer,
    (here, to_go): (Point, u32),
    direction: Direction,
    cost_to_go: impl Fn(Point) -> u32,
) -> Option<(Point, u32)> {
    let next = layer.extent().neighbour(here, direction)?;
    let rest = cost_to_go(next);
    let adds_up = rest < to_go && to_go - rest == layer.cost_into(next, direction);
    (adds_up && layer.allows(here, direction)).then_some((next, rest))
}
