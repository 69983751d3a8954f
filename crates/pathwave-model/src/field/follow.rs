use crate::{Cost, Direction, FieldWords, FlowCode, Layer, Moves, Point};

/// Follows a field without starting costs from `start`, and returns the cost if a goal is reached.
///
/// The turning points replace what is in `points`. A blocked start is left by the cheapest of
/// `escapes`.
pub fn follow(
    layer: &Layer,
    field: &FieldWords,
    start: Point,
    escapes: Moves,
    points: &mut Vec<Point>,
) -> Option<Cost> {
    let walk = |first: FlowCode, points: &mut Vec<Point>| {
        points.clear();
        let (mut here, mut flow, mut heading, mut cost) = (start, first, None, 0_u32);
        while let Some(direction) = flow.direction() {
            if heading.replace(direction) != Some(direction) {
                points.push(here);
            }
            here = here.step(direction);
            cost = cost.saturating_add(layer.cost_into(here, direction));
            flow = field.flow(here);
        }
        points.push(here);
        (flow == FlowCode::ARRIVED && cost <= Cost::MAX.0).then_some(Cost(cost))
    };
    if escapes.is_empty() {
        return walk(field.flow(start), points);
    }
    let exits = Direction::TIE_ORDER.into_iter().filter(|&direction| escapes.contains(direction));
    let priced =
        exits.map(FlowCode::toward).filter_map(|first| Some((first, walk(first, points)?)));
    let (cheapest, _) = priced.min_by_key(|&(_, cost)| cost)?;
    walk(cheapest, points)
}
