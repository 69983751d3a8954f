//! The plain data, without an engine.

use anyhow::Result;
use glam::Vec2;
use pathwave::*;

use crate::digest::check;
use crate::scene::{FAR, HOME, rough_town};

pub fn cells_and_costs() -> Result<()> {
    assert_eq!([Cell::from((2, -3)), Cell::from([2, -3])], [Cell { x: 2, y: -3 }; 2]);
    let costs = StepCosts::new(10, 14)?;
    assert_eq!((costs.straight(), costs.diagonal(), costs.in_steps(Cost(25))), (10, 14, 2.5));
    assert_eq!((NodeId::from(7), Terrain::from(7)), (NodeId(7), Terrain(7)));
    assert_eq!([Terrain::WALL, Terrain::OPEN], [Terrain(0), Terrain(1)]);

    let agent = Agent::at((2, 3), 5);
    assert_eq!(agent.position(), [5 * Agent::CELL / 2, 7 * Agent::CELL / 2]);
    assert_eq!(Agent::new([-1, Agent::CELL], 5).cell(), Cell::new(-1, 1));
    assert_eq!(Agent::at(HOME, u32::MAX), Agent::at(HOME, Agent::MAX_SPEED));

    assert_eq!(Scent::NONE.log2(), f64::NEG_INFINITY);
    assert_eq!((Scent::from_bits(0), Scent::from_bits(u64::MAX)), (Some(Scent::NONE), None));
    Ok(())
}

pub fn maps() -> Result<()> {
    let mut map = Map::new(3, 2, &[1_u8, 0, 2, 3, 4, 5])?;
    assert_eq!(map, Map::new(3, 2, &[1, 0, 2, 3, 4, 5].map(Terrain))?);
    assert_eq!((map.width(), map.height()), (3, 2));
    map.set_terrain((1, 0), Terrain(9))?;
    assert_eq!((map.terrain((1, 0)), map.terrain((3, 0))), (Some(Terrain(9)), None));
    map.add_thin_wall((0, 0), Side::East)?;
    map.open_move((0, 0), Side::East)?;
    map.close_move((2, 1), Side::North)?;
    assert!(!map.is_closed((0, 0), Side::East) && map.is_closed((1, 0), Side::West));
    assert!(map.is_closed((2, 1), Side::North) && !map.is_closed((2, 0), Side::South));
    check("model/town", &rough_town()?);
    Ok(())
}

pub fn profiles() -> Result<()> {
    let profile = Profile::default()
        .with_weights(|terrain| Weight::new(terrain.0 / 2))
        .with_weight(Terrain(9), Weight::BLOCKED)
        .with_unit_size(3)?
        .with_diagonal_rule(DiagonalRule::OneFree)
        .with_step_costs(StepCosts::new(2, 3)?);
    check("model/profiles", &(Profile::default(), profile));
    Ok(())
}

pub fn placements() -> Result<()> {
    let ground = Placement::new(Vec2::splat(-10.0), 0.5);
    assert_eq!((ground, ground.cell_size()), (Placement::new_f64([-10.0; 2], 0.5), 0.5));
    assert_eq!(ground.cell_at(Vec2::new(-9.2, -10.1)), Cell::new(1, -1));
    assert_eq!(ground.position_of::<Vec2>((1, 0)), Vec2::new(-9.25, -9.75));
    let tank = ground.for_unit(&Profile::default().with_unit_size(2)?);
    assert_eq!(tank.position_of::<[f32; 2]>((1, 0)), [-9.0, -9.5]);
    assert_eq!(ground.with_y_up(4).position_of_f64((1, 0)), [-9.25, -8.25]);

    // Sines differ between platforms in their last bits.
    let turned = ground.with_yaw(std::f64::consts::FRAC_PI_2);
    let [x, y] = turned.position_of_f64((1, 0));
    assert!((x + 10.25).abs() < 1e-9 && (y + 9.25).abs() < 1e-9);
    assert_eq!(turned.cell_at_f64([x, y]), Cell::new(1, 0));
    Ok(())
}

pub fn requests() -> Result<()> {
    let plain = Request::new(HOME, FAR);
    assert_eq!((plain.start(), plain.goals(), plain.cost_limit()), (HOME, &[FAR][..], None));
    assert!(!plain.allows_partial() && !plain.allows_escape());
    let shared: std::sync::Arc<[Cell]> = [HOME, FAR].into();
    let full = Request::to_any([0, 0], shared).with_partial(true).with_escape(true);
    assert!(full.allows_partial() && full.allows_escape() && full.goals() == [HOME, FAR]);
    let limited = full.with_cost_limit(Cost(9));
    assert_eq!(limited.cost_limit(), Some(Cost(9)));
    assert_eq!(limited.with_cost_limit(None).cost_limit(), None);

    let request = GraphRequest::to_any(1, vec![NodeId(2)]).with_cost_limit(Some(Cost(9)));
    assert_eq!((request.start(), request.goals()), (NodeId(1), &[NodeId(2)][..]));
    assert_eq!(request.cost_limit(), Some(Cost(9)));
    Ok(())
}

pub fn defaults_and_names() -> Result<()> {
    assert_eq!((Backend::Auto, Algorithm::Auto, Refinement::Whole), Default::default());
    assert_eq!((Cell::new(0, 0), Cost(0), NodeId(0), Priority(0), Scent::NONE), Default::default());
    assert_eq!((DiagonalRule::BothFree, StepCosts::new(169, 239)?), Default::default());
    assert_eq!((FieldDetail::Full, Flow::Unreached, FrameBudget::Unlimited), Default::default());
    assert_eq!((ClusterSize::new(32)?, Paths::new(), Routes::new()), Default::default());
    assert!(Paths::new().is_empty() && Routes::new().is_empty());

    let statuses = [
        (Status::OutOfBounds, "out_of_bounds", false),
        (Status::StartBlocked, "start_blocked", false),
        (Status::GoalBlocked, "goal_blocked", false),
        (Status::OverLimit, "over_limit", false),
        (Status::CostOverflow, "cost_overflow", false),
        (Status::Found, "found", true),
        (Status::Partial, "partial", true),
        (Status::NoPath, "no_path", false),
    ];
    assert!(statuses.is_sorted());
    for (status, name, has_path) in statuses {
        assert_eq!(
            (status.name(), &*status.to_string(), status.has_path()),
            (name, name, has_path)
        );
    }
    Ok(())
}
