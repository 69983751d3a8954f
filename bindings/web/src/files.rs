//! The map readers of `pathwave_io`, on files in memory.

use js_sys::{Array, Object, Uint8Array};
use pathwave::{Cell, HexLayout};
use pathwave_io::MapReader;
use wasm_bindgen::prelude::*;

use crate::answers::object;
use crate::fault::Result;
use crate::settings::Settings;
use crate::warnings;

#[wasm_bindgen(js_name = readMap)]
pub fn read_map(
    name: &str,
    options: &str,
    names: Vec<String>,
    contents: Vec<Uint8Array>,
) -> Result<Object> {
    let reader = Settings::read(options, |given| {
        let it = MapReader::default().grey_weights(given.switch("greyWeights")?);
        let it = given.take("threshold")?.into_iter().fold(it, MapReader::threshold);
        let it = given
            .take::<String>("collisionLayer")?
            .into_iter()
            .fold(it, MapReader::collision_layer);
        let it = given
            .take::<String>("collisionProperty")?
            .into_iter()
            .fold(it, MapReader::collision_property);
        let it = given.take::<String>("level")?.into_iter().fold(it, MapReader::level);
        let tiles = given.take::<Vec<u32>>("collisionTiles")?.unwrap_or_default();
        let it = it.collision_tiles(tiles.into_iter().map(|id| id..=id));
        let it = given.take::<String>("profile")?.into_iter().fold(it, MapReader::profile);
        Ok(given.take("noData")?.into_iter().fold(it, MapReader::no_data))
    })?;
    let files = names.into_iter().zip(contents.iter().map(Uint8Array::to_vec));
    let (file, warnings) = warnings::of(|| reader.in_memory(files).read(name));
    // The readers' advice names the command's flag.
    let map =
        file.map_err(|it| it.to_string().replace("--nodata=", "noData: "))?.into_weights().map;

    let width = map.width() as i32;
    let cells = (0..width * map.height() as i32).map(|ix| Cell::new(ix % width, ix / width));
    let weights: JsValue = match map.scale() {
        None => Vec::from_iter(cells.flat_map(|it| map.terrain(it)).map(|it| it.0)).into(),
        Some(_) => Vec::from_iter(cells.map(|it| map.weight(it).unwrap_or(0.0))).into(),
    };
    Ok(object! {
        width: map.width(),
        height: map.height(),
        weights: weights,
        hex: map.hex_layout().map(HexLayout::name),
        warnings: Array::from_iter(warnings.iter().map(JsValue::from)),
    })
}
