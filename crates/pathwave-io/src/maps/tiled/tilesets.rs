//! What the tiles of a map mean for a unit.

use std::collections::HashMap;
use std::path::PathBuf;

use pathwave_model::Terrain;

use super::element::Element;
use crate::FileError;
use crate::lines::{excerpt, named_in};
use crate::maps::weights::{no_weight, weight};

/// What a tile, an object or a layer says of itself.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub collides: Option<bool>,
    pub weight: Option<Terrain>,
    /// It has collision shapes, and does not say whether it collides.
    pub is_shaped: bool,
}

impl Traits {
    pub fn of(element: &Element, weight_property: &str) -> Result<Self, FileError> {
        let collides =
            element.property("collides").map(|value| match value.to_lowercase().as_str() {
                "true" | "1" => Ok(true),
                "false" | "0" => Ok(false),
                _ => Err(element.error(format_args!(
                    "`collides` must be true or false, not `{}`",
                    excerpt(value)
                ))),
            });
        let weight = element.property(weight_property).map(|value| {
            value.parse().ok().and_then(weight).ok_or_else(|| element.error(no_weight(value)))
        });
        let is_shaped = collides.is_none()
            && element.all("objectgroup").any(|shapes| shapes.all("object").next().is_some());
        Ok(Self { collides: collides.transpose()?, weight: weight.transpose()?, is_shaped })
    }
}

/// A fault is kept until a tile that it concerns is used.
type Tiles = Result<HashMap<u32, Result<Traits, FileError>>, FileError>;

pub(super) struct Tilesets {
    /// Each with the number of its first tile, in order.
    sets: Vec<(u32, Tiles)>,
    pub files: Vec<PathBuf>,
}

impl Tilesets {
    pub fn read(map: &Element, weight_property: &str) -> Result<Self, FileError> {
        let tiles_of = |set: &Element| {
            set.all("tile")
                .map(|tile| Ok((tile.whole("id")?, Traits::of(tile, weight_property))))
                .collect()
        };
        let (mut sets, mut files) = (Vec::new(), Vec::new());
        for set in map.all("tileset") {
            let tiles = match set
                .attribute("source")
                .map(|source| named_in(&map.source.path, source))
            {
                None => tiles_of(set),
                Some(Err(cause)) => Err(set.error(format_args!("a tileset is missing: {cause}"))),
                Some(Ok(file)) => {
                    let tiles = Element::read(&file, "tileset").and_then(|set| tiles_of(&set));
                    files.push(file);
                    tiles
                }
            };
            sets.push((set.whole("firstgid")?, tiles));
        }
        sets.sort_by_key(|&(first, _)| first);
        Ok(Self { sets, files })
    }

    /// Fails if any tileset could not be read.
    pub fn check(&self) -> Result<(), FileError> {
        self.sets.iter().find_map(|(_, tiles)| tiles.as_ref().err()).cloned().map_or(Ok(()), Err)
    }

    pub fn any(&self, has: impl Fn(&Traits) -> bool) -> bool {
        let mut tiles = self.sets.iter().flat_map(|(_, tiles)| tiles).flat_map(HashMap::values);
        tiles.any(|traits| traits.as_ref().map_or(true, &has))
    }

    /// `None` if the tile is in no tileset that could be read.
    pub fn traits(&self, tile: u32) -> Result<Option<Traits>, FileError> {
        match self.sets[..self.sets.partition_point(|&(first, _)| first <= tile)].last() {
            Some((first, Ok(tiles))) => {
                tiles.get(&(tile - first)).cloned().unwrap_or(Ok(Traits::default())).map(Some)
            }
            _ => Ok(None),
        }
    }
}
