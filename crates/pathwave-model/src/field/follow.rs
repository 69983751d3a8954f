use crate::{Cost, Direction, FieldWords, FlowCode, Layer, Moves, PathBuilder, Point};

/// Follows a field without starting costs from `start`, and returns the cost if a goal is reached.
///
/// The path replaces what is in `path`. A blocked start is left by the cheapest of `escapes`.
pub fn follow(
    layer: &Layer,
    field: &FieldWords,
    start: Point,
    escapes: Moves,
    path: &mut PathBuilder,
) -> Option<Cost> {
    let walk = |mut flow: FlowCode, path: &mut PathBuilder| {
        path.restart(start);
        let (mut here, mut cost) = (start, 0_u32);
        loop {
            if let Some(direction) = flow.direction() {
                path.step(direction);
                here = here.step(direction);
                cost = cost.saturating_add(layer.cost_into(here, direction));
            } else if let Some(link) = field.link(here) {
                path.take(link);
                (here, cost) = (link.to, cost.saturating_add(link.cost));
            } else {
                return (flow == FlowCode::ARRIVED && cost <= Cost::MAX.0).then_some(Cost(cost));
            }
            flow = field.flow(here);
        }
    };
    if escapes.is_empty() {
        return walk(field.flow(start), path);
    }
    let exits = Direction::TIE_ORDER.into_iter().filter(|&direction| escapes.contains(direction));
    let priced = exits
        .map(FlowCode::toward)
        .filter_map(|first| Some((first, walk(first, path)?, path.n_links())));
    let (cheapest, ..) = priced.min_by_key(|&(_, cost, n_links)| (cost, n_links))?;
    walk(cheapest, path)
}
