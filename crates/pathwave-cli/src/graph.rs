//! `pathwave solve` and `pathwave bench` on a graph.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use pathwave::{Algorithm, Backend, Engine, Route, Routes};
use pathwave_io::Picture;

use crate::args::{BenchArgs, LabelsArgs, SolveArgs, SolveFormat};
use crate::bench::{SetUp, make_batch, read_queries, time_runs};
use crate::failure::Failure;
use crate::graph_scene::{GraphScene, Query, refuse};
use crate::output;
use crate::print::{abridge, table_row};
use crate::progress::Progress;
use crate::solve::{BATCH_SIZE, Summary, open_queries};
use crate::verify;

pub fn solve(args: &SolveArgs) -> Result<(), Failure> {
    refuse("--spacing", args.spacing.is_some())?;
    refuse("--length", args.length)?;
    refuse("--speed", args.speed.is_some())?;
    refuse("--explain", args.explain)?;
    refuse("--show-clusters", args.show_clusters)?;
    let (graph, scene) = GraphScene::load(&args.map, &args.rules)?;
    let begin_picture = |path: &PathBuf| {
        output::check(path, scene.inputs.iter().chain(&args.queries).chain(&args.engine.labels))?;
        let cause = "--image needs a grid, or a .gr graph with the positions of its nodes";
        Picture::of_graph(&graph).ok_or_else(|| Failure::BadInput(cause.into()))
    };
    let mut picture = args.image.as_ref().map(begin_picture).transpose()?;
    let goals = args.to.iter().map(|it| scene.name(it)).collect::<Result<Vec<_>, _>>()?;
    let own = args.from.as_ref().map(|it| scene.name(it)).transpose()?.map(|start| (start, goals));
    let (listed, n_requests) = open_queries(args, |path| scene.queries(path))?;
    let progress = Progress::new(n_requests);
    let random = std::iter::repeat_with(scene.random_queries(graph.n_nodes(), args.seed))
        .take(args.random.unwrap_or(0));
    let mut queries =
        listed.into_iter().flatten().chain(own.into_iter().chain(random).map(Ok)).peekable();

    let mut engine = args.engine.start()?;
    let graph = engine.add_graph(graph);
    args.engine.load_labels(|file| engine.load_graph_labels(graph, file))?;
    let (mut out, mut routes, mut summary, mut n_done) =
        (BufWriter::new(io::stdout().lock()), Routes::new(), Summary::default(), 0);
    while n_done == 0 || queries.peek().is_some() {
        let batch: Vec<_> = queries.by_ref().take(BATCH_SIZE).collect::<Result<_, _>>()?;
        let requests: Vec<_> = batch.iter().map(|query| scene.request(query)).collect();
        let (show, began) = (|n_answered| progress.show(n_done + n_answered), Instant::now());
        let report = engine.solve_graph_into(
            graph,
            &requests,
            args.engine.options().on_progress(&show),
            &mut routes,
        )?;
        summary.add(routes.iter().map(Route::status), report, began.elapsed());
        if let Some(picture) = &mut picture {
            let graph = engine.graph(graph)?;
            routes.iter().for_each(|route| picture.draw_route(graph, route));
        }
        let printed = progress.aside(|| {
            header(args.format)
                .filter(|_| n_done == 0)
                .map_or(Ok(()), |header| writeln!(out, "{header}"))?;
            batch.iter().zip(routes.iter()).try_for_each(|(query, route)| {
                writeln!(out, "{}", row(args, &scene, query, route))
            })?;
            out.flush()
        });
        match printed.map_err(Failure::from) {
            // The picture is still wanted when nobody reads the text any more.
            Err(Failure::OutputClosed) if picture.is_some() => {}
            outcome => outcome?,
        }
        n_done += batch.len().max(1);
    }
    drop(progress);
    if let Some((picture, path)) = picture.zip(args.image.as_ref()) {
        output::write(|| picture.save(path))?;
    }
    Ok(summary.print(args.format)?)
}

pub fn save_labels(args: &LabelsArgs) -> Result<(), Failure> {
    let (graph, scene) = GraphScene::load(&args.map, &args.rules)?;
    output::check(&args.out, &scene.inputs)?;
    args.save(|engine| {
        let id = engine.add_graph(graph);
        engine.save_graph_labels(id)
    })
}

pub fn bench(args: &BenchArgs) -> Result<(), Failure> {
    refuse("--no-readback", args.no_readback)?;
    let (mut graph, scene) = GraphScene::load(&args.map, &args.rules)?;
    let queries = read_queries(args, |path| scene.queries(path))?;
    let mut random = scene.random_queries(graph.n_nodes(), args.seed);
    let (requests, n_distinct) = make_batch(args, queries.as_deref(), |query| {
        Ok(query.map_or_else(|| scene.request(&random()), |query| scene.request(query)))
    })?;

    let mut engine = args.engine.start()?;
    let set_up = |engine: &mut Engine, graph| {
        let (began, id) = (Instant::now(), engine.add_graph(graph));
        args.engine.load_labels(|file| engine.load_graph_labels(id, file))?;
        engine.prepare_graph(id, args.engine.options())?;
        Ok::<_, Failure>((id, began.elapsed()))
    };
    let (trial, first) = set_up(&mut engine, graph)?;
    graph = engine.remove_graph(trial)?;
    let (id, warm) = set_up(&mut engine, graph)?;
    let timing =
        time_runs(args, &mut engine, requests.len(), n_distinct, |engine, options, routes| {
            engine.solve_graph_into(id, &requests, options, routes)
        })?;

    let routes: Vec<_> = timing.answers.iter().collect();
    verify::repeats_agree(&routes, n_distinct)?;
    let ((sample, stride), mut expected) = (verify::sample(&requests), Routes::new());
    let mut cpu = Engine::builder().backend(Backend::Cpu).build()?;
    let id = cpu.add_graph(engine.remove_graph(id)?);
    cpu.solve_graph_into(
        id,
        &sample,
        args.engine.options().algorithm(Algorithm::Dijkstra),
        &mut expected,
    )?;
    verify::sample_matches(&routes, stride, expected.iter())?;
    timing.print(args.format, SetUp { first, warm }, routes.iter().map(|route| route.status()))
}

/// For a field of CSV.
fn quoted(text: String) -> String {
    if text.contains([',', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn header(format: SolveFormat) -> Option<String> {
    match format {
        SolveFormat::Table => Some(table_row(["start", "goal", "status", "cost", "arcs", "path"])),
        SolveFormat::Csv => Some("start,goal,status,cost,path".into()),
        SolveFormat::Jsonl => None,
    }
}

fn row(args: &SolveArgs, scene: &GraphScene, (start, goals): &Query, route: Route<'_>) -> String {
    let mut nodes =
        Vec::from_iter(route.nodes().iter().filter_map(|&node| scene.names.spell(node)));
    if args.format == SolveFormat::Jsonl && !scene.names.are_numbers() {
        nodes.iter_mut().for_each(|name| *name = serde_json::Value::from(&**name).to_string());
    }
    let goal = match nodes.last() {
        Some(last) if route.is_whole() => last.clone(),
        // The first arcs do not tell which of several goals is reached.
        Some(_) if goals.len() > 1 => String::new(),
        _ => goals[0].to_string(),
    };
    let (status, cost_or) = (route.status(), |none: &str| {
        route.cost().map_or(none.into(), |cost| scene.value_of(cost).to_string())
    });
    match args.format {
        SolveFormat::Jsonl => format!(
            r#"{{"status":"{status}","cost":{},"path":[{}]{}}}"#,
            cost_or("null"),
            nodes.join(","),
            if route.is_whole() { "" } else { r#","whole":false"# }
        ),
        SolveFormat::Csv => {
            let [start, goal, path] = [start.to_string(), goal, nodes.join(";")].map(quoted);
            format!("{start},{goal},{status},{},{path}", cost_or(""))
        }
        SolveFormat::Table => {
            let n_arcs = nodes.len().checked_sub(1).map_or("-".into(), |n_arcs| n_arcs.to_string());
            if !args.cells {
                abridge(&mut nodes);
            }
            nodes.extend((!route.is_whole()).then(|| "(unfinished)".into()));
            table_row([
                &start.to_string(),
                &goal,
                status.name(),
                &cost_or("-"),
                &n_arcs,
                &nodes.join(" "),
            ])
            .trim_end()
            .into()
        }
    }
}
