//! 200 round robots are assigned to 200 tasks on a ROS map: all the costs first, and then only the chosen paths.

use anyhow::{Context, Result, ensure};
use pathfinding::prelude::{Matrix, kuhn_munkres_min};
use pathwave::{Algorithm, Cell, Engine, Inflation, Request};
use pathwave_io::MapReader;

const N_ROBOTS: usize = 200;
const METRES_PER_SECOND: f64 = 1.5;

fn main() -> Result<()> {
    let assets = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets");
    let reader = MapReader::default().speed_mask(assets.join("hall-speed.yaml"));
    let file = reader.read(assets.join("hall.yaml"))?;
    let hall = file.placement.context("a ROS map says where it lies")?;
    let inflation = Inflation::new(hall.length(0.7)?, 8.0 * hall.cell_size())?;
    let robot = file.profile.with_radius(hall.length(0.3)?).with_inflation(inflation);

    let mut engine = Engine::new()?;
    let map = engine.add_map(file.map);
    let layer = engine.add_layer(map, robot)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut somewhere = |_| -> Result<Cell> {
        let cell = hall.cell_at([30.0 * rng.f32() - 5.0, 20.0 * rng.f32() - 10.0]);
        engine.nearest_fit(layer, cell)?.context("the robot fits nowhere")
    };
    let places = (0..2 * N_ROBOTS).map(&mut somewhere).collect::<Result<Vec<_>>>()?;
    let (robots, tasks) = places.split_at(N_ROBOTS);

    let costs = engine.cost_matrix(layer, robots, tasks, Algorithm::Auto)?;
    let cost = |(robot, task)| i64::from(costs.get(robot, task).map_or(u32::MAX, |cost| cost.0));
    let (total, chosen) = kuhn_munkres_min(&Matrix::from_fn(N_ROBOTS, N_ROBOTS, cost));

    let trips =
        Vec::from_iter(robots.iter().zip(chosen).map(|(&at, task)| Request::new(at, tasks[task])));
    let paths = engine.solve(layer, &trips)?;
    ensure!(paths.iter().filter_map(|path| Some(i64::from(path.cost()?.0))).sum::<i64>() == total);

    let longest =
        paths.iter().max_by(|a, b| a.length().total_cmp(&b.length())).context("no robots")?;
    let seconds = longest.travel_time(engine.map(map)?, METRES_PER_SECOND / hall.cell_size());
    println!(
        "the longest trip is {:.1} m, and takes {seconds:.1} s:",
        longest.length() * hall.cell_size()
    );
    for pose in longest.poses(1.0 / hall.cell_size())?.map(|pose| hall.pose_of(pose)) {
        println!("  {:6.2?} heading {:.0}°", pose.position, pose.heading().to_degrees());
    }
    Ok(())
}
