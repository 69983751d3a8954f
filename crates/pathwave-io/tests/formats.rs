//! Images, ROS maps, grids of weights and profiles.

mod desk;

use std::io::Cursor;

use desk::{assert_fault, saved};
use image::{DynamicImage, GrayAlphaImage, GrayImage, ImageFormat, RgbImage};
use pathwave_io::{FileError, MapFile, MapReader, read_map, read_profile, read_world_queries};
use pathwave_model::{Cell, DiagonalRule, StepCosts, Terrain, Weight};

const LEVELS: [u8; 6] = [0, 50, 127, 128, 205, 255];
const YAML: &str = "image: a.png\nresolution: 0.5\norigin: [-1, 2.0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";

fn terrains(file: &MapFile) -> Vec<u8> {
    let (width, height) = (file.map.width() as i32, file.map.height() as i32);
    (0..width * height).map(|ix| file.map.terrain((ix % width, ix / width)).unwrap().0).collect()
}

fn weights(file: &MapFile) -> Vec<u8> {
    terrains(file)
        .into_iter()
        .map(|kind| file.profile.weight(Terrain(kind)).factor().map_or(0, u8::from))
        .collect()
}

fn grey() -> DynamicImage {
    GrayImage::from_raw(3, 2, LEVELS.into()).unwrap().into()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<MapFile, FileError> {
    read_map(&saved(name, bytes).1)
}

fn ros(yaml: &str, image: impl Into<DynamicImage>) -> Result<MapFile, FileError> {
    let (folder, path) = saved("a.yaml", yaml);
    std::fs::write(folder.path().join("a.png"), encoded(image, ImageFormat::Png)).unwrap();
    read_map(path)
}

fn numpy(kind: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

#[test]
fn every_kind_of_image_has_the_same_levels() {
    let ways = [
        ("a.png", encoded(grey(), ImageFormat::Png)),
        ("a.png", encoded(grey().to_luma16(), ImageFormat::Png)),
        ("a.png", encoded(grey().to_rgba16(), ImageFormat::Png)),
        ("a.BMP", encoded(grey().to_rgb8(), ImageFormat::Bmp)),
        ("misnamed.pgm", encoded(grey().to_luma_alpha8(), ImageFormat::Png)),
        ("a.pgm", [b"P5\n# a comment\n3 2\n255\n", &LEVELS[..]].concat()),
        ("a.pgm", b"P2 3 2 255 0 50 127 128 205 255\n# the end\n\n# 1 2".into()),
        ("a.pgm", b"P2\r\n3 2\r\n510\r\n0 100 254\r\n256 410 510".into()),
    ];
    for (name, bytes) in ways {
        let file = read(name, bytes).unwrap();
        assert_eq!(
            (terrains(&file), weights(&file)),
            (LEVELS.into(), vec![0, 0, 0, 1, 1, 1]),
            "{name}"
        );
    }
    let colours = RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    assert_eq!(
        terrains(&read("a.png", encoded(colours, ImageFormat::Png)).unwrap()),
        [76, 150, 29]
    );
    let veiled = GrayAlphaImage::from_raw(3, 1, vec![0, 0, 0, 51, 0, 255]).unwrap();
    assert_eq!(terrains(&read("a.png", encoded(veiled, ImageFormat::Png)).unwrap()), [255, 204, 0]);
}

#[test]
fn grey_levels_are_walls_or_weights() {
    let (_folder, path) = saved("a.png", encoded(grey(), ImageFormat::Png));
    let with = |reader: MapReader| weights(&reader.read(&path).unwrap());
    assert_eq!(with(MapReader::default().threshold(206)), [0, 0, 0, 0, 0, 1]);
    assert_eq!(with(MapReader::default().grey_weights(true)), [0, 206, 129, 128, 51, 1]);
    assert_eq!(with(MapReader::default().grey_weights(true).threshold(128)), [0, 0, 0, 128, 51, 1]);
    assert_fault(MapReader::default().collision_layer("x").read(&path), None, "Tiled maps only");
    assert_fault(MapReader::default().threshold(1).read("a.yaml"), None, "images only");
}

#[test]
fn an_image_that_lies_is_refused() {
    assert_fault(
        read("a.pgm", "P5 60000 60000 255 abc"),
        None,
        "60000 x 60000 cells is not supported",
    );
    assert_fault(read("a.pgm", "P5 8192 8192 65535 abc"), None, "cut short");
    assert_fault(read("a.png", &encoded(grey(), ImageFormat::Png)[..50]), None, "");
    assert_fault(read("a.pgm", "P5\r\n2 1\r\n255\r\nab"), None, "more than the 2 x 1 pixels");
    assert_fault(read("a.pgm", "P2 1 1 255 0\n# more\n0"), None, "more than the 1 x 1 pixels");
    assert_fault(read("a.ppm", "P6 8192 8192 65535 abc"), None, "over 128 MiB");
    assert_fault(read("a.png", "...\n"), None, "no PNG");
}

#[test]
fn each_ros_mode_gives_its_occupancies() {
    let with = |from, to| terrains(&ros(&YAML.replace(from, to), grey()).unwrap());
    assert_eq!(with("", ""), [100, 100, 255, 255, 255, 0]);
    assert_eq!(with("0.196", "0.25"), [100, 100, 255, 255, 0, 0]);
    assert_eq!(with("negate: 0", "negate: true"), [0, 255, 255, 255, 100, 100]);
    assert_eq!(with("negate: 0", "mode: scale"), [100, 100, 67, 67, 0, 0]);
    assert_eq!(with("negate: 0", "mode: Raw\r\nnegate: 1"), [0, 50, 255, 255, 255, 255]);
    assert_eq!(
        weights(&ros(&format!("\u{feff}{YAML}mode: raw"), grey()).unwrap()),
        [1, 51, 0, 0, 0, 0]
    );
    let veiled = GrayAlphaImage::from_raw(2, 1, vec![255, 254, 255, 255]).unwrap();
    assert_eq!(terrains(&ros(YAML, veiled).unwrap()), [255, 0]);
}

#[test]
fn a_ros_map_lies_at_its_origin_with_y_up() {
    let placement = ros(YAML, grey()).unwrap().placement.unwrap();
    assert_eq!(placement.position_of_f64((0, 1)), [-0.75, 2.25]);
    let queries = |name, text| {
        read_world_queries(&saved(name, text).1, placement)?.collect::<Result<Vec<_>, _>>()
    };
    let query = queries("q.csv", "start_x;start_y;goal_x;goal_y\n-1;2;0,4;2,5\n").unwrap()[0];
    assert_eq!((query.start, query.goal), (Cell::new(0, 1), Cell::new(2, 0)));
    assert_fault(queries("q.scen", "version 1\n"), None, "in cells");

    for yaw in ["nan", "-nan", ".nan", "-nan(ind)"] {
        let file = ros(&YAML.replace("2.0, 0]", &format!("2.0, {yaw}]")), grey());
        assert_eq!(file.unwrap().placement, Some(placement), "{yaw}");
    }
    let turned = ros(&YAML.replace("2.0, 0]", "2.0, 1.5707963267949]"), grey()).unwrap();
    assert_eq!(turned.placement.unwrap().position_of::<[f32; 2]>((2, 0)), [-1.75, 3.25]);
}

#[test]
fn a_faulty_ros_file_is_refused_at_its_line() {
    let with = |from, to| ros(&YAML.replace(from, to), grey());
    assert_fault(with("a.png", "b.png"), Some(1), "there is no file");
    assert_fault(with("0.5", "0"), Some(2), "resolution must be above 0");
    assert_fault(with(", 0]", "]"), Some(3), "origin");
    assert_fault(with(", 0]", ", east]"), Some(3), "origin must be");
    assert_fault(with("0.196", "0.7"), Some(6), "free_thresh must be");
    assert_fault(with("negate: 0", "mode: fuzzy"), Some(4), "mode must be");
    assert_fault(with("resolution: 0.5\n", ""), Some(1), "missing field `resolution`");
}

#[test]
fn a_grid_of_weights_survives_the_ways_of_saving_it() {
    let floats = [1.0_f32, f32::INFINITY, 255.0, 4.0, 5.0, 6.0].map(f32::to_be_bytes).concat();
    let ways: [(_, Vec<u8>); 25] = [
        ("a.csv", "Row costs here\n1 0 255\n4 5 6\n".into()),
        ("a.csv", "Warehouse costs\nVersion 1 2\n1 0 255\n4 5 6\n".into()),
        ("a.csv", "Level one, ground floor\n1,0,255\n\t\n4,5,6\n".into()),
        ("a.csv", ",0,1,2\n0,1,0,255\n0,4,5,6\n".into()),
        ("a.csv", ",EU,NA,AS\n0,1,0,255\n1,4,5,6\n".into()),
        ("a.csv", "row_id,a,b,c\n10,1,0,255\n20,4,5,6\n".into()),
        ("a.csv", "Unnamed: 0,0,1,2\n0,1,0,255\n1,4,5,6\n".into()),
        ("a.csv", "V1 V2 V3\n7 1 0 255\n9 4 5 6\n".into()),
        ("a.tsv", "\"V1\"\t\"V2\"\t\"V3\"\n\"1\"\t1\t0\t255\n\"2\"\t4\t5\t6\n\t\t\t\n".into()),
        ("a.csv", "\"a\" \"b\" \"c\"\n\"north\" 1 0 255\n\"south\" 4 5 6\n".into()),
        ("a.csv", "a,b,c\nnorth,1,0,255\nsouth,4,5,6\n".into()),
        ("a.csv", "ID,a,b,c\n7,1,0,255\n9,4,5,6\n".into()),
        ("a.csv", "East wing\n1 0 255\n4 5 6\n".into()),
        (
            "a.tsv",
            "\u{feff}1\t0\t255\r\n4\t5\t6".encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("a.csv", "\u{feff}1,0,255\n4,5,6".encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a.csv", "1,0,255\n4,5,6\n".into()),
        ("a.csv", "\u{feff}Floor 2;;\r\n\"1\";0,0;255;\r\n\r\n4;5.0;6\r\n;;".into()),
        ("a.csv", "# the east wing\n1.000e+00 inf 2.55e+02\n4  5  6\n".into()),
        ("a.csv", ",0,1,2\n0,1,0,255\n1,4,5,6\n".into()),
        ("a.csv", "2026 warehouse\n\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,0,255\n\"2\",4,5,6\n".into()),
        ("a.csv", "# 2 2\n1 0 255\n4 5 6\n".into()),
        ("a.tsv", "c0\tc1\tc2\n1\t0\t255\n4\t5\t6\n".into()),
        ("a.npy", numpy("|u1", "False", "(2, 3)", &[1, 0, 255, 4, 5, 6])),
        (
            "a.npy",
            numpy(
                "<i8",
                "True",
                "(2, 3)",
                &[1_i64, 4, 0, 5, 255, 6].map(i64::to_le_bytes).concat(),
            ),
        ),
        ("a.npy", numpy(">f4", "False", "(2, 3)", &floats)),
    ];
    for (name, bytes) in ways {
        let file = read(name, &bytes).unwrap();
        assert_eq!(
            (file.map.width(), weights(&file)),
            (3, vec![1, 0, 255, 4, 5, 6]),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn a_faulty_grid_of_weights_is_refused() {
    assert_fault(read("a.csv", "1,x,1\n1,1,1\n"), Some(1), "column 2: a weight must be");
    assert_fault(read("a.csv", "l,1,1\n1,1,1\n"), Some(1), "not `l`");
    assert_fault(read("a.csv", "1,1\n1,-1\n"), Some(2), "column 2: a weight must not be negative");
    assert_fault(read("a.csv", "1,1\n1\n"), Some(2), "1 cells, but the map is 2 wide");
    for first_row in [
        "#,#,#",
        "X,X,1",
        "NA,NA,NA",
        "wall,1,2",
        "#N/A,1,1",
        "#N/A,#REF!,#DIV/0!",
        "#WERT! 1 1",
        "#Н/Д,1,1",
        "#¡REF!,1,1",
    ] {
        assert_fault(read("a.csv", format!("{first_row}\n1,1,1\n")), Some(1), "column 1");
    }
    assert_fault(read("a.csv", "1,1\n,\n1,1\n"), Some(2), "the row is empty");
    assert_fault(read("a.tsv", "1\t1\n\n\t\n1\t1\n"), Some(3), "the row is empty");
    assert_fault(read("a.csv", ",1,2\n5,5,5\n5,5,5\n"), None, "the labels repeat");
    assert_fault(read("a.csv", "a,b\n1,1,1\nx,1,1\n"), Some(3), "column 1");
    assert_fault(read("a.csv", ",0,1\n0,1,1\n1,,\n2,1,1"), Some(3), "the row is empty");
    assert_fault(read("a.csv", ",id,a\n0,11,5\n"), Some(1), "`id` holds no weights");
    assert_fault(read("a.csv", "0,1,2,3\n1,1,1,1\n"), Some(1), "may number the columns");
    assert_fault(read("a.csv", "0,1\n1,1\n2,1\n3,1\n"), None, "may number the rows");
    let array = |kind, shape, data: &[u8]| read("a.npy", numpy(kind, "False", shape, data));
    assert_fault(array("|i1", "(2, 2)", &[1, 1, 255, 1]), None, "at [1, 0]: a weight");
    assert_fault(array("|b1", "(1, 1)", &[1]), None, "true could mean");
    assert_fault(array("|u1", "(8192, 8192)", &[1]), None, "ends after 1 of");
    assert_fault(array("|u1", "(99999, 99999)", &[1]), None, "not supported");
    assert_fault(array("|u1", "(99999999999, 99999999999)", &[1]), None, "far larger");
    for shape in ["(1,)", "(1, 1, 1)", &"[".repeat(500)] {
        assert_fault(array("|u1", shape, &[1]), None, "two dimensions");
    }
}

fn ldtk_level(name: &str, layers: &[(&str, &str)]) -> String {
    let layer = |&(name, values): &(&str, &str)| {
        format!(
            r#"{{"__identifier": "{name}", "__type": "IntGrid", "__cWid": 3, "__cHei": 1, "intGridCsv": [{values}]}}"#
        )
    };
    let layers = Vec::from_iter(layers.iter().map(layer)).join(",");
    format!(r#"{{"identifier": "{name}", "layerInstances": [{layers}]}}"#)
}

#[test]
fn an_ldtk_project_gives_the_level_and_the_layer_that_are_named() {
    let town = ldtk_level("Town", &[("Water", "1,0,0"), ("Collisions", "0,2,0")]);
    let cave = r#"{"identifier": "Cave", "layerInstances": null, "externalRelPath": "cave.ldtkl"}"#;
    let odd = ldtk_level("Cave", &[("A", "0,0,300"), ("B", "0,0")]);
    let text = format!(
        r#"{{"levels": [], "worlds": [{{"identifier": "Up", "levels": [{town}, {cave}]}}, {{"identifier": "Down", "levels": [{odd}]}}]}}"#
    );
    let (folder, path) = saved("a.ldtk", &text);
    let apart = folder.path().join("cave.ldtkl");
    std::fs::write(&apart, ldtk_level("Cave", &[("Rock", "0,0,1")])).unwrap();
    let level = |name| MapReader::default().level(name);

    let first = read_map(&path).unwrap();
    assert_eq!((terrains(&first), weights(&first)), (vec![0, 2, 0], vec![1, 0, 1]));
    assert_eq!(weights(&level("town").collision_layer("water").read(&path).unwrap()), [0, 1, 1]);
    let cave = level("Up/Cave").read(&path).unwrap();
    assert_eq!((weights(&cave), &cave.map), (vec![1, 1, 0], &read_map(&apart).unwrap().map));
    assert_eq!(cave.companions, [apart]);
    let (_folder, profile) = saved("p.toml", "weights = { 2 = 7 }");
    assert_eq!(weights(&MapReader::default().profile(profile).read(&path).unwrap()), [1, 7, 1]);

    assert_fault(level("Cave").read(&path), None, "one of `Up/Cave`, `Down/Cave`");
    assert_fault(level("Moon").read(&path), None, "no level `Moon`, only `Up/Town`");
    assert_fault(level("Down/Cave").read(&path), None, "among `A`, `B`");
    assert_fault(level("Down/Cave").collision_layer("A").read(&path), None, "not 300");
    assert_fault(level("Down/Cave").collision_layer("B").read(&path), None, "layer `B`");
    assert_fault(level("Town").read("a.tmx"), None, "LDtk projects only");
    assert_fault(read("a.ldtk", text.replace("intGridCsv", "intGrid")), None, "before LDtk 0.8");
    assert_fault(read("a.ldtk", "\n{}"), Some(2), "missing field `levels`");
}

#[test]
fn a_map_may_have_any_character_that_its_profile_names() {
    let (_folder, profile) = saved("p.toml", "weights = { E = 2, X = 'blocked' }");
    let with = |row| {
        let (_folder, path) = saved("a.map", format!("height 1\nwidth 3\nmap\n{row}"));
        MapReader::default().profile(&profile).read(path)
    };
    assert_eq!(weights(&with(".EX").unwrap()), [1, 2, 0]);
    assert_fault(with(".EF"), Some(4), "column 3 holds 'F'");
}

#[test]
fn a_profile_changes_what_it_names() {
    let profile = |file: &MapFile, text| read_profile(&saved("p.toml", text).1, file);
    let (rows, occupancies) = (read("a.txt", ".#5").unwrap(), ros(YAML, grey()).unwrap());
    let text = "\u{feff}unit_size = 2.0\r\ndiagonal = 'never'\nstep_costs = [10, 14]\n[weights]\n5 = 'blocked'\n1-9 = 7\n'#' = 3";
    let expected = (b'1'..=b'9')
        .fold(rows.profile.clone(), |it, kind| it.with_weight(Terrain(kind), Weight::new(7)));
    let expected = (expected
        .with_weight(Terrain(b'5'), Weight::BLOCKED)
        .with_weight(Terrain(b'#'), Weight::new(3)))
    .with_diagonal_rule(DiagonalRule::Never)
    .with_step_costs(StepCosts::new(10, 14).unwrap());
    assert_eq!(profile(&rows, text), Ok(expected.with_unit_size(2).unwrap()));
    let bold = profile(&occupancies, "weights = { unknown = 4, default = 9, 100 = 0 }").unwrap();
    assert_eq!([5, 100, 255].map(|kind| bold.weight(Terrain(kind))), [9, 0, 4].map(Weight::new));

    assert_fault(profile(&rows, "\nsize = 2"), Some(2), "unknown field `size`");
    assert_fault(profile(&rows, "unit_size = 0"), Some(1), "unit size of 0");
    assert_fault(profile(&rows, "[weights]\nW = 256"), Some(2), "1 to 255");
    assert_fault(profile(&rows, "[weights]\nwater = 2"), Some(2), "is a character");
    assert_fault(profile(&occupancies, "[weights]\nW = 2"), Some(2), "is an occupancy");
}
