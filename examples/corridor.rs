//! A least-cost corridor on a raster: the cells on some route that costs at most 3% more than the cheapest.

use anyhow::{Context, Result, ensure};
use pathwave::{Charge, Engine, FieldSpec, Request};
use pathwave_io::MapReader;

const SLACK: f64 = 1.03;

fn main() -> Result<()> {
    let raster = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/valley.asc");
    let file = MapReader::default().charge(Charge::Mean).read(raster)?;
    let valley = file.placement.context("the raster has no position")?;
    let scale = file.map.scale().context("its weights are wide")?;
    let [from, to] =
        [[500_100.0, 4_100_700.0], [502_300.0, 4_100_800.0]].map(|at| valley.cell_at_f64(at));

    let mut engine = Engine::new()?;
    let map = engine.add_map(file.map);
    let layer = engine.add_layer(map, file.profile)?;
    let fields = engine.fields(layer, &[FieldSpec::from_source(from), FieldSpec::new(to)])?;
    let (so_far, to_go) = (engine.read_field(&fields[0])?, engine.read_field(&fields[1])?);
    let through = |cell| {
        Some(scale.value_of(so_far.sample(cell).cost?) + scale.value_of(to_go.sample(cell).cost?))
    };

    let least = through(from).context("there is no route")?;
    let paths = engine.solve(layer, &[Request::new(from, to)])?;
    ensure!(paths.iter().flat_map(|path| path.cells()).all(|cell| through(cell) == Some(least)));

    println!("the cheapest route costs {:.0} metres times weight", least * valley.cell_size());
    for y in (0..to_go.height() as i32).step_by(2) {
        let sign = |x| {
            through((x, y).into()).map_or('~', |cost| if cost <= SLACK * least { '#' } else { '.' })
        };
        println!("{}", String::from_iter((0..to_go.width() as i32).map(sign)));
    }
    Ok(())
}
