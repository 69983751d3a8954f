//! What a user of the first release may have kept on disk.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use pathwave::*;
use pathwave_io::{Plane, read_map, read_profile, write_field};

use crate::digest::check;
use crate::fields::chase;
use crate::scene::{FAR, SEALED, Scene, cells, data};

pub fn profile() -> Result<()> {
    let file = read_map(data("yard.map"))?;
    let expected = (file.profile.clone())
        .with_unit_size(2)?
        .with_diagonal_rule(DiagonalRule::OneFree)
        .with_step_costs(StepCosts::new(10, 14)?)
        .with_weight(Terrain(b'W'), Weight::new(3))
        .with_weight(Terrain(b'S'), Weight::BLOCKED)
        .with_weight(Terrain(b'@'), Weight::new(9));
    assert_eq!(read_profile(data("profile.toml"), &file)?, expected);
    check("stored/profile", &expected);
    let robot = read_profile(data("profile-ros.toml"), &read_map(data("yard.yaml"))?)?;
    check("stored/profile-ros", &robot);
    Ok(())
}

/// The file holds `Scent::to_bits` of each cell, row by row and little-endian.
pub fn diffusion(backend: Backend) -> Result<()> {
    let values: Vec<Scent> = fs::read(data("diffusion.bin"))?
        .chunks(8)
        .map(|bytes| Scent::from_bits(u64::from_le_bytes(bytes.try_into()?)).context("no scent"))
        .collect::<Result<_>>()?;
    let Scene { mut engine, layer, .. } = Scene::new(backend)?;
    let (mut restored, mut unbroken) = (engine.diffusion(layer)?, engine.diffusion(layer)?);
    engine.restore_diffusion(&mut restored, &values)?;
    assert!(engine.export_diffusion(&restored)? == values);
    engine.diffuse(&mut unbroken, &chase())?;

    let onward = DiffusionRun::steps(15).with_goal(FAR, 5).with_goal(SEALED, 77);
    for diffusion in [&mut restored, &mut unbroken] {
        engine.diffuse(diffusion, &onward)?;
        let state = (engine.export_diffusion(diffusion)?, engine.read_field(diffusion.field())?);
        check("stored/diffusion", &state);
    }
    Ok(())
}

/// Each plane, written now, must hold what the stored one does.
pub fn field_files(backend: Backend) -> Result<()> {
    let mut engine = Engine::builder().backend(backend).build()?;
    let (width, height) = (7, 5);
    let is_wall = |cell: Cell| cell.x == 3 && cell.y < 3;
    let map = engine.add_map(Map::from_fn(width, height, |cell| Terrain(!is_wall(cell) as u8))?);
    let layer = engine.add_layer(map, Profile::default().with_step_costs(StepCosts::new(2, 3)?))?;
    let spec = FieldSpec::with_starting_costs([((1, 2), Cost(1)), ((5, 2), Cost(2))]);
    let field = engine.field(layer, &spec)?;
    let grid = engine.read_field(&field)?;
    let costs: Vec<_> = cells(width, height).map(|cell| grid.sample(cell).cost).collect();
    let numbers: Vec<_> =
        costs.iter().map(|cost| cost.map_or(f64::INFINITY, |cost| cost.0.into())).collect();

    let folder = tempfile::tempdir()?;
    let planes = [
        ("cost", Plane::Numbers(&numbers)),
        ("direction", Plane::Direction),
        ("goal", Plane::Goal),
    ];
    for (name, plane) in planes {
        for extension in ["csv", "npy"] {
            let file_name = format!("field-{name}.{extension}");
            let written = folder.path().join(&file_name);
            write_field(&written, &grid, plane)?;
            let parse = if extension == "csv" { parse_csv } else { parse_npy };
            for path in [written, data(&file_name)] {
                check(&format!("stored/field-{name}"), &parse(&fs::read(path)?)?);
            }
        }
    }

    // Small costs are also a grid of weights, which is the one way to read a field file back.
    let weights: Vec<_> = costs.iter().map(|cost| cost.map_or(0, |cost| cost.0 as u8)).collect();
    for name in ["field-cost.csv", "field-cost.npy"] {
        assert_eq!(read_map(data(name))?.map, Map::new(width, height, &weights)?);
    }
    Ok(())
}

fn parse_csv(bytes: &[u8]) -> Result<Vec<Vec<f64>>> {
    let row = |line: &str| line.split(',').map(|number| Ok(number.parse()?)).collect();
    std::str::from_utf8(bytes)?.lines().map(row).collect()
}

/// Version 1.0 of NumPy's format, for 5 rows of 7 numbers.
fn parse_npy(bytes: &[u8]) -> Result<Vec<Vec<f64>>> {
    let rest = bytes.strip_prefix(b"\x93NUMPY\x01\x00").context("not a NumPy file")?;
    let (header, body) = rest[2..].split_at(u16::from_le_bytes([rest[0], rest[1]]).into());
    let header = std::str::from_utf8(header)?.replace(' ', "");
    ensure!(header.contains("'fortran_order':False") && header.contains("'shape':(5,7)"));
    let numbers: Result<Vec<f64>> = if header.contains("'<f8'") {
        body.chunks(8).map(|bytes| Ok(f64::from_le_bytes(bytes.try_into()?))).collect()
    } else if header.contains("'<i4'") {
        body.chunks(4).map(|bytes| Ok(i32::from_le_bytes(bytes.try_into()?).into())).collect()
    } else {
        bail!("an unknown type in {header}")
    };
    Ok(numbers?.chunks(7).map(<[f64]>::to_vec).collect())
}
