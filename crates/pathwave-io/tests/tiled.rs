//! Tiled's maps, in XML and in JSON.

mod desk;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use desk::{assert_fault, saved};
use flate2::write::{GzEncoder, ZlibEncoder};
use pathwave_io::{FileError, MapReader, read_map};
use pathwave_model::{Map, Side, Terrain};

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
        r#"<template><object class="Collider" width="32" height="8"><ellipse/></object></template>"#,
    )
    .unwrap();
    let of_tile = r#"{"type": "template", "tileset": {"firstgid": 7, "source": "set.tsx"}, "object": {"gid": 8, "width": 16, "height": 16}}"#;
    std::fs::write(folder.path().join("mud.tj"), of_tile).unwrap();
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
fn objects_are_walls_or_have_weights() {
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
    let cases = [
        ("collision", r#"><polygon points="0,0 32,32 0,32"/>"#, [0, 1, 1, 0, 0, 1]),
        ("collision", r#"x="32" width="32" height="16" rotation="90">"#, [1, 0, 1, 1, 0, 1]),
        ("collision", r#"x="16" width="16" height="16"><ellipse/>"#, [1, 0, 1, 1, 1, 1]),
        ("collision", r#"x="8" y="8"><polyline points="0,0 20,0"/>"#, [0, 0, 1, 1, 1, 1]),
        (
            "collision",
            r#"x="21.3333"><polygon points="-5.33333,0 10.6667,0 0,16"/>"#,
            [1, 0, 1, 1, 1, 1],
        ),
        ("collision", r#"x="8" y="8"><point/>"#, [1; 6]),
        ("Things", r#"template="rock.tx" y="16">"#, [1, 1, 1, 0, 0, 1]),
        ("Things", r#"template="rock.tx" width="8">"#, [0, 1, 1, 1, 1, 1]),
        ("Things", r#"template="rock.tx" type="lamp">"#, [1; 6]),
        ("Things", r#"template="mud.tj" x="16" y="16">"#, [1, 5, 1, 1, 1, 1]),
        ("Things", r#"gid="4" y="32" width="48" height="32">"#, [0, 1, 1, 1, 1, 1]),
        ("Things", r#"gid="2147483652" y="32" width="48" height="32">"#, [1, 1, 0, 1, 1, 1]),
    ];
    for (layer, object, expected) in cases {
        assert_eq!(objects(layer, object).unwrap(), expected, "{object}");
    }
    assert_fault(objects("Things", r#"template="gone.tx">"#), Some(7), "template is missing");
    assert_fault(objects("collision", r#"><polygon points="0,0 9"/>"#), Some(7), "`9` is no point");
    assert_fault(
        objects("collision", r#"width="1e9" height="9"><ellipse/>"#),
        Some(7),
        "too large",
    );
    assert_eq!(
        objects("No collision", r#"y="16" width="16" height="16" gid="2">"#).unwrap(),
        [5, 1, 1, 1, 1, 1]
    );
    assert_eq!(read(&layer("Collisions", "3,0,0,0,0,0")).unwrap(), [0, 1, 1, 1, 1, 1]);
    let polygon = r#"{"type": "objectgroup", "name": "collision", "objects": [{"x": 48,
        "polygon": [{"x": 0, "y": 0}, {"x": -16.5, "y": 0}, {"x": 0, "y": 8}]}]}"#;
    let from_json = read_with(MapReader::default(), "a.json", &tmj(polygon, JSON_TILES));
    assert_eq!(from_json.unwrap(), [1, 0, 0, 1, 1, 1]);
}

#[test]
fn walls_can_be_named_by_a_property_or_by_their_tiles() {
    let text = tmx(&layer("Floor", "1,2,3,0,0,0")).replace("collides", "solid");
    let with = |reader, text: &str| read_with(reader, "a.tmx", text);
    let by = |name| MapReader::default().collision_property(name);
    assert_eq!(with(MapReader::default(), &text).unwrap(), [1, 5, 1, 1, 1, 1]);
    assert_eq!(with(by("Solid"), &text).unwrap(), [0, 5, 1, 1, 1, 1]);
    assert_fault(with(by("hard"), &text), None, "those that are true are `solid`");
    let by_number = || MapReader::default().collision_tiles([2..=3, 9..=9]);
    assert_eq!(with(by_number(), &text).unwrap(), [1, 0, 0, 1, 1, 1]);
    let body = r#"<tileset firstgid="8" source="set.tsx"/><tileset firstgid="20" source="gone.tsx"/>
        <objectgroup><object template="mud.tj" y="32"/></objectgroup>"#;
    assert_eq!(with(by_number(), &tmx(body)).unwrap(), [1, 1, 1, 0, 1, 1]);
}

#[test]
fn a_tile_object_follows_its_tileset() {
    let with = |attributes: &str, inside: &str| {
        read(&format!(
            r#"<tileset firstgid="9" tilewidth="8" tileheight="8" tilecount="1" columns="1" {attributes}>{inside}</tileset>
            <objectgroup><object gid="14" x="16" y="16" width="16" height="16"/></objectgroup>"#
        ))
    };
    let rock = r#"<tile id="5" type="collider"><image source="a.png"/></tile>"#;
    assert_eq!(with("", rock).unwrap(), [1, 0, 1, 1, 1, 1]);
    assert_eq!(with(r#"objectalignment="topright""#, rock).unwrap(), [1, 1, 1, 0, 1, 1]);
    assert_eq!(with(r#"objectalignment="center""#, rock).unwrap(), [0, 0, 1, 0, 0, 1]);
    // The offset is stretched with the tile.
    assert_eq!(
        with("", &format!(r#"<tileoffset x="8" y="8"/>{rock}"#)).unwrap(),
        [1, 1, 1, 1, 1, 0]
    );
    assert_fault(with("", r#"<tile id="5"/>"#), Some(7), "tile 14 is in no tileset");
}

#[test]
fn the_shapes_of_a_tile_are_flipped_with_it() {
    // It is two cells high, and its shape is in the upper one.
    let tree = r#"<tileset firstgid="9" tilewidth="16" tileheight="32"><tile id="0"><objectgroup>
        <object x="2" y="2" width="9" height="9"/></objectgroup></tile></tileset>"#;
    let with = |flips: u32| {
        read(&(tree.to_owned() + &layer("a", &format!("0,0,0,0,{},0", flips << 29 | 9))))
    };
    assert_eq!(with(0b000).unwrap(), [1, 0, 1, 1, 1, 1]);
    assert_eq!(with(0b010).unwrap(), [1, 1, 1, 1, 0, 1]);
    assert_eq!(with(0b001).unwrap(), [1, 1, 1, 1, 0, 1]);
    assert_eq!(with(0b101).unwrap(), [1, 1, 1, 1, 1, 0]);
    let is_open =
        r#"<properties><property name="collides" value="false"/></properties><objectgroup>"#;
    assert_eq!(
        read(&(tree.replace("<objectgroup>", is_open) + &layer("a", "0,0,0,0,9,0"))).unwrap(),
        [1; 6]
    );
}

#[test]
fn a_line_along_borders_is_a_thin_wall() {
    let body = r#"<objectgroup name="collision"><object x="16"><polyline points="0,0 0,16 20,16"/></object>
        <object x="32" y="16" height="16"/><object><polyline points="0,0 48,0"/></object></objectgroup>"#;
    let mut expected = Map::new(3, 2, &[1; 6]).unwrap();
    for (cell, side) in
        [((0, 0), Side::East), ((1, 0), Side::South), ((2, 0), Side::South), ((1, 1), Side::East)]
    {
        expected.add_thin_wall(cell, side).unwrap();
    }
    assert_eq!(read_map(&saved("a.tmx", tmx(body)).1).unwrap().map, expected);
}

#[test]
fn infinite_maps_are_read_as_the_tiled_crate_reads_them() {
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let corners = [0, 1].map(|nth| [16 * dice.i32(-3..3), 16 * (dice.i32(-3..0) + 3 * nth)]);
        let chunks =
            corners.map(|[x, y]| (x, y, packed("zlib", &[(); 256].map(|()| dice.u32(..2)))));
        let xml = chunks.iter().map(|(x, y, data)| {
            format!(r#"<chunk x="{x}" y="{y}" width="16" height="16">{data}</chunk>"#)
        });
        let body = format!(
            r#"<layer width="3" height="2"><data encoding="base64" compression="zlib">{}</data></layer>"#,
            String::from_iter(xml)
        );
        let (_folder, path) =
            saved("a.tmx", tmx(&body).replace(r#"infinite="0""#, r#"infinite="1""#));
        let (file, reference) =
            (read_map(&path).unwrap(), tiled::Loader::new().load_tmx_map(&path).unwrap());
        let (layer, placement) =
            (reference.get_layer(0).unwrap().as_tile_layer().unwrap(), file.placement.unwrap());
        let corner = [corners[0][0].min(corners[1][0]), corners[0][1]];
        assert_eq!(placement.position_of_f64((0, 0)), corner.map(|it| f64::from(it) + 0.5));
        for (x, y) in (-48..48).flat_map(|x| (-48..48).map(move |y| (x, y))) {
            let terrain = file.map.terrain(placement.cell_at_f64([x.into(), y.into()]));
            assert_eq!(terrain == Some(Terrain::WALL), layer.get_tile(x, y).is_some(), "{x},{y}");
        }

        let json = chunks.map(|(x, y, data)| {
            format!(r#"{{"x": {x}, "y": {y}, "width": 16, "height": 16, "data": "{data}"}}"#)
        });
        let layer = format!(
            r#"{{"type": "tilelayer", "encoding": "base64", "compression": "zlib", "chunks": [{}]}}"#,
            json.join(",")
        );
        let text = tmj(&layer, JSON_TILES).replacen('{', r#"{"infinite": true,"#, 1);
        assert_eq!(read_map(&saved("a.tmj", text).1).unwrap(), file);
    }
}

/// The reference tries points: a cell with one inside is a wall, and a wall has one inside or close by.
#[test]
fn random_shapes_block_the_cells_that_they_overlap() {
    const STEPS: i32 = 24;
    let mut dice = fastrand::Rng::with_seed(1);
    for round in 0..150 {
        let [x, y, width, height, degrees] =
            [0..96, 0..96, 12..70, 12..70, -360..360].map(|it| f64::from(dice.i32(it)));
        let shape = [
            "",
            "<ellipse/>",
            "<capsule/>",
            &format!(r#"<polygon points="0,0 {width},0 0,{height}"/>"#),
        ][round % 4]
            .to_owned();
        // With a `margin`, the shape is at least that many pixels larger all round.
        let is_inside = |[px, py]: [f64; 2], margin: f64| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let (u, v) = (cos * (px - x) + sin * (py - y), cos * (py - y) - sin * (px - x));
            let (du, dv, radius) =
                ((u - width / 2.0).abs(), (v - height / 2.0).abs(), width.min(height) / 2.0);
            du < width / 2.0 + margin
                && dv < height / 2.0 + margin
                && match round % 4 {
                    0 => true,
                    1 => (2.0 * du / width).hypot(2.0 * dv / height) < 1.0 + margin / radius,
                    2 => {
                        (du - width / 2.0 + radius)
                            .max(0.0)
                            .hypot((dv - height / 2.0 + radius).max(0.0))
                            < radius + margin
                    }
                    _ => (u * height + v * width - width * height) / width.hypot(height) < margin,
                }
        };
        let text = format!(
            r#"<map width="6" height="8" tilewidth="16" tileheight="12"><objectgroup name="collision">
            <object x="{x}" y="{y}" width="{width}" height="{height}" rotation="{degrees}">{shape}</object></objectgroup></map>"#
        );
        let map = read_map(&saved("a.tmx", &text).1).unwrap().map;
        for cell in (0..48).map(|ix| (ix % 6, ix / 6)) {
            let along =
                |cell: i32, step: i32| f64::from(cell) + (f64::from(step) + 0.5) / f64::from(STEPS);
            let mut points = (0..STEPS * STEPS)
                .map(|ix| [16.0 * along(cell.0, ix % STEPS), 12.0 * along(cell.1, ix / STEPS)]);
            let is_wall = map.terrain(cell) == Some(Terrain::WALL);
            assert_eq!(
                points.any(|it| is_inside(it, if is_wall { 0.5 } else { 0.0 })),
                is_wall,
                "{cell:?} in {text}"
            );
        }
    }
}

#[test]
fn a_hexagonal_map_has_its_own_layout() {
    use pathwave_model::HexLayout::{EvenQ, EvenR, OddQ, OddR};
    for (axis, index, layout) in
        [("y", "odd", OddR), ("y", "even", EvenR), ("x", "odd", OddQ), ("x", "even", EvenQ)]
    {
        let stagger = format!(r#"hexagonal" staggeraxis="{axis}" staggerindex="{index}"#);
        let (_folder, path) =
            saved("a.tmx", tmx(&layer("a", "1,2,3,0,0,0")).replace("orthogonal", &stagger));
        assert_eq!(read_map(&path).unwrap().map.hex_layout(), Some(layout));
        assert_eq!(MapReader::default().hexagons(OddR).read(&path).is_ok(), layout == OddR);
    }
}

#[test]
fn what_cannot_be_read_rightly_is_refused_by_name() {
    let text = tmx(&layer("a", "1,2,3,0,0,0"));
    let with = |from, to: &str| read_with(MapReader::default(), "a.tmx", &text.replace(from, to));
    assert_fault(with("orthogonal", "staggered"), Some(2), "staggered maps");
    assert_fault(with(r#"infinite="0""#, r#"infinite="1""#), Some(6), "not in chunks");
    let isometric = text.replace("orthogonal", "isometric").replace("1,2,3", "1,2,4");
    assert_fault(read_with(MapReader::default(), "a.tmx", &isometric), Some(6), "isometric");
    assert_fault(with(r#"name="a""#, r#"name="a" offsetx="16""#), Some(6), "offset");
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
