//! Wide weights, and the formats of a GIS.

use super::{Desk, Outcome};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 100.1\nyllcorner 200\ncellsize 10\nNODATA_value -1\n0.5 1.5 400\n2 2 -1\n";

impl Desk {
    /// The cost of one request, as `csv` prints it, or else its status.
    #[track_caller]
    fn cost(&self, arguments: &str) -> String {
        let text = self.output(&format!("solve {arguments} --format csv"));
        let fields = Vec::from_iter(text.lines().nth(1).unwrap().split(','));
        fields[if fields[5].is_empty() { 4 } else { 5 }].into()
    }
}

#[test]
fn costs_are_in_the_units_of_the_file() {
    let desk = Desk::new();
    desk.save("a.asc", GRID);
    desk.save("a.csv", "1,-9999,3\n1,1,1");
    desk.save("closed.csv", "x,y,direction\n0,0,E");
    for (arguments, cost) in [
        ("a.asc --from 0,0 --to 2,0", "401.5"),
        ("a.asc --from 0,0 --to 2,0 --cost-scale 100", "401.5"),
        ("a.asc --from 0,0 --to 2,0 --mean-weights", "201.75"),
        ("a.asc --from 0,0 --to 2,0 --cost-limit 401.5", "401.5"),
        ("a.asc --from 0,0 --to 2,0 --cost-limit 401.49", "over_limit"),
        ("a.asc --world --from 101,219 --to 129,211", "4015"),
        ("a.asc --world --from 101,219 --to 129,211 --cost-limit 4014", "over_limit"),
        ("a.csv --nodata -9999 --from 0,0 --to 2,0", "6"),
        ("swamp.txt --mean-weights --from 1,0 --to 1,1", "5"),
        ("swamp.txt --mean-weights --closed closed.csv --from 0,0 --to 1,0", "11"),
    ] {
        assert_eq!(desk.cost(arguments), cost, "{arguments}");
    }
    desk.output("bench a.asc --queries 20 --runs 1");
}

#[test]
fn tiny_costs_keep_their_digits() {
    let desk = Desk::new();
    for (weight, shown) in [(1e-4, " 0.0002000 "), (3e-13, " 0.0000000000006000 ")] {
        desk.save("a.csv", &format!("{weight},{weight},{weight}"));
        let request = "a.csv --from 0,0 --to 2,0";
        let cost = desk.cost(request);
        assert!((cost.parse::<f64>().unwrap() / weight - 2.0).abs() < 1e-3, "{cost}");
        assert_eq!(desk.cost(&format!("{request} --cost-limit {cost}")), cost);
        let table = desk.output(&format!("solve {request}"));
        assert!(table.contains(shown), "{table}");
    }
}

#[test]
fn a_field_lies_where_its_raster_does() {
    let desk = Desk::new();
    desk.save("a.asc", GRID);
    desk.save("a.prj", "PROJCS[\"Somewhere\",GEOGCS[\"Earth\"]]");
    let header = "ncols 3\nnrows 2\nxllcorner 100.1\nyllcorner 200\ncellsize 10\nNODATA_value";
    let field = "field a.asc --world --to 105,215,10 --diagonal never --out";
    desk.output(&format!("{field} b.asc"));
    assert_eq!(
        desk.text("b.asc"),
        format!("{header} -9999.0\n10.0 15.0 30.0\n15.0 30.0 -9999.0\n")
    );
    assert_eq!(desk.text("b.prj"), desk.text("a.prj"));
    desk.output(&format!("{field} b.asc --plane direction"));
    assert_eq!(desk.text("b.asc"), format!("{header} -1\n8 2 2\n3 3 -1\n"));
    desk.output(&format!("{field} b.csv"));
    assert_eq!(desk.text("b.csv"), "10,15,30\n15,30,inf\n");

    assert!(desk.run(&format!("{field} b.tif")).stderr.contains("no coordinate system"));
    let read = |name| pathwave_io::read_map(desk.0.path().join(name)).unwrap();
    assert_eq!(read("b.tif").map, pathwave::Map::new(3, 2, &[10, 15, 30, 15, 30, 0]).unwrap());
    assert_eq!(read("b.tif").placement, read("a.asc").placement);

    let geotiff = include_bytes!("../../../pathwave-io/tests/data/big-endian-lzw.tif");
    std::fs::write(desk.0.path().join("c.tif"), geotiff).unwrap();
    desk.output("field c.tif --to 0,0 --plane goal --out d.tif");
    assert_eq!(read("d.tif").georeference, read("c.tif").georeference);

    desk.output("field swamp.txt --to 0,0 --out e.asc");
    assert!(desk.text("e.asc").contains("xllcorner 0\nyllcorner 0\ncellsize 1\n"));
}

#[test]
fn a_field_that_overflows_is_not_written() {
    let desk = Desk::new();
    desk.save("a.csv", "1.5,1.5,1.5,1.5,1.5");
    desk.save("kept.csv", "precious");
    let field = "field a.csv --cost-scale 1e9 --out kept.csv --to 0,0";
    for rest in ["", " --cost-limit 100", ",5"] {
        let Outcome { status, stderr, .. } = desk.run(&format!("{field}{rest}"));
        assert!(status == 2 && stderr.contains("Give a smaller --cost-scale"), "{stderr}");
        assert_eq!(desk.text("kept.csv"), "precious");
    }
    let Outcome { stderr, .. } = desk.run("solve a.csv --cost-scale 1e9 --from 0,0 --to 4,0");
    assert!(stderr.contains("can hold; give a smaller one"), "{stderr}");
    desk.output(&format!("{field} --cost-limit 2"));
    assert!(desk.text("kept.csv").ends_with(",inf,inf,inf\n"));
}

#[test]
fn a_picture_shades_wide_weights() {
    let desk = Desk::new();
    desk.save("a.csv", "0.001,0.001,0.01,0.1,0");
    desk.output("solve a.csv --from 0,0 --to 0,0 --image a.png");
    let picture = image::open(desk.0.path().join("a.png")).unwrap().into_rgb8();
    let shades = [1, 2, 3, 4].map(|x| picture.get_pixel(x * picture.width() / 5 + 9, 0)[0]);
    assert!(shades.is_sorted_by(|a, b| a > b), "{shades:?}");
}

#[test]
fn what_may_mislead_gets_one_warning() {
    let desk = Desk::new();
    desk.save("open.toml", "weights = { 0 = 1 }");
    desk.save("earth.prj", "GEOGCS[\"WGS 84\"]");
    let small = GRID.replace("cellsize 10", "cellsize 0.01").replace("200", "50");
    for (name, text, options, warning) in [
        ("a.csv", "1,0,inf", "", "a.csv: cells of 0 are walls"),
        ("a.csv", "1,nan", " --profile open.toml", "the cells without data"),
        ("a.csv", "1,1,3e38", "", "name it with --nodata"),
        ("a.csv", "1,1.5", " --cost-scale 100", "off by up to 0.51%"),
        ("a.asc", &GRID.replace("cellsize 10", "dx 1\ndy 2"), "", "are not square"),
        ("a.asc", &GRID.replace("3\nnrows 2", "2\nnrows 3"), "", "may be swapped"),
        ("a.asc", &small, "", "may be in degrees"),
        ("earth.asc", GRID, "", "are in degrees"),
    ] {
        desk.save(name, text);
        let Outcome { status, stderr, .. } =
            desk.run(&format!("solve {name} --random 1 --format csv --backend cpu{options}"));
        assert!(status == 0 && stderr.contains(warning) && stderr.lines().count() == 1, "{stderr}");
    }
    desk.save("a.asc", GRID);
    assert_eq!(desk.run("solve a.asc --random 1 --format csv --backend cpu").stderr, "");
    assert!(desk.run("solve a.asc --random 1 -v").stderr.contains("wide weights at --cost-scale"));
    let Outcome { stderr, .. } = desk.run("field a.asc --to 0,0 --out earth.asc");
    assert!(stderr.contains("earth.prj: this is not from the map"), "{stderr}");
}

#[test]
fn what_does_not_fit_the_map_is_refused() {
    let desk = Desk::new();
    desk.save("a.asc", GRID);
    desk.save("oblong.asc", &GRID.replace("cellsize 10", "dx 1\ndy 2"));
    desk.save("gap.csv", "1.5,2,2\n1.5,,2");
    desk.save("pair.gr", "a 0 1 5\n");
    desk.save("room.pgm", "P2 2 1 255 254 254");
    desk.save("turned.yaml", "image: room.pgm\nresolution: 1\norigin: [0, 0, 1]\noccupied_thresh: 0.65\nfree_thresh: 0.1");
    for (line, reason) in [
        ("solve pair.gr --random 1 --nodata 1", "--nodata needs a grid"),
        ("solve pair.gr --random 1 --mean-weights", "--mean-weights needs a grid"),
        ("solve pair.gr --random 1 --cost-scale 9", "--cost-scale needs a grid"),
        ("solve swamp.txt --random 1 --nodata 1", "grids of weights only"),
        ("solve swamp.txt --random 1 --cost-scale 9", "is for wide weights"),
        ("solve a.asc --random 1 --cost-scale -1", "must be a positive number"),
        ("solve a.asc --random 1 --nodata 1 --nodata 2", "only once"),
        ("solve gap.csv --random 1", "save missing values as `nan`"),
        ("solve a.asc --random 1 --threshold 1", "images only"),
        ("solve a.asc --random 1 --algo jps", "weights"),
        ("solve oblong.asc --random 1 --world", "--world needs square cells"),
        ("labels a.asc --out a.labels", "weights"),
        ("field a.asc --to 0,0 --kind diffusion --out b.asc", "has wide weights"),
        ("field a.asc --to 0,0 --out a.asc", "would overwrite an input"),
        ("field turned.yaml --to 0,0 --out b.asc", "write a .tif"),
    ] {
        let Outcome { status, stdout, stderr } = desk.run(line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(reason), "{line}: {stderr}");
    }
}
