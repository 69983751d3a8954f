//! The maps of the Tiled editor. A cell's terrain is its weight, and 0 is a wall.
//!
//! The `tiled` crate reads no JSON, needs every tileset, and unpacks layers without a limit. So it
//! is the tests' reference, and not the reader.

mod cells;
mod element;
mod json;
mod layers;
mod painter;
mod parse;
mod settings;
mod tilesets;
mod xml;

use std::path::Path;

use pathwave_model::{Map, Profile};

use super::file::MapFile;
use crate::FileError;
use crate::lines::excerpt;
use element::Element;
use layers::Layer;
use painter::{Painter, Walls};
pub(super) use settings::Settings;
use tilesets::Tilesets;

pub(super) fn read(path: &Path, settings: &Settings) -> Result<MapFile, FileError> {
    let (map, refuse) = (&parse::read(path, "map")?, |cause| Err(FileError::new(path, cause)));
    let (size, layers) = (check_kind_and_size(map)?, Layer::all(map, settings)?);
    let has_layer = |name: &str| layers.iter().any(|layer| layer.is_named(name));
    let names = layers.iter().take(20).map(|layer| format!("`{}`", excerpt(layer.element.name())));
    let names = names.collect::<Vec<_>>().join(", ");
    if let Some(name) =
        settings.layers.iter().chain(&settings.collision_layer).find(|name| !has_layer(name))
    {
        return refuse(format!("there is no layer `{name}`, only {names}"));
    }
    let walls =
        if has_layer(settings.collision_layer()) { Walls::ByLayer } else { Walls::ByProperty };
    let tilesets = Tilesets::read(map, settings.weight_property())?;
    match &tilesets.missing {
        Some(error) if walls == Walls::ByProperty || settings.weight_property.is_some() => {
            return Err(error.clone());
        }
        Some(error) => log::info!("{error}; its tiles have no weights"),
        None => {}
    }

    let mut painter = Painter::new(map, size, (&tilesets, walls), settings.weight_property())?;
    painter.paint(&layers)?;
    let has_weights = painter.has_weights() || tilesets.any(|tile| tile.weight.is_some());
    if settings.weight_property.is_some() && !has_weights {
        return refuse(format!("nothing has the property `{}`", settings.weight_property()));
    }
    if walls == Walls::ByProperty
        && !has_weights
        && !painter.has_walls()
        && !tilesets.any(|tile| tile.collides.is_some())
    {
        return refuse(format!(
            "no layer is called `collision`, and no tile has the property `collides`. Name the layer of walls, among {names}"
        ));
    }
    if painter.has_overruled_tiles {
        log::warn!(
            "{}: the walls come from the layer `{}`, so tiles that collide or have collision shapes are open elsewhere",
            path.display(),
            settings.collision_layer()
        );
    }
    let cells = MapFile::new(painter.finish(), Profile::default());
    Ok(MapFile { companions: tilesets.files, ..cells })
}

fn check_kind_and_size(map: &Element) -> Result<[usize; 2], FileError> {
    match (map.attribute("orientation").unwrap_or("orthogonal"), map.attribute("infinite")) {
        (_, Some("1" | "true")) => {
            return Err(map
                .error("infinite maps are not supported; clear Infinite in the map's properties"));
        }
        ("orthogonal" | "isometric", _) => {}
        (other, _) => {
            return Err(map.error(format_args!(
                "{} maps are not supported, only orthogonal and isometric ones",
                excerpt(other)
            )));
        }
    }
    let (width, height) = (map.whole("width")?, map.whole("height")?);
    Map::check_size(width, height)
        .map(|()| [width as usize, height as usize])
        .map_err(|error| map.error(error))
}
