//! What the tiles of a map mean for a unit.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use pathwave_model::Terrain;

use super::element::Element;
use super::parse;
use crate::FileError;
use crate::lines::{excerpt, named_in};
use crate::maps::weights::{no_weight, weight};

const MAX_TILESETS: usize = 1024;

/// What a tile, an object or a layer says of itself.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub collides: Option<bool>,
    pub weight: Option<Terrain>,
    /// It has collision shapes, and does not say whether it collides.
    pub is_shaped: bool,
    /// As an object, it does not stand on its lower left corner.
    pub is_realigned: bool,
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
        Ok(Self {
            collides: collides.transpose()?,
            weight: weight.transpose()?,
            is_shaped,
            is_realigned: false,
        })
    }
}

#[derive(Debug)]
struct Tileset {
    /// A fault is kept until its tile is used.
    tiles: HashMap<u32, Result<Traits, FileError>>,
    /// Unless its tiles have images of their own, whose numbers can have gaps.
    n_tiles: Option<u32>,
}

pub(super) struct Tilesets {
    /// Each with the number of its first tile, in order.
    sets: Vec<(u32, Option<Rc<Tileset>>)>,
    /// The error for the first whose file is not there.
    pub missing: Option<FileError>,
    pub files: Vec<PathBuf>,
}

impl Tileset {
    fn new(set: &Element, weight_property: &str) -> Result<Rc<Self>, FileError> {
        let is_realigned =
            !matches!(set.attribute("objectalignment"), None | Some("unspecified" | "bottomleft"));
        let traits = |tile| {
            Traits::of(tile, weight_property).map(|traits| Traits { is_realigned, ..traits })
        };
        let tiles = set
            .all("tile")
            .map(|tile| Ok((tile.whole("id")?, traits(tile))))
            .collect::<Result<_, _>>()?;
        let is_one_image = set.whole("columns").is_ok_and(|columns| columns > 0);
        Ok(Rc::new(Self { tiles, n_tiles: set.whole("tilecount").ok().filter(|_| is_one_image) }))
    }
}

impl Tilesets {
    pub fn read(map: &Element, weight_property: &str) -> Result<Self, FileError> {
        let (mut sets, mut by_file, mut missing) = (Vec::new(), BTreeMap::new(), None);
        for set in map.all("tileset") {
            if sets.len() == MAX_TILESETS {
                return Err(set.error(format_args!("there are over {MAX_TILESETS} tilesets")));
            }
            let tiles =
                match set.attribute("source").map(|source| named_in(&map.source.path, source)) {
                    None => Some(Tileset::new(set, weight_property)?),
                    Some(Err(cause)) => {
                        missing.get_or_insert_with(|| {
                            set.error(format_args!("a tileset is missing: {cause}"))
                        });
                        None
                    }
                    Some(Ok(file)) => Some(Rc::clone(
                        match by_file.entry(file.canonicalize().unwrap_or(file.clone())) {
                            Entry::Occupied(entry) => entry.into_mut(),
                            Entry::Vacant(entry) => entry.insert(Tileset::new(
                                &parse::read(&file, "tileset")?,
                                weight_property,
                            )?),
                        },
                    )),
                };
            sets.push((set.whole("firstgid")?, tiles));
        }
        sets.sort_by_key(|&(first, _)| first);
        Ok(Self { sets, missing, files: by_file.into_keys().collect() })
    }

    pub fn any(&self, has: impl Fn(&Traits) -> bool) -> bool {
        let mut tiles =
            self.sets.iter().flat_map(|(_, set)| set).flat_map(|set| set.tiles.values());
        tiles.any(|traits| traits.as_ref().map_or(true, &has))
    }

    /// `None` if the tile is in no tileset that is there.
    pub fn traits(&self, tile: u32) -> Result<Option<Traits>, FileError> {
        match self.sets[..self.sets.partition_point(|&(first, _)| first <= tile)].last() {
            Some((first, Some(set))) if set.n_tiles.is_none_or(|count| tile - first < count) => {
                set.tiles.get(&(tile - first)).cloned().unwrap_or(Ok(Traits::default())).map(Some)
            }
            _ => Ok(None),
        }
    }
}
