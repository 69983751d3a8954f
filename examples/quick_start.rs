//! From an array to a path in five calls.

use pathwave::{Engine, Map, Profile, Request};

fn main() -> Result<(), pathwave::Error> {
    // A cell's number is its weight, and 0 is a wall.
    #[rustfmt::skip]
    let map = Map::new(5, 3, &[
        1, 1, 0, 1, 1,
        1, 9, 0, 9, 1,
        1, 1, 1, 1, 1,
    ])?;
    let mut engine = Engine::new()?;
    let map = engine.add_map(map);
    let walker = engine.add_layer(map, Profile::default())?;
    let paths = engine.solve(walker, &[Request::new((0, 0), (4, 0))])?;

    for path in paths.iter() {
        let cells: Vec<_> = path.cells().map(|cell| cell.to_string()).collect();
        println!("{}: {}", path.status(), cells.join(" "));
    }
    Ok(())
}
