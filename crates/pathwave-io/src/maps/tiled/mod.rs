//! The maps of the Tiled editor. A cell's terrain is its weight, and 0 is a wall.
//!
//! The `tiled` crate reads no JSON, needs every tileset, and unpacks layers without a limit. So it
//! is the tests' reference, and not the reader.

mod canvas;
mod cells;
mod cover;
mod element;
mod grid;
mod json;
mod layers;
mod painter;
mod parse;
mod properties;
mod settings;
mod shape;
mod tile;
mod tilesets;
mod xml;

use std::path::Path;

use pathwave_model::{Map, Profile};

use super::file::MapFile;
use crate::FileError;
use crate::files::Files;
use crate::lines::listed;
use grid::Grid;
use layers::Layer;
use painter::{Painter, WallsBy};
pub(super) use settings::Settings;

/// Parts of the names that walls are given.
const WORDS_FOR_WALLS: [&str; 7] = ["colli", "wall", "solid", "block", "obst", "pass", "walk"];

pub(super) fn read(files: &Files, path: &Path, settings: &Settings) -> Result<MapFile, FileError> {
    let (map, refuse) =
        (&parse::read(files, path, "map")?, |cause| Err(FileError::new(path, cause)));
    if map.attribute("jsonVersion").is_some() {
        return refuse("this is an LDtk project, whose name must end in .ldtk".into());
    }
    let layers = Layer::all(map, settings)?;
    let grid = Grid::of(map, &layers)?;
    let has_layer = |name: &str| layers.iter().any(|layer| layer.is_named(name));
    let layer_names = likeliest_first(layers.iter().map(|layer| layer.element.name()));
    if let Some(name) =
        settings.layers.iter().chain(&settings.collision_layer).find(|name| !has_layer(name))
    {
        return refuse(format!("there is no layer `{name}`, only {layer_names}"));
    }
    let walls = match () {
        () if settings.collision_property.is_some() => WallsBy::Properties,
        () if !settings.collision_tiles.is_empty() => WallsBy::Numbers,
        () if has_layer(settings.collision_layer()) => WallsBy::Layer,
        () => WallsBy::Properties,
    };

    let mut painter = Painter::new(files, map, grid, walls, settings)?;
    painter.paint(&layers)?;
    let Painter { library, canvas, has_overruled_tiles, has_collision_tiles, warnings, .. } =
        painter;
    let true_properties = library.properties.iter().filter(|(_, is_true)| *is_true);
    let true_properties = likeliest_first(true_properties.map(|(name, _)| &**name));
    match (&settings.collision_property, &settings.weight_property) {
        (Some(name), _) if !library.has_property(name) => {
            return refuse(format!(
                "nothing has the property `{name}`; those that are true are {true_properties}"
            ));
        }
        (_, Some(name)) if !library.has_property(name) => {
            return refuse(format!("nothing has the property `{name}`"));
        }
        _ => {}
    }
    warnings.values().for_each(|warning| log::warn!("{warning}"));
    if !settings.collision_tiles.is_empty() && !has_collision_tiles {
        log::warn!("{}: none of the collision tiles is in use", path.display());
    }
    if has_overruled_tiles {
        log::warn!(
            "{}: the walls come from the layer `{}`, so tiles that collide or have collision shapes are open elsewhere",
            path.display(),
            settings.collision_layer()
        );
    }
    if !canvas.has_walls {
        log::warn!(
            "{}: the map has no wall. Name a collision layer ({layer_names}), a collision property ({true_properties}) or the collision tiles",
            path.display()
        );
    }
    let cells =
        MapFile::new(grid.hex.into_iter().fold(canvas.map, Map::with_hexagons), Profile::default());
    Ok(MapFile { placement: grid.placement(), companions: library.files(), ..cells })
}

fn likeliest_first<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| {
        !WORDS_FOR_WALLS.iter().any(|word| name.to_lowercase().contains(word))
    });
    listed(names)
}
