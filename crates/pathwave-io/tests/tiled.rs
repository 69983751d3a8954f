//! Tiled's maps, in XML and in JSON.

mod desk;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use desk::{assert_fault, saved};
use flate2::write::{GzEncoder, ZlibEncoder};
use pathwave_io::{FileError, MapReader};

/// Tile 1 is a wall, 2 has weight 5, 3 says nothing, and 4 has a shape.
const TILES: &str = r#"<tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
<tile id="1"><properties><property name="Weight" type="int" value="5"/></properties></tile>
<tile id="3"><objectgroup><object id="1" x="0" y="0" width="4" height="4"/></objectgroup></tile>"#;
const JSON_TILES: &str = r#""tiles": [{"id": 0, "properties": [{"name": "collides", "type": "bool", "value": true}]},
{"id": 1, "properties": [{"name": "weight", "type": "float", "value": 5.0}]}]"#;
const FLIPPED: [u32; 6] = [0, 0x8000_0001, 2, 0x6000_0003, 0, 1];
const WEIGHTS: [u8; 6] = [1, 0, 5, 1, 1, 0];

fn tmx(body: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16" infinite="0">
<tileset firstgid="1" name="all" tilewidth="16" tileheight="16" tilecount="4" columns="0">{TILES}</tileset>
{body}
</map>"#
    )
}

fn layer(name: &str, tiles: &str) -> String {
    format!(
        r#"<layer name="{name}" width="3" height="2"><data encoding="csv">{tiles}</data></layer>"#
    )
}

fn tmj(layers: &str, tileset: &str) -> String {
    format!(
        "{{\"type\": \"map\", \"width\": 3, \"height\": 2, \"tilewidth\": 16, \"tileheight\": 16,\n\"layers\": [{layers}],\n\"tilesets\": [{{\"firstgid\": 1, {tileset}}}]}}"
    )
}

fn read_with(reader: MapReader, name: &str, text: &str) -> Result<Vec<u8>, FileError> {
    let (folder, path) = saved(name, text);
    std::fs::write(folder.path().join("set.tsx"), format!("<tileset>{TILES}</tileset>")).unwrap();
    std::fs::write(folder.path().join("set.tsj"), format!("{{{JSON_TILES}}}")).unwrap();
    std::fs::write(
        folder.path().join("rock.tx"),
        r#"<template><object class="Collider"/></template>"#,
    )
    .unwrap();
    let map = reader.read(path)?.map;
    Ok((0..6).map(|ix| map.terrain((ix % 3, ix / 3)).unwrap().0).collect())
}

fn read(body: &str) -> Result<Vec<u8>, FileError> {
    read_with(MapReader::default(), "a.tmx", &tmx(body))
}

fn packed(compression: &str, tiles: &[u32]) -> String {
    let bytes: Vec<_> = tiles.iter().flat_map(|tile| tile.to_le_bytes()).collect();
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Default::default()).write_all(&bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Default::default()).write_all(&bytes).unwrap(),
        "zstd" => ruzstd::encoding::compress(
            &*bytes,
            &mut out,
            ruzstd::encoding::CompressionLevel::Fastest,
        ),
        _ => out = bytes,
    }
    BASE64_STANDARD.encode(out)
}

fn packed_layer(compression: &str, tiles: &[u32]) -> String {
    let data = packed(compression, tiles);
    format!("<layer name=\"a\" width=\"3\" height=\"2\"><data encoding=\"base64\" compression=\"{compression}\">\n {data}\n</data></layer>").replace(" compression=\"\"", "")
}

#[test]
fn every_encoding_gives_the_same_map() {
    let from_json = |data: &str, tileset| {
        read_with(
            MapReader::default(),
            "a.tmj",
            &tmj(&format!(r#"{{"type": "tilelayer", {data}}}"#), tileset),
        )
    };
    for compression in ["", "zlib", "gzip", "zstd"] {
        assert_eq!(read(&packed_layer(compression, &FLIPPED)).unwrap(), WEIGHTS);
        let data = format!(
            r#""encoding": "base64", "compression": "{compression}", "data": "{}""#,
            packed(compression, &FLIPPED).replace('/', "\\/")
        );
        assert_eq!(from_json(&data, JSON_TILES).unwrap(), WEIGHTS);
    }
    for tileset in [JSON_TILES, r#""source": "set.tsx""#, r#""source": ".\\set.tsj""#] {
        assert_eq!(from_json(&format!(r#""data": {FLIPPED:?}"#), tileset).unwrap(), WEIGHTS);
    }
    let cells = FLIPPED.map(|tile| format!(r#"<tile gid="{tile}"/>"#).replace(r#" gid="0""#, ""));
    assert_eq!(
        read(&format!("<group><layer><data>\r\n{}</data></layer></group>", cells.join("\r\n")))
            .unwrap(),
        WEIGHTS
    );
}

#[test]
fn random_layers_are_read_as_the_tiled_crate_reads_them() {
    let mut dice = fastrand::Rng::with_seed(1);
    for compression in ["", "zlib", "gzip"].repeat(20) {
        let body = [(); 3]
            .map(|()| {
                packed_layer(compression, &[(); 6].map(|()| dice.u32(..4) | dice.u32(..8) << 29))
            })
            .concat();
        let map = tiled::Loader::new().load_tmx_map(&saved("a.tmx", tmx(&body)).1).unwrap();
        let weight = |ix: i32| {
            let tiles = map
                .layers()
                .filter_map(|layer| layer.as_tile_layer()?.get_tile(ix % 3, ix / 3)?.get_tile());
            let names: Vec<_> =
                tiles.flat_map(|tile| tile.properties.clone().into_keys()).collect();
            if names.contains(&"collides".into()) {
                0
            } else if names.is_empty() {
                1
            } else {
                5
            }
        };
        assert_eq!(read(&body).unwrap(), (0..6).map(weight).collect::<Vec<_>>());
    }
}

#[test]
fn a_collision_layer_needs_no_tilesets() {
    let (missing, ground) =
        (r#"<tileset firstgid="9" source="gone.tsx"/>"#, layer("Ground", "1,2,9,4,0,0"));
    assert_eq!(
        read(&[missing, &ground, &layer("COLLISION", "0,0,0,0,9,3")].concat()).unwrap(),
        [1, 5, 1, 1, 0, 0]
    );
    assert_fault(read(&[missing, &ground].concat()), Some(6), "gone.tsx");
    let with = |reader| read_with(reader, "a.tmx", &tmx(&[missing, &ground].concat()));
    assert_eq!(with(MapReader::default().collision_layer("ground")).unwrap(), [0, 0, 0, 0, 1, 1]);
    assert_fault(
        with(MapReader::default().collision_layer("Walls")),
        None,
        "no layer `Walls`, only `Ground`",
    );
}

#[test]
fn layers_and_the_weight_s_property_can_be_chosen() {
    let text = tmx(&(layer("Floor", "1,2,0,0,0,0") + &layer("Roof", "0,0,1,0,0,0")));
    let with = |reader, text: &str| read_with(reader, "a.tmx", text);
    assert_eq!(with(MapReader::default(), &text).unwrap(), [0, 5, 0, 1, 1, 1]);
    assert_eq!(with(MapReader::default().layers(["floor"]), &text).unwrap(), [0, 5, 1, 1, 1, 1]);
    let by_cost = || MapReader::default().weight_property("cost");
    assert_eq!(with(by_cost(), &text.replace("Weight", "cost")).unwrap(), [0, 5, 0, 1, 1, 1]);
    assert_fault(with(by_cost(), &text), None, "nothing has the property `cost`");
}

#[test]
fn rectangles_are_walls_and_other_shapes_are_refused() {
    let objects = |layer, object| {
        read(&format!(
            "<objectgroup name=\"{layer}\">\n<object id=\"7\" {object}</object></objectgroup>"
        ))
    };
    assert_eq!(
        objects("Collisions", r#"x="-5" y="16" width="22" height="99">"#).unwrap(),
        [1, 1, 1, 0, 0, 1]
    );
    assert_eq!(
        objects("Things", r#"x="32" y="16" width="16" height="16" gid="1">"#).unwrap(),
        [1, 1, 0, 1, 1, 1]
    );
    assert_eq!(
        objects("Things", r#"type="collider" width="16" height="16">"#).unwrap(),
        [0, 1, 1, 1, 1, 1]
    );
    assert_eq!(objects("Things", r#"name="spawn"><point/>"#).unwrap(), [1; 6]);
    assert_fault(
        objects("collision", r#"><polygon points="0,0 9,9 0,9"/>"#),
        Some(7),
        "object 7: polygon",
    );
    assert_fault(
        objects("collision", r#"width="9" height="9" rotation="45">"#),
        Some(7),
        "rotated",
    );
    assert_fault(objects("Things", r#"template="rock.tx">"#), Some(7), "template objects");
    assert_eq!(
        objects("No collision", r#"y="16" width="16" height="16" gid="2">"#).unwrap(),
        [5, 1, 1, 1, 1, 1]
    );
    assert_eq!(read(&layer("Collisions", "3,0,0,0,0,0")).unwrap(), [0, 1, 1, 1, 1, 1]);
    let ellipse =
        r#"{"type": "objectgroup", "name": "collision", "objects": [{"id": 1, "ellipse": true}]}"#;
    assert_fault(
        read_with(MapReader::default(), "a.json", &tmj(ellipse, JSON_TILES)),
        Some(2),
        "ellipse",
    );
}

#[test]
fn what_cannot_be_read_rightly_is_refused_by_name() {
    let text = tmx(&layer("a", "1,2,3,0,0,0"));
    let with = |from, to: &str| read_with(MapReader::default(), "a.tmx", &text.replace(from, to));
    assert_fault(with("orthogonal", "hexagonal"), Some(2), "hexagonal maps");
    assert_fault(with(r#"infinite="0""#, r#"infinite="1""#), Some(2), "infinite maps");
    assert_fault(with("1,2,3", "1,2,4"), Some(6), "collision shapes");
    assert_fault(with(r#"name="a""#, r#"name="a" offsetx="16""#), Some(6), "offset");
    assert_fault(with(TILES, ""), None, "no tile has the property `collides`");
    assert_fault(with(r#"value="5""#, r#"value="2.5""#), Some(4), "tile 1: a weight must be");
    assert_fault(with("1,2,3", "1,2"), Some(6), "5 of the map's 6 cells");
    assert_fault(with("</layer>", "</group>"), Some(6), "expected `</layer>`");
    assert_fault(with(r#"width="3""#, r#"width="99999""#), Some(2), "not supported");
    assert_fault(
        read(&packed_layer("zlib", &vec![0; 1 << 20])),
        Some(6),
        "more than the map's 6 cells",
    );
    assert_fault(read(&"<group>".repeat(100_000)), Some(6), "nested over 64 deep");
    assert_fault(read(&"<a/>".repeat(300_000)), Some(6), "over 262144 elements");
    assert_fault(
        read(&r#"<tileset firstgid="9" source="set.tsx"/>"#.repeat(2000)),
        Some(6),
        "over 1024 tilesets",
    );
    assert_fault(
        with(r#"tilecount="4" columns="0""#, r#"tilecount="2" columns="2""#),
        Some(6),
        "tile 3 is in no tileset",
    );
    let json = |text: &str| read_with(MapReader::default(), "a.json", text);
    assert_fault(json(&tmj("\n{,}", JSON_TILES)), Some(3), "key must be a string");
    assert_fault(
        json(&(r#"{"layers": ["#.repeat(500) + &"]}".repeat(500))),
        Some(1),
        "nested over 64 deep",
    );
}
