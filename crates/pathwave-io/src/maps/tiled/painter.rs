//! Turns layers into walls and weights.

use std::collections::HashSet;

use pathwave_model::{Map, Terrain};

use super::cells;
use super::element::Element;
use super::layers::{Layer, is_marked_solid};
use super::parse;
use super::tilesets::{Tilesets, Traits};
use crate::FileError;
use crate::lines::named_in;

/// The cells of all layers and objects together, so that a small file cannot take long.
const MAX_CELLS_PAINTED: usize = 1 << 27;

/// What says which tiles are walls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Walls {
    ByLayer,
    ByProperty,
}

pub(super) struct Painter<'a> {
    size: [usize; 2],
    tile_size: [f64; 2],
    is_isometric: bool,
    weight_property: &'a str,
    tilesets: &'a Tilesets,
    source: Walls,
    /// Kept apart, because a weight on a higher layer replaces a weight but not a wall.
    walls: Vec<bool>,
    weights: Vec<u8>,
    n_painted: usize,
    harmless_templates: HashSet<String>,
    /// Whether a tile that collides, or has shapes, was passed over for the collision layer.
    pub has_overruled_tiles: bool,
}

impl<'a> Painter<'a> {
    pub fn new(
        map: &Element,
        size: [usize; 2],
        (tilesets, source): (&'a Tilesets, Walls),
        weight_property: &'a str,
    ) -> Result<Self, FileError> {
        Ok(Self {
            size,
            tile_size: [map.real("tilewidth")?, map.real("tileheight")?],
            is_isometric: map.attribute("orientation") == Some("isometric"),
            weight_property,
            tilesets,
            source,
            walls: vec![false; size[0] * size[1]],
            weights: vec![0; size[0] * size[1]],
            n_painted: 0,
            harmless_templates: HashSet::new(),
            has_overruled_tiles: false,
        })
    }

    pub fn paint(&mut self, layers: &[Layer<'_>]) -> Result<(), FileError> {
        let layers = layers.iter().filter(|layer| layer.is_solid || layer.is_chosen);
        for layer in layers.clone().filter(|layer| layer.element.tag == "layer") {
            self.count(layer.element, self.walls.len())?;
        }
        layers.copied().try_for_each(|layer| match &*layer.element.tag {
            "layer" => self.paint_tiles(layer),
            "objectgroup" => {
                layer.element.all("object").try_for_each(|object| self.paint_object(layer, object))
            }
            "imagelayer" if layer.is_solid => {
                Err(layer.element.error("an image layer cannot hold the walls"))
            }
            _ => Ok(()),
        })
    }

    pub fn has_walls(&self) -> bool {
        self.walls.contains(&true)
    }

    pub fn has_weights(&self) -> bool {
        self.weights.iter().any(|&weight| weight > 0)
    }

    pub fn finish(self) -> Map {
        let mut cells = self
            .walls
            .into_iter()
            .zip(self.weights)
            .map(|(is_wall, weight)| if is_wall { 0 } else { weight.max(1) });
        Map::from_fn(self.size[0] as u32, self.size[1] as u32, |_| {
            Terrain(cells.next().unwrap_or(0))
        })
        .expect("the size has been checked")
    }

    fn paint_tiles(
        &mut self,
        Layer { element, is_solid, offset, weight: of_layer, .. }: Layer<'_>,
    ) -> Result<(), FileError> {
        if element.whole("width").is_ok_and(|width| width as usize != self.size[0]) {
            return Err(element.error("it is not as wide as the map"));
        }
        // Drawing a layer a few pixels off is common, and does not change its cells.
        let is_shifted = (0..2)
            .any(|axis| offset[axis] != 0.0 && offset[axis].abs() >= self.tile_size[axis] / 2.0);
        // Neighbours mostly have the same tile.
        let mut last = (0, Traits::default());
        cells::for_each_tile(element, self.walls.len(), |ix, tile| {
            if !is_solid && tile != last.0 {
                last = (tile, self.meaning(element, tile)?);
            }
            let (is_wall, weight) =
                (is_solid || last.1.collides == Some(true), last.1.weight.or(of_layer));
            if is_shifted && (is_wall || weight.is_some()) {
                return Err(element
                    .error("layers that are offset by half a tile or more are not supported"));
            }
            self.set(ix, is_wall, weight);
            Ok(())
        })
    }

    fn meaning(&mut self, user: &Element, tile: u32) -> Result<Traits, FileError> {
        match (self.tilesets.traits(tile)?, self.source) {
            (traits, Walls::ByLayer) => {
                let traits = traits.unwrap_or_default();
                self.has_overruled_tiles |= traits.is_shaped || traits.collides == Some(true);
                Ok(Traits { collides: None, ..traits })
            }
            (None, _) => Err(user.error(format_args!("tile {tile} is in no tileset"))),
            (Some(Traits { is_shaped: true, .. }), _) => Err(user.error(format_args!("tile {tile} has collision shapes, which are not supported; give it the property `collides`"))),
            (Some(traits), _) => Ok(traits),
        }
    }

    /// Paints each cell that a rectangle overlaps.
    fn paint_object(&mut self, layer: Layer<'_>, object: &Element) -> Result<(), FileError> {
        let tile = object
            .attribute("gid")
            .and_then(|gid| gid.parse::<u32>().ok())
            .map(|gid| gid & cells::TILE_BITS);
        let of_tile = tile
            .filter(|_| !layer.is_solid)
            .map_or(Ok(Traits::default()), |tile| self.meaning(object, tile))?;
        let own = Traits::of(object, self.weight_property)?;
        let is_wall = match own.collides {
            Some(collides) => collides,
            None => {
                layer.is_solid
                    || of_tile.collides == Some(true)
                    || is_marked_solid(object)?
                    || self.has_solid_template(object)?
            }
        };
        let weight = own.weight.or(of_tile.weight).or(layer.weight);
        let [x, y, width, height, rotation] =
            ["x", "y", "width", "height", "rotation"].map(|name| object.real(name));
        let (shape, size) = (
            object.children.iter().map(|child| &*child.tag).find(|&tag| tag != "properties"),
            [width?, height?],
        );
        let unsupported = match () {
            // A point has no ground to weigh, so its weight means something else.
            () if !is_wall && (weight.is_none() || shape == Some("point")) => return Ok(()),
            () if shape.is_some() => shape,
            () if object.attribute("template").is_some() => Some("template"),
            () if rotation? != 0.0 => Some("rotated"),
            () if of_tile.is_realigned => Some("realigned"),
            () if self.is_isometric => Some("isometric"),
            () if size.iter().chain(&self.tile_size).any(|&side| side <= 0.0) => Some("empty"),
            () => None,
        };
        if let Some(kind) = unsupported {
            return Err(object.error(format_args!("{kind} objects cannot be walls or have weights, only upright rectangles; choose other layers")));
        }
        // A tile stands on its lower edge.
        let corner = [x?, y? - if tile.is_some() { size[1] } else { 0.0 }];
        let [columns, rows] = [0, 1].map(|axis| {
            let [from, to] = [0.0, size[axis]]
                .map(|at| (corner[axis] + layer.offset[axis] + at) / self.tile_size[axis]);
            from.floor() as usize..(to.ceil() as usize).min(self.size[axis])
        });
        self.count(object, (1 + columns.len()) * rows.len())?;
        rows.for_each(|y| {
            columns.clone().for_each(|x| self.set(y * self.size[0] + x, is_wall, weight))
        });
        Ok(())
    }

    fn has_solid_template(&mut self, object: &Element) -> Result<bool, FileError> {
        let Some(name) =
            object.attribute("template").filter(|&name| !self.harmless_templates.contains(name))
        else {
            return Ok(false);
        };
        let is_solid = match (named_in(&object.source.path, name), self.source) {
            (Ok(file), _) => parse::read(&file, "template")?
                .all("object")
                .try_fold(false, |any, it| Ok(any | is_marked_solid(it)?))?,
            (Err(_), Walls::ByLayer) => false,
            (Err(cause), Walls::ByProperty) => {
                return Err(object.error(format_args!("its template is missing: {cause}")));
            }
        };
        self.harmless_templates.extend((!is_solid).then(|| name.to_owned()));
        Ok(is_solid)
    }

    fn set(&mut self, ix: usize, is_wall: bool, weight: Option<Terrain>) {
        self.walls[ix] |= is_wall || weight == Some(Terrain::WALL);
        if let Some(Terrain(weight)) = weight {
            self.weights[ix] = weight;
        }
    }

    fn count(&mut self, element: &Element, n_cells: usize) -> Result<(), FileError> {
        self.n_painted += n_cells;
        if self.n_painted > MAX_CELLS_PAINTED {
            return Err(element.error(format_args!(
                "the layers and objects cover over {MAX_CELLS_PAINTED} cells in all"
            )));
        }
        Ok(())
    }
}
