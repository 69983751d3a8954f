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
        let on_cheapest_path = |direction: Direction| {
            let next = layer.extent().neighbour(here, direction)?;
            let rest = cost_to_go(next);
            let adds_up = rest < to_go && to_go - rest == layer.cost_into(next, direction);
            (adds_up && layer.allows(here, direction)).then_some((direction, next, rest))
        };
        let (direction, next, rest) = (Direction::TIE_ORDER.into_iter())
            .find_map(on_cheapest_path)
            .expect("an exact cost comes from a neighbour");
        if heading.replace(direction) != Some(direction) {
            points.push(here);
        }
        (here, to_go) = (next, rest);
    }
    points.push(here);
}
