//! Two players cross a map under fog. Each plans round the barricades that it has seen, and no others.

use anyhow::{Context, Result, ensure};
use pathwave::{
    Cell, Engine, LayerId, Length, Map, OverlayEdit, OwnedPath, Profile, Request, Terrain,
};

const SIGHT: u16 = 5;
const CELLS_PER_TICK: f64 = 1.5;

fn main() -> Result<()> {
    let mut engine = Engine::new()?;
    // Everybody knows of the river and its three bridges, but not that two of them are barred.
    let is_water = |Cell { x, y }| (30..34).contains(&x) && ![4, 20, 36].contains(&y);
    let map = engine.add_map(Map::from_fn(64, 40, |cell| Terrain((!is_water(cell)).into()))?);
    let known_to_all = engine.add_layer(map, Profile::default())?;
    let barricades = [Cell::new(31, 4), Cell::new(32, 20)];

    let mut players = Vec::new();
    for (name, start, castle) in [("red", (2, 3), (60, 2)), ("blue", (61, 25), (1, 18))] {
        let view = engine.add_overlay(known_to_all)?;
        let path = plan(&mut engine, view, start.into(), castle.into())?;
        players.push((name, view, castle.into(), path));
    }

    for tick in 1..=100 {
        for (name, view, castle, path) in &mut players {
            let here = path.cell().context("the castle is out of reach")?;
            ensure!(!barricades.contains(&here), "{name} has walked into a barricade");
            let seen = barricades.into_iter().filter(|&it| Length::from(SIGHT).reaches(here, it));
            engine.edit_overlay(*view, &Vec::from_iter(seen.map(OverlayEdit::block)))?;
            if engine.is_cut(*view, path)? {
                *path = plan(&mut engine, *view, here, *castle)?;
                println!(
                    "tick {tick}: {name} turns back at {here}, {:.0} cells to go",
                    path.remaining_length()
                );
            }
            path.advance(CELLS_PER_TICK);
        }
    }
    for (name, _, _, path) in players {
        ensure!(path.next_turn().is_none(), "{name} is still on the way");
        println!("{name} has arrived");
    }
    Ok(())
}

/// A path to any cell beside a castle of 3 x 3 cells.
fn plan(engine: &mut Engine, view: LayerId, start: Cell, castle: Cell) -> Result<OwnedPath> {
    let request = Request::to_rect(start, castle, (castle.x + 2, castle.y + 2)).with_goal_radius(1);
    Ok(engine.solve(view, &[request])?.get(0).context("each request has an answer")?.into())
}
