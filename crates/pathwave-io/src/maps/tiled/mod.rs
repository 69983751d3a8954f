//! The maps of the Tiled editor. A cell's terrain is its weight, and 0 is a wall.
//!
//! The `tiled` crate reads no JSON, needs every tileset, and unpacks layers without a limit. So it
//! is the tests' reference, and not the reader.

mod cells;
mod element;
mod json;
mod painter;
mod tilesets;
mod xml;

use std::path::Path;

use pathwave_model::{Map, Profile, Terrain};

use super::MapFile;
use crate::FileError;
use crate::lines::excerpt;
use element::Element;
use painter::Painter;
use tilesets::{Tilesets, Traits};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Settings {
    pub collision_layer: Option<String>,
    pub layers: Vec<String>,
    pub weight_property: Option<String>,
}

/// A layer, with what it inherits from its groups.
#[derive(Clone, Copy)]
struct Layer<'a> {
    element: &'a Element,
    /// All that is on it is a wall.
    is_solid: bool,
    /// The properties of what is on it count.
    is_chosen: bool,
    offset: [f64; 2],
}

pub(super) fn read(path: &Path, settings: &Settings) -> Result<MapFile, FileError> {
    let map = &Element::read(path, "map")?;
    let (width, height) = check_kind_and_size(map)?;
    let weight_property = settings.weight_property.as_deref().unwrap_or("weight");
    let collision_layer = settings.collision_layer.as_deref().unwrap_or("collision");
    let mut layers = Vec::new();
    let root = Layer {
        element: map,
        is_solid: false,
        is_chosen: settings.layers.is_empty(),
        offset: [0.0; 2],
    };
    root.gather(settings, collision_layer, &mut layers)?;

    let has_layer = |name: &str| layers.iter().any(|layer| layer.is_named(name));
    let all_names = || {
        layers
            .iter()
            .take(20)
            .map(|layer| format!("`{}`", excerpt(layer.element.name())))
            .collect::<Vec<_>>()
            .join(", ")
    };
    if let Some(name) =
        settings.layers.iter().chain(&settings.collision_layer).find(|name| !has_layer(name))
    {
        return Err(FileError::new(
            path,
            format_args!("there is no layer `{name}`, only {}", all_names()),
        ));
    }
    let (tilesets, walls_come_from_tiles) =
        (Tilesets::read(map, weight_property)?, !has_layer(collision_layer));
    if walls_come_from_tiles || settings.weight_property.is_some() {
        tilesets.check()?;
    }
    let n_cells = width as usize * height as usize;
    let (walls, weights) = (vec![false; n_cells], vec![0; n_cells]);
    let mut painter = Painter {
        map,
        width: width as usize,
        weight_property,
        tilesets,
        walls_come_from_tiles,
        walls,
        weights,
        n_painted: 0,
    };
    layers.iter().try_for_each(|&layer| painter.paint(layer))?;

    let Painter { tilesets, walls, weights, .. } = painter;
    let has_weights =
        weights.iter().any(|&weight| weight > 0) || tilesets.any(|tile| tile.weight.is_some());
    if settings.weight_property.is_some() && !has_weights {
        return Err(FileError::new(
            path,
            format_args!("nothing has the property `{weight_property}`"),
        ));
    }
    if walls_come_from_tiles
        && !has_weights
        && !walls.contains(&true)
        && !tilesets.any(|tile| tile.collides.is_some())
    {
        return Err(FileError::new(
            path,
            format_args!(
                "no layer is called `collision`, and no tile has the property `collides`. Name the layer of walls, among {}",
                all_names()
            ),
        ));
    }
    let mut cells = walls
        .into_iter()
        .zip(weights)
        .map(|(is_wall, weight)| if is_wall { 0 } else { weight.max(1) });
    let cells = Map::from_fn(width, height, |_| Terrain(cells.next().unwrap_or(0)))
        .map_err(|error| map.error(error))?;
    Ok(MapFile { companions: tilesets.files, ..MapFile::new(cells, Profile::default()) })
}

fn check_kind_and_size(map: &Element) -> Result<(u32, u32), FileError> {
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
    Map::check_size(width, height).map(|()| (width, height)).map_err(|error| map.error(error))
}

impl Layer<'_> {
    fn is_named(&self, name: &str) -> bool {
        self.element.name().trim().to_lowercase() == name.trim().to_lowercase()
    }

    /// Adds the layers within this one, from the bottom up.
    fn gather(
        self,
        settings: &Settings,
        collision_layer: &str,
        layers: &mut Vec<Self>,
    ) -> Result<(), FileError> {
        let is_layer = |child: &&Element| {
            matches!(&*child.tag, "layer" | "objectgroup" | "imagelayer" | "group")
        };
        for element in self.element.children.iter().filter(is_layer) {
            let offset = [
                self.offset[0] + element.real("offsetx")?,
                self.offset[1] + element.real("offsety")?,
            ];
            let mut layer = Layer { element, offset, ..self };
            layer.is_chosen |= settings.layers.iter().any(|name| layer.is_named(name));
            layer.is_solid |=
                layer.is_named(collision_layer) || layer.is_chosen && is_marked_solid(element)?;
            layers.push(layer);
            layer.gather(settings, collision_layer, layers)?;
        }
        Ok(())
    }
}

/// By its `collides` property, or else by a class or a name such as `Collisions` or `collider`.
fn is_marked_solid(element: &Element) -> Result<bool, FileError> {
    let marks: &[_] = match &*element.tag {
        "object" => &["type", "class"],
        "objectgroup" => &["name", "class"],
        _ => &[],
    };
    let is_marked = marks
        .iter()
        .filter_map(|mark| element.attribute(mark))
        .any(|mark| mark.to_lowercase().contains("colli"));
    Ok(Traits::of(element, "")?.collides.unwrap_or(is_marked))
}
