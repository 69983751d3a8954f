//! Wide weights, ESRI ASCII grids and GeoTIFF.

mod desk;

use std::io::Cursor;
use std::path::Path;

use desk::{assert_fault, saved};
use pathwave_io::{FileError, MapFile, MapReader, read_map};
use pathwave_model::{Cell, Charge, CostScale, Map, Profile, Side, WeightOptions};
use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

const HEADER: &str =
    "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\nNODATA_value -9999\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<MapFile, FileError> {
    read_with(MapReader::default(), name, bytes)
}

fn read_with(reader: MapReader, name: &str, bytes: impl AsRef<[u8]>) -> Result<MapFile, FileError> {
    reader.read(&saved(name, bytes).1)
}

fn wide(width: u32, weights: &[f64]) -> Map {
    Map::from_weights(width, weights.len() as u32 / width, weights).unwrap()
}

fn bytes(width: u32, weights: &[u8]) -> Map {
    Map::new(width, weights.len() as u32 / width, weights).unwrap()
}

fn numpy(order: &str, values: [f64; 6]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': {order}, 'shape': (2, 3), }}\n");
    let (length, data) = ((header.len() as u16).to_le_bytes(), values.map(f64::to_le_bytes));
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data.as_flattened()].concat()
}

/// Of one row.
fn tiff<C: ColorType>(samples: &[C::Inner], no_data: &str, tags: &[(Tag, &[f64])]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let (mut file, width) = (Cursor::new(Vec::new()), samples.len() / C::BITS_PER_SAMPLE.len());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<C>(width as u32, 1).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, no_data).unwrap();
    tags.iter().for_each(|&(tag, values)| image.encoder().write_tag(tag, values).unwrap());
    image.write_data(samples).unwrap();
    file.into_inner()
}

#[test]
fn wide_weights_are_the_same_in_every_format() {
    let weights = [1.0, 0.0, 0.125, 300.0, 2.5, 6.0];
    let ways: [(_, Vec<u8>); 9] = [
        ("a.csv", "1,0,0.125\n300,2.5,6".into()),
        ("a.csv", "1;nan;0,125\n300;2,500;6".into()),
        ("a.tsv", "1\tinf\t0,125\n300\t2,500\t6".into()),
        ("a.csv", "a b c\n1000 1 0 .125\n2000 3e2 2.500 6".into()),
        ("a.csv", ",a,b,c\n500,1,0,0.125\n600,300,2.5,6".into()),
        ("a.npy", numpy("False", [1.0, f64::NAN, 0.125, 300.0, 2.5, 6.0])),
        ("a.npy", numpy("True", [1.0, 300.0, f64::INFINITY, 2.5, 0.125, 6.0])),
        ("a.asc", format!("{HEADER}1 -9999 0.125\n300 2.5 6").into()),
        ("a.asc", format!("{HEADER}1 -nan(ind) 0,125\n300 2,5 6").into()),
    ];
    for (name, bytes) in ways {
        assert_eq!(read(name, &bytes).unwrap().map, wide(3, &weights), "{}", bytes.escape_ascii());
    }
}

#[test]
fn walls_and_labels_do_not_make_a_grid_wide() {
    let reader = |mark| MapReader::default().no_data(mark);
    for (mark, text) in [
        (-9999.0, "1,-9999\n255,2.0"),
        (65535.0, "1,65535\n255,2"),
        (0.1, "1,0.10000000149011612\n255,2"),
        (-3.40282e38, "1,-3.4028234663852886e38\n255,2"),
        (f64::NEG_INFINITY, "1,-inf\n255,2"),
        (7.0, "1,000;NaN\n255;2"),
        (7.0, "a,b\n-0.5,1,7\n1000,255,2"),
    ] {
        let file = read_with(reader(mark), "a.csv", text).unwrap();
        assert_eq!(file.map, bytes(2, &[1, 0, 255, 2]), "{text}");
    }
    let both = read_with(reader(2.0), "a.asc", format!("{HEADER}1 -9999 2 3 4 5"));
    assert_eq!(both.unwrap().map, bytes(3, &[1, 0, 0, 3, 4, 5]));
    assert_fault(read_with(reader(1.0), "a.txt", "12"), None, "grids of weights only");
}

#[test]
fn a_first_column_without_a_name_may_hold_wide_weights() {
    let file = read("a.csv", "a,b\n300,1,2\n0.5,3,4").unwrap();
    assert_eq!(file.map, wide(3, &[300.0, 1.0, 2.0, 0.5, 3.0, 4.0]));
    assert_fault(read("a.csv", "a,b\n3,1,2\n-1,3,4"), Some(3), "column 1: a weight must not be");
}

#[test]
fn what_is_no_weight_is_refused_where_it_stands() {
    let hint = "negative; if -9999 marks missing data, give --nodata=-9999";
    assert_fault(read("a.csv", "1,1\n0.5,-9999"), Some(2), hint);
    assert_fault(read("a.npy", numpy("True", [1.0, -0.5, 1.0, 1.0, 1.0, 1.0])), None, "at [1, 0]");
    assert_fault(read("a.asc", format!("{HEADER}1 1 1 1\n-1 1")), Some(8), "row 2, column 2: a");
    assert_fault(read("a.tif", tiff::<colortype::GrayI16>(&[1, -9999], "", &[])), None, hint);
    assert_fault(read("a.csv", "1,1e200"), None, "out of range");
    for text in ["1,2\n\"1,250\",500", "1\t2\n1,000\t500", "1;0,5\n1.250;2"] {
        assert_fault(read("a.csv", text), Some(2), "decimals or thousands");
    }
}

#[test]
fn the_mean_rule_widens_any_map_through_its_profile() {
    let (_folder, profile) = saved("p.toml", "unit_size = 2\n[weights]\nW = 7");
    let reader = MapReader::default().charge(Charge::Mean).profile(&profile);
    let file = read_with(reader.clone(), "a.txt", ".W#9").unwrap();
    let options = WeightOptions::default().charge(Charge::Mean);
    assert_eq!(file.map, Map::from_weights_with(4, 1, &[1, 7, 0, 9], options).unwrap());
    assert_eq!(file.profile, Profile::default().with_unit_size(2).unwrap());
    assert_fault(read_with(reader, "a.csv", "0.5,1"), Some(3), "has wide weights");

    let fenced = r#"<map width="2" height="1" tilewidth="8" tileheight="8"><objectgroup name="collision">
        <object x="8"><polyline points="0,0 0,8"/></object></objectgroup></map>"#;
    let map = read_with(MapReader::default().charge(Charge::Mean), "a.tmx", fenced).unwrap().map;
    assert!(map.scale().is_some() && map.is_closed((0, 0), Side::East));
    assert!(!map.is_closed((0, 0), Side::West));
}

#[test]
fn a_scale_is_for_wide_weights_that_it_can_hold() {
    let scale = CostScale::new(1000.0).unwrap();
    let with = |text| read_with(MapReader::default().cost_scale(scale), "a.csv", text);
    assert_eq!(with("1,1.5").unwrap().map.scale(), Some(scale));
    assert_fault(with("1,2"), None, "is for wide weights");
    assert_fault(with("1,1e9"), None, "out of range");
}

#[test]
fn an_esri_grid_survives_the_ways_of_saving_it() {
    for text in [
        format!("{HEADER}1 -9999 3\n4 5 6\n"),
        format!("{HEADER} 1\t-9999.000\n\n3 4\n5\n6").to_uppercase().replace('\n', "\r\n"),
        format!("{HEADER}1 NA 3 4 5 6").replace("-9999", "NA"),
        format!("{HEADER}1 nan 3 4 5 6").replace("-9999", "nan"),
        "\u{feff}NRows 2\nNCols 3\ndx 10\ndy 10,0\nxllcenter 105\nYLLCENTER 205\n1 0 3\n4 5 6"
            .into(),
    ] {
        let file = read("a.ASC", &text).unwrap();
        assert_eq!(file.map, bytes(3, &[1, 0, 3, 4, 5, 6]), "{text}");
        assert_eq!(file.placement.unwrap().position_of_f64((2, 0)), [125.0, 215.0], "{text}");
    }
    let oblong =
        read("a.asc", HEADER.replace("cellsize 10", "dx 10\ndy 11") + "1 1 1 1 1 1").unwrap();
    assert!(oblong.placement.is_none() && oblong.georeference.is_some());
}

#[test]
fn a_faulty_esri_grid_is_refused_at_its_line() {
    let with = |from, to| read("a.asc", format!("{HEADER}1 2 3\n4 5 6\n").replace(from, to));
    assert_fault(with("ncols 3", "ncols 3.5"), Some(1), "ncols must be a whole number");
    assert_fault(with("ncols 3", "ncols 99999"), None, "not supported");
    assert_fault(with("ncols 3\nnrows 2", "ncols 8192\nnrows 8192"), None, "ends after 6 of");
    assert_fault(with("nrows", "ncols"), Some(2), "ncols is given twice");
    assert_fault(with("xllcorner", "west:"), Some(3), "not `west:`");
    assert_fault(with("200", "200 m"), Some(4), "must have one value");
    assert_fault(with("yllcorner 200\n", ""), None, "no yllcorner or yllcenter");
    assert_fault(with("cellsize 10", "cellsize 0"), Some(5), "must be above 0");
    assert_fault(with("cellsize 10", "cellsize 10\ndx 5"), Some(6), "both cellsize and dx");
    assert_fault(with(" 5 ", " x "), Some(8), "row 2, column 2: a weight must be a number");
    assert_fault(with("6", "6 7"), Some(8), "more than the 3 x 2 numbers");
}

#[test]
fn every_layout_of_geotiff_has_the_same_cells_and_place() {
    let weight = |Cell { x, y }| if x >= 16 && y >= 16 { 0 } else { 1 + (x + 2 * y) as u8 % 3 };
    let expected = Map::from_fn(20, 18, |cell| weight(cell).into()).unwrap();
    for name in ["big-endian-lzw", "masked", "palette", "sparse-zstd", "tiled-lzw"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/{name}.tif"));
        let file = read_map(path).unwrap();
        assert_eq!(file.map, expected, "{name}");
        assert_eq!(file.placement.unwrap().position_of_f64((1, 2)), [1015.0, 1975.0], "{name}");
    }
}

#[test]
fn every_type_of_sample_is_read_with_its_no_data_value() {
    use colortype::*;
    for file in [
        tiff::<Gray16>(&[1, u16::MAX, 300], "65535", &[]),
        tiff::<Gray32>(&[1, u32::MAX, 300], "4294967295", &[]),
        tiff::<Gray64>(&[1, u64::MAX, 300], "18446744073709551615", &[]),
        tiff::<GrayI16>(&[1, i16::MIN, 300], "-32768", &[]),
        tiff::<GrayI32>(&[1, -1, 300], " -1 ", &[]),
        tiff::<GrayI64>(&[1, -1, 300], "-1", &[]),
        tiff::<Gray32Float>(&[1.0, f32::MIN, 300.0], "-3.40282e+38", &[]),
        tiff::<Gray32Float>(&[1.0, -99.9, 300.0], "-99.9", &[]),
        tiff::<Gray64Float>(&[1.0, f64::NAN, 300.0], "nan", &[]),
    ] {
        let file = read("a.tiff", file).unwrap();
        assert_eq!((file.map, file.placement), (wide(3, &[1.0, 0.0, 300.0]), None));
    }
    assert_eq!(read("a.tif", tiff::<GrayI8>(&[-1, 9], "-1", &[])).unwrap().map, bytes(2, &[0, 9]));
}

#[test]
fn a_geotiff_has_a_placement_only_if_its_cells_are_square() {
    let position = |tags: &[(Tag, &[f64])]| {
        let file = read("a.tif", tiff::<colortype::Gray8>(&[1, 1], "", tags)).unwrap();
        file.placement.map(|it| it.position_of::<[f32; 2]>((1, 0)))
    };
    let tied = |dx, dy| {
        let tiepoint = (Tag::ModelTiepointTag, &[1.0, 1.0, 0.0, 100.0, 200.0, 0.0][..]);
        position(&[(Tag::ModelPixelScaleTag, &[dx, dy, 0.0]), tiepoint])
    };
    let transformed = |[a, b]: [f64; 2], [d, e]: [f64; 2]| {
        let matrix = [[a, b, 0.0, 100.0], [d, e, 0.0, 200.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        position(&[(Tag::ModelTransformationTag, matrix.as_flattened())])
    };
    assert_eq!([tied(2.0, 2.0), tied(2.0, 2.000_000_001)], [Some([101.0, 201.0]); 2]);
    assert_eq!([tied(2.0, 2.01), tied(0.0, 0.0), tied(f64::NAN, 1.0)], [None; 3]);
    assert_eq!(transformed([2.0, 0.0], [0.0, 2.0]), Some([103.0, 201.0]));
    assert_eq!(transformed([3.0, 4.0], [4.0, -3.0]), Some([106.5, 204.5]));
    assert_eq!(transformed([5.0, 3.0], [0.0, -4.0]), None);
}

#[test]
fn a_tiff_that_is_not_one_band_of_numbers_is_refused() {
    assert_fault(read("a.tif", tiff::<colortype::RGB8>(&[1; 3], "", &[])), None, "has 3 bands");
    assert_fault(read("a.tif", tiff::<colortype::Gray8>(&[1], "none", &[])), None, "`none`");
    assert_fault(read("a.tif", tiff::<colortype::Gray8>(&[1; 20_000], "", &[])), None, "20000 x 1");
    assert_fault(read("a.tif", "1,2\n3,4"), None, "no TIFF file");
    assert_fault(read("a.tif", &include_bytes!("data/palette.tif")[..480]), None, "cut short");
    let mut pages = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut pages).unwrap();
    (0..2).for_each(|_| encoder.write_image::<colortype::Gray8>(1, 1, &[1]).unwrap());
    assert_fault(read("a.tif", pages.into_inner()), None, "several images");
}
