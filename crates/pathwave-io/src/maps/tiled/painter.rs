//! Turns layers into walls and weights.

use pathwave_model::Terrain;

use super::element::Element;
use super::tilesets::{Tilesets, Traits};
use super::{Layer, cells, is_marked_solid};
use crate::FileError;

/// The cells of all layers and objects together, so that a small file cannot take long.
const MAX_CELLS_PAINTED: usize = 1 << 28;

pub(super) struct Painter<'a> {
    pub map: &'a Element,
    pub width: usize,
    pub weight_property: &'a str,
    pub tilesets: Tilesets,
    pub walls_come_from_tiles: bool,
    /// Kept apart, because a weight on a higher layer replaces a weight but not a wall.
    pub walls: Vec<bool>,
    pub weights: Vec<u8>,
    pub n_painted: usize,
}

impl Painter<'_> {
    pub fn paint(&mut self, layer: Layer<'_>) -> Result<(), FileError> {
        let element = layer.element;
        match &*element.tag {
            _ if !layer.is_solid && !layer.is_chosen => Ok(()),
            "layer" => self.paint_tiles(layer),
            "objectgroup" => {
                element.all("object").try_for_each(|object| self.paint_object(layer, object))
            }
            "imagelayer" if layer.is_solid => {
                Err(element.error("an image layer cannot hold the walls"))
            }
            _ => Ok(()),
        }
    }

    fn paint_tiles(
        &mut self,
        Layer { element, is_solid, offset, .. }: Layer<'_>,
    ) -> Result<(), FileError> {
        self.count(element, self.walls.len())?;
        let of_layer = Traits::of(element, self.weight_property)?.weight;
        let half_a_tile = [self.map.real("tilewidth")? / 2.0, self.map.real("tileheight")? / 2.0];
        // Drawing a layer a few pixels off is common, and does not change its cells.
        let is_shifted =
            (0..2).any(|axis| offset[axis] != 0.0 && offset[axis].abs() >= half_a_tile[axis]);
        cells::for_each_tile(element, self.walls.len(), |ix, tile| {
            let (is_wall, weight) =
                if is_solid { (true, None) } else { self.meaning(element, tile)? };
            if is_shifted && (is_wall || weight.or(of_layer).is_some()) {
                return Err(element
                    .error("layers that are offset by half a tile or more are not supported"));
            }
            self.set(ix, is_wall, weight.or(of_layer));
            Ok(())
        })
    }

    /// Whether a tile is a wall, and its weight.
    fn meaning(&self, user: &Element, tile: u32) -> Result<(bool, Option<Terrain>), FileError> {
        match self.tilesets.traits(tile)? {
            traits if !self.walls_come_from_tiles => Ok((false, traits.and_then(|it| it.weight))),
            None => Err(user.error(format_args!("tile {tile} is in no tileset"))),
            Some(Traits { is_shaped: true, .. }) => Err(user.error(format_args!("tile {tile} has collision shapes, which are not supported; give it the property `collides`"))),
            Some(Traits { collides, weight, .. }) => Ok((collides == Some(true), weight)),
        }
    }

    /// Paints each cell that a rectangle overlaps.
    fn paint_object(&mut self, layer: Layer<'_>, object: &Element) -> Result<(), FileError> {
        let tile = object
            .attribute("gid")
            .and_then(|gid| gid.parse::<u32>().ok())
            .map(|gid| gid & cells::TILE_BITS);
        let (is_solid_tile, _) = tile
            .filter(|_| !layer.is_solid)
            .map_or(Ok((false, None)), |tile| self.meaning(object, tile))?;
        let Traits { collides, weight, .. } = Traits::of(object, self.weight_property)?;
        let is_wall =
            collides.unwrap_or(layer.is_solid || is_solid_tile || is_marked_solid(object)?);
        let [x, y, width, height, rotation] =
            ["x", "y", "width", "height", "rotation"].map(|name| object.real(name));
        let shape =
            object.children.iter().map(|child| &*child.tag).find(|&tag| tag != "properties");
        let (size, tile_size) =
            ([width?, height?], [self.map.real("tilewidth")?, self.map.real("tileheight")?]);
        let unsupported = match () {
            () if !is_wall && weight.is_none() => return Ok(()),
            () if shape.is_some() => shape,
            () if object.attribute("template").is_some() => Some("template"),
            () if rotation? != 0.0 => Some("rotated"),
            () if self.map.attribute("orientation") == Some("isometric") => Some("isometric"),
            () if size.iter().chain(&tile_size).any(|&side| side <= 0.0) => Some("empty"),
            () => None,
        };
        if let Some(kind) = unsupported {
            return Err(object.error(format_args!(
                "{kind} collision objects are not supported, only upright rectangles"
            )));
        }
        // A tile stands on its lower edge.
        let corner = [x?, y? - if tile.is_some() { size[1] } else { 0.0 }];
        let [columns, rows] =
            [(0, self.width), (1, self.walls.len() / self.width)].map(|(axis, n_cells)| {
                let [from, to] = [0.0, size[axis]]
                    .map(|at| (corner[axis] + layer.offset[axis] + at) / tile_size[axis]);
                from.floor() as usize..(to.ceil() as usize).min(n_cells)
            });
        self.count(object, (1 + columns.len()) * rows.len())?;
        rows.for_each(|y| {
            columns.clone().for_each(|x| self.set(y * self.width + x, is_wall, weight))
        });
        Ok(())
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
