//! The readers and the pictures of `pathwave-io`.

use std::fs;

use anyhow::{Context, Result};
use pathwave::*;
use pathwave_io::{
    FileError, GraphFile, MapFile, MapReader, NodeNames, Picture, Query, read_closed_moves,
    read_graph, read_graph_queries, read_map, read_queries, read_world_queries,
};

use crate::digest::check;
use crate::scene::{HEIGHT, Scene, WIDTH, cells, data, field_spec, requests};

pub fn maps() -> Result<()> {
    let check_file = |name: &str, file: MapFile| {
        check(&format!("file/{name}"), &(file.map, file.profile, file.companions.len()));
    };
    for extension in ["map", "txt", "csv", "tsv", "pgm", "png", "bmp", "yaml", "tmx", "tmj"] {
        let file = read_map(data(&format!("yard.{extension}")))?;
        assert_eq!(file.placement.is_some(), extension == "yaml");
        check_file(extension, file);
    }
    let grey = MapReader::default().threshold(60).grey_weights(true);
    check_file("grey", grey.read(data("yard.png"))?);
    let tiled =
        MapReader::default().collision_layer("fence").layers(["ground"]).weight_property("toll");
    check_file("tolls", tiled.read(data("yard.tmx"))?);

    let MapFile { map, placement, companions, .. } = read_map(data("yard.yaml"))?;
    assert_eq!(companions, [data("yard.pgm")]);
    assert_eq!(placement.map(|ground| ground.position_of_f64((0, 0))), Some([-0.75, 3.25]));
    check("file/closed", &read_closed_moves(data("closed.csv"), map)?);
    Ok(())
}

pub fn queries() -> Result<()> {
    type Rows = Box<dyn Iterator<Item = Result<Query, FileError>> + Send>;
    let collect = |rows: Rows| -> Result<Vec<_>, FileError> {
        rows.map(|row| row.map(|query| (query.start, query.goal, query.published_length))).collect()
    };
    let map = read_map(data("yard.map"))?.map;
    let (start, goal) = (Cell::new(0, 1), Cell::new(3, 2));
    assert_eq!(collect(read_queries(data("yard.scen"), &map)?)?, [(start, goal, Some(3.5))]);
    assert_eq!(collect(read_queries(data("queries.csv"), &map)?)?, [(start, goal, None)]);
    let rows = read_world_queries(data("queries.csv"), Placement::new([-0.25, -0.25], 0.5))?;
    assert_eq!(collect(rows)?, [(Cell::new(0, 2), Cell::new(6, 4), None)]);
    Ok(())
}

pub fn graphs() -> Result<()> {
    assert_eq!(read_graph(data("roads.gr"), None)?.graph.n_arcs(), 4);
    let GraphFile { graph, names, .. } = read_graph(data("roads.gr"), Some(&data("roads.co")))?;
    let names: NodeNames = names;
    assert_eq!((names.node(1), names.node(9)), (Some(NodeId(0)), None));
    assert_eq!((names.name(NodeId(3)), names.name(NodeId(4))), (Some(4), None));
    let mut requests = Vec::new();
    for row in read_graph_queries(data("roads.csv"))? {
        let (start, goal): (i64, i64) = row?;
        let node = |name| names.node(name).context("no such node");
        requests.push(GraphRequest::new(node(start)?, node(goal)?));
    }
    let mut engine = Engine::builder().backend(Backend::Cpu).build()?;
    let id = engine.add_graph(graph);
    check("file/routes", &engine.solve_graph(id, &requests)?);
    Ok(())
}

/// How a picture looks is free, but it is a PNG, and each call draws something.
pub fn pictures() -> Result<()> {
    let Scene { mut engine, map, layer } = Scene::new(Backend::Cpu)?;
    let (folder, mut previous) = (tempfile::tempdir()?, Vec::new());
    let mut save = |picture: &Picture| -> Result<()> {
        let path = folder.path().join("town.png");
        picture.save(&path)?;
        let bytes = fs::read(path)?;
        assert!(bytes.starts_with(b"\x89PNG\r\n\x1a\n") && bytes != previous);
        previous = bytes;
        Ok(())
    };
    let mut picture = Picture::new(engine.map(map)?, &Profile::default());
    save(&picture)?;
    let field = engine.field(layer, &field_spec())?;
    let grid = engine.read_field(&field)?;
    let distances: Vec<_> = cells(WIDTH, HEIGHT)
        .map(|cell| grid.sample(cell).cost.map_or(f64::INFINITY, |cost| cost.0.into()))
        .collect();
    picture.draw_field(&grid, &distances);
    save(&picture)?;
    let graph = engine.abstract_graph(layer, ClusterSize::MAX)?;
    picture.draw_graph(graph.pitch, &graph.entrances, &graph.arcs);
    save(&picture)?;
    engine.solve(layer, &requests())?.iter().for_each(|path| picture.draw(path));
    save(&picture)
}

pub fn errors() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("faulty.txt");
    let missing: FileError = read_map(&path).err().context("a missing file was read")?;
    assert_eq!((missing.path(), missing.line()), (&*path, None));
    fs::write(&path, "...\n..\n...\n")?;
    let ragged = read_map(&path).err().context("a ragged map was read")?;
    assert_eq!((ragged.path(), ragged.line()), (&*path, Some(2_u64)));
    Ok(())
}
