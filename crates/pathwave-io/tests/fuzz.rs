//! No damage to a file makes a reader panic or hang. `PATHWAVE_FUZZ_CASES` runs more cases.

use std::path::Path;
use std::time::{Duration, Instant};

use pathwave_io::{
    EdgeListReader, read_closed_moves, read_graph, read_graph_edits, read_graph_queries, read_map,
    read_mesh, read_mesh_points, read_mesh_queries, read_profile, read_queries,
};

const SAMPLES: [(&str, &[u8]); 35] = [
    ("a.map", b"type octile\nheight 2\nwidth 3\nmap\n.@G\nSTW\n"),
    ("a.txt", b".#9\n12.\n"),
    ("a.csv", b"title\n,0,1\n0,1,\"2\"\n1,3.0,inf\n"),
    ("b.csv", b"a,b\nx,1,2\ny,3,4\n,,\n"),
    ("a.npy", b"\x93NUMPY\x01\x00\x3a\x00{'descr': '<u2', 'fortran_order': True, 'shape': (1, 2), }\x01\x00\x02\x00"),
    ("c.csv", b"a;b\n7;0,5;1,250\n3;nan;1e6\n"),
    ("a.asc", b"ncols 3\nnrows 2\nxllcenter 0.5\nyllcorner -7\ncellsize 30\nNODATA_value -9\n1 -9 0.5\n300 nan\n1\n"),
    ("a.tif", include_bytes!("data/big-endian-lzw.tif")),
    ("b.tif", include_bytes!("data/masked.tif")),
    ("c.tif", include_bytes!("data/palette.tif")),
    ("d.tif", include_bytes!("data/sparse-zstd.tif")),
    ("e.tif", include_bytes!("data/tiled-lzw.tif")),
    ("a.pgm", b"P2 2 2 255 0 100 205 255"),
    ("a.yaml", b"image: whole.pgm\nmode: scale\nresolution: 0.05\norigin: [0, 1, 2]\nnegate: 0\noccupied_thresh: 0.6\nfree_thresh: 0.2\n"),
    ("a.tmx", br#"<map width="2" height="1" tilewidth="8" tileheight="8"><tileset firstgid="1"><tile id="0"><properties><property name="weight" value="3"/></properties></tile></tileset><group offsetx="1"><layer><data encoding="base64" compression="zlib">eJxjZGBgYAJiAAAYAAQ=</data></layer></group><objectgroup name="collision"><object x="1" y="2" width="3" height="4"/></objectgroup></map>"#),
    ("a.tmj", br#"{"width":2,"height":1,"tilewidth":8,"tileheight":8,"tilesets":[{"firstgid":1,"tiles":[{"id":0,"properties":[{"name":"collides","value":true}]}]}],"layers":[{"type":"tilelayer","data":[1,2]},{"type":"objectgroup","objects":[{"gid":1,"y":8,"width":8,"height":8}]}]}"#),
    ("b.tmx", br#"<map infinite="1" tilewidth="8" tileheight="8"><tileset firstgid="1" tilewidth="8" tileheight="16" objectalignment="center"><tileoffset x="1" y="2"/><tile id="0"><objectgroup><object x="1" width="3" height="4" rotation="30"><ellipse/></object><object><polyline points="0,0 0,8"/></object></objectgroup></tile></tileset><layer><data encoding="csv"><chunk x="-2" y="3" width="2" height="2">1,536870913,0,1</chunk></data></layer><objectgroup><object gid="1" x="1" y="32" width="9" height="7"/><object template="whole.tx" y="30"/><object type="collider" width="9" height="30"><capsule/></object></objectgroup></map>"#),
    ("b.tmj", br#"{"infinite":true,"tilewidth":8,"tileheight":8,"layers":[{"type":"tilelayer","chunks":[{"x":0,"y":-1,"width":2,"height":1,"data":[0,0]}]},{"type":"objectgroup","name":"collision","objects":[{"rotation":10,"polygon":[{"x":0,"y":0},{"x":9,"y":-9},{"x":0,"y":-9}]}]}]}"#),
    ("a.ldtk", br#"{"levels":[{"identifier":"a","layerInstances":[{"__identifier":"b","__type":"IntGrid","__cWid":2,"__cHei":1,"intGridCsv":[0,1]}]}]}"#),
    ("a.p2p", b"c two\np aux sp p2p 2\nq 1 2\nq 2 1\n"),
    ("a.gr", b"c roads\np sp 3 2\na 1 2 5\na 2 3 0\n"),
    ("a.co", b"p aux sp co 2\nv 1 -7 0\nv 2 0.5 1 2\n"),
    ("a.toml", b"unit_size = 2\ndiagonal = 'never'\nstep_costs = [10, 14]\n[weights]\n1-9 = 3\n'#' = 'blocked'\n"),
    ("a.scen", b"version 1\n0\ta.map\t2\t2\t0\t1\t1\t0\t1.41\n"),
    ("a.queries", b"title\nstart_x;start_y;goal_x;goal_y;start;goal\n0;\"1\";1.0;0;1;2\n"),
    ("a.mesh", b"mesh\n2\n5 2\n0 0 2 0 -1\n2 0 1 0\n2 2.5 1 0\n0 2 1 0\n4 1 1 1\n4 0 1 2 3 -1 -1 1 -1\n3 1 4 2 0 -1 -1\n"),
    ("b.mesh", b"mesh\n3\n4 2\n0 0\n2 0\n2 2\n0 2\n1 3 1 2 3 -2 0 0\n0 3 1 3 4 0 -1 0\n"),
    ("a.obj", b"# two floors\no a\nv 0 0 0\nv 4 0 0\nv 4 1 4\nv 0 0 4 1\nv 2 3 2\nv 9 3 2\nv 2 3 9\nvn 0 1 0\nf 1//1 2//1 3//1 \\\n4//1\nf -3 -2 -1\n"),
    ("a.points", b"title\nstart_x,start_y,start_z,goal_x,goal_y,goal_z,x,z\n0.5,1,2,3,4,5,6,7\n"),
    ("c.tmx", br#"<map orientation="hexagonal" staggeraxis="x" staggerindex="even" hexsidelength="4" width="2" height="1" tilewidth="8" tileheight="8"><layer name="collision"><data encoding="csv">1,0</data></layer></map>"#),
    ("a.edges", b"u,v,key,length,name\n7,9,0,12.25,\"A, b\"\n9,7,0,inf,\n9,3,1,1e2,c\n"),
    ("b.edges", b"# by hand\nmill inn 0.5\ninn ford 3\n"),
    ("c.edges", b"1 2 {'weight': 0.5, 'kind': ['a', 'b']}\n2 3 {}\n"),
    ("a.edits", b"from,to,weight\n1,2,closed\n2,1,5\n"),
    ("a.closed", b"x,y,direction\n0,1,E\n"),
];
const WORDS: [&str; 20] = [
    "0",
    "-1",
    "255",
    "256",
    "2000",
    "16385",
    "4294967295",
    "9223372036854775807",
    "1e308",
    "nan",
    "\n",
    "\r",
    "\"",
    ",",
    "[",
    "{",
    "<a>",
    "\u{feff}",
    "é",
    " ",
];

/// Returns whether the file was accepted.
fn read(path: &Path) -> bool {
    let grid = || read_map(path.with_file_name("whole.pgm")).unwrap();
    match path.extension().unwrap().to_str().unwrap() {
        "gr" => read_graph(path, None).is_ok(),
        "co" => read_graph(path.with_file_name("whole.gr"), Some(path)).is_ok(),
        "edges" => EdgeListReader::default().undirected(true).read(path).is_ok(),
        "edits" => {
            let file = read_graph(path.with_file_name("whole.gr"), None).unwrap();
            read_graph_edits(path, &file).is_ok()
        }
        "toml" => {
            read_profile(path, &grid()).is_ok()
                | read_profile(path, &read_map(path.with_file_name("whole.txt")).unwrap()).is_ok()
        }
        "mesh" | "obj" => read_mesh(path).is_ok(),
        "points" => {
            read_mesh_queries(path, None).is_ok_and(|mut rows| rows.all(|row| row.is_ok()))
                & read_mesh_points(path).is_ok()
        }
        "closed" => read_closed_moves(path, grid().map).is_ok(),
        "scen" | "queries" | "p2p" => {
            read_queries(path, &grid().map).is_ok_and(|mut rows| rows.all(|row| row.is_ok()))
                | read_graph_queries(path).is_ok_and(|mut rows| rows.all(|row| row.is_ok()))
        }
        _ => read_map(path).is_ok(),
    }
}

fn damage(bytes: &mut Vec<u8>, dice: &mut fastrand::Rng) {
    let (from, word) = (dice.usize(..=bytes.len()), WORDS[dice.usize(..WORDS.len())]);
    let span = from..bytes.len().min(from + dice.usize(..24));
    let digits = from..from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (replaced, by) = match dice.u8(..6) {
        0 => (span, Vec::new()),
        1 => (from..from, bytes[span].repeat(dice.usize(1..40))),
        2 => (from..bytes.len().min(from + 1), vec![dice.u8(..)]),
        3 => (from..bytes.len(), Vec::new()),
        _ => (digits, word.into()),
    };
    bytes.splice(replaced, by);
}

/// Moves nothing, so that the offsets in a binary file still lead somewhere.
fn overwrite(bytes: &mut [u8], dice: &mut fastrand::Rng) {
    let byte = [0, 1, 2, 3, 4, 8, 16, 64, 255, dice.u8(..)][dice.usize(..10)];
    bytes[dice.usize(..bytes.len())] = byte;
}

#[test]
fn damaged_files_are_read_or_refused() {
    let n_cases = std::env::var("PATHWAVE_FUZZ_CASES").map_or(600, |count| count.parse().unwrap());
    let (folder, dice) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(1));
    let save = |name, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).map(|()| path).unwrap()
    };
    save("whole.pgm", SAMPLES[12].1);
    save("whole.txt", SAMPLES[1].1);
    save("whole.tx", br#"<template><object class="collider" width="9" height="3"/></template>"#);
    save("whole.gr", b"a 1 2 3");
    for (name, sample) in SAMPLES {
        assert!(read(&save(name, sample)), "{name}");
        for _ in 0..n_cases {
            let mut bytes = sample.to_vec();
            if name.ends_with(".tif") && dice.u8(..4) > 0 {
                (0..dice.u8(1..6)).for_each(|_| overwrite(&mut bytes, dice));
            } else {
                (0..dice.u8(1..4)).for_each(|_| damage(&mut bytes, dice));
            }
            let (path, began) = (save(name, &bytes), Instant::now());
            let survives = std::panic::catch_unwind(|| read(&path)).is_ok();
            assert!(
                survives && began.elapsed() < Duration::from_secs(20),
                "{name}: {}",
                bytes.escape_ascii()
            );
        }
    }
}
