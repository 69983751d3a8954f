//! `pathwave solve` and `pathwave bench` on a graph.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use pathwave::{Algorithm, Backend, Cost, Engine, GraphRequest, NodeId, Route, Routes};
use pathwave_io::{GraphFile, NodeNames, read_graph, read_graph_queries};

use crate::args::{BenchArgs, LabelsArgs, Place, RuleArgs, SolveArgs, SolveFormat};
use crate::bench::{DEFAULT_RANDOM_QUERIES, SetUp, time_runs};
use crate::failure::Failure;
use crate::output;
use crate::print::{abridge, table_row};
use crate::progress::Progress;
use crate::solve::{BATCH_SIZE, Summary, open_queries};
use crate::verify;

/// A start and its goals, as the file names them.
type Query = (i64, Vec<i64>);

pub fn solve(args: &SolveArgs) -> Result<(), Failure> {
    refuse("--spacing", args.spacing.is_some())?;
    refuse("--length", args.length)?;
    refuse("--speed", args.speed.is_some())?;
    refuse("--explain", args.explain)?;
    refuse("--image", args.image.is_some())?;
    let goals = args.to.iter().map(node_name).collect::<Result<Vec<_>, _>>()?;
    let own = args.from.as_ref().map(node_name).transpose()?.map(|start| (start, goals));
    let GraphFile { graph, names, .. } = load(&args.map, &args.rules)?;
    let (listed, n_requests) = open_queries(args, |path| read_graph_queries(path.to_owned()))?;
    let progress = Progress::new(n_requests);
    let random = random_queries(graph.n_nodes(), &names, args.seed).take(args.random.unwrap_or(0));
    let listed =
        listed.into_iter().flatten().map(|row| row.map(|(start, goal)| (start, vec![goal])));
    let mut queries = listed.chain(own.into_iter().chain(random).map(Ok)).peekable();

    let mut engine = args.engine.start()?;
    let graph = engine.add_graph(graph);
    args.engine.load_labels(|file| engine.load_graph_labels(graph, file))?;
    let (mut out, mut routes, mut summary, mut n_done) =
        (BufWriter::new(io::stdout().lock()), Routes::new(), Summary::default(), 0);
    while n_done == 0 || queries.peek().is_some() {
        let batch: Vec<_> = queries.by_ref().take(BATCH_SIZE).collect::<Result<_, _>>()?;
        let requests: Vec<_> =
            batch.iter().map(|query| request(query, &names, &args.rules)).collect();
        let (show, began) = (|n_answered| progress.show(n_done + n_answered), Instant::now());
        let report = engine.solve_graph_into(
            graph,
            &requests,
            args.engine.options().on_progress(&show),
            &mut routes,
        )?;
        summary.add(routes.iter().map(Route::status), report, began.elapsed());
        progress.aside(|| {
            header(args.format)
                .filter(|_| n_done == 0)
                .map_or(Ok(()), |header| writeln!(out, "{header}"))?;
            batch.iter().zip(routes.iter()).try_for_each(|(query, route)| {
                writeln!(out, "{}", row(args, &names, query, route))
            })?;
            out.flush()
        })?;
        n_done += batch.len().max(1);
    }
    drop(progress);
    Ok(summary.print(args.format)?)
}

pub fn save_labels(args: &LabelsArgs) -> Result<(), Failure> {
    let GraphFile { graph, .. } = load(&args.map, &args.rules)?;
    output::check(&args.out, &inputs(&args.map, &args.rules))?;
    args.save(|engine| {
        let id = engine.add_graph(graph);
        engine.save_graph_labels(id)
    })
}

pub fn bench(args: &BenchArgs) -> Result<(), Failure> {
    refuse("--no-readback", args.no_readback)?;
    let GraphFile { mut graph, names, .. } = load(&args.map, &args.rules)?;
    let queries: Vec<Query> = match &args.query_file {
        Some(path) => read_graph_queries(path)?
            .take(args.most_queries())
            .map(|row| row.map(|(start, goal)| (start, vec![goal])))
            .collect::<Result<_, _>>()?,
        None => random_queries(graph.n_nodes(), &names, args.seed)
            .take(args.queries.map_or(DEFAULT_RANDOM_QUERIES, usize::from))
            .collect(),
    };
    if queries.is_empty() {
        return Err(Failure::BadInput("there are no queries to time".into()));
    }
    let n_requests = args.queries.map_or(queries.len(), usize::from);
    let requests: Vec<_> = queries
        .iter()
        .cycle()
        .take(n_requests)
        .map(|query| request(query, &names, &args.rules))
        .collect();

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
    let timing = time_runs(
        args,
        &mut engine,
        n_requests,
        queries.len(),
        |engine, options, routes: &mut Routes| {
            engine.solve_graph_into(id, &requests, options, routes)
        },
    )?;

    let routes: Vec<_> = timing.answers.iter().collect();
    verify::repeats_agree(&routes, queries.len())?;
    let (stride, mut expected) = (n_requests.div_ceil(verify::SAMPLE_SIZE), Routes::new());
    let sample: Vec<_> = requests.iter().step_by(stride).cloned().collect();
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

fn node_name(&place: &Place) -> Result<i64, Failure> {
    match place {
        Place::Node(name) => Ok(name),
        _ => Err(Failure::BadInput(format!("a node of a graph is one whole number, not {place}"))),
    }
}

fn refuse(option: &'static str, is_given: bool) -> Result<(), Failure> {
    if is_given { Err(pathwave::Error::NeedsGrid(option).into()) } else { Ok(()) }
}

/// The files that [`load`] may read.
pub fn inputs(path: &Path, rules: &RuleArgs) -> [PathBuf; 2] {
    [path.into(), rules.format.coordinates.clone().unwrap_or(path.with_extension("co"))]
}

pub fn cost_limit(rules: &RuleArgs) -> Option<Cost> {
    rules.cost_limit.map(|limit| Cost(limit as u32))
}

pub fn load(path: &Path, rules: &RuleArgs) -> Result<GraphFile, Failure> {
    rules.for_grids().try_for_each(|option| refuse(option, true))?;
    refuse("--any-angle", rules.any_angle)?;
    refuse("--snap", rules.snap.is_some())?;
    refuse("--within", rules.within.is_some())?;
    refuse("--partial", rules.partial)?;
    refuse("--escape", rules.escape)?;
    rules.format.refuse_mending()?;
    let coordinates = &rules.format.coordinates;
    let beside = path.with_extension("co");
    if coordinates.is_none() && beside.is_file() {
        match read_graph(path, Some(&beside)) {
            Err(error) if error.path() == beside => log::warn!("going without positions: {error}"),
            outcome => return Ok(outcome?),
        }
    }
    Ok(read_graph(path, coordinates.as_deref())?)
}

fn random_queries(n_nodes: u32, names: &NodeNames, seed: u64) -> impl Iterator<Item = Query> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut name = move || names.name(NodeId(rng.u32(0..n_nodes.max(1)))).unwrap_or(0);
    std::iter::repeat_with(move || (name(), vec![name()]))
}

fn request((start, goals): &Query, names: &NodeNames, rules: &RuleArgs) -> GraphRequest {
    // A node that no graph has is out of bounds.
    let node = |&name: &i64| names.node(name).unwrap_or(NodeId(u32::MAX));
    let request = match &goals[..] {
        [goal] => GraphRequest::new(node(start), node(goal)),
        _ => GraphRequest::to_any(node(start), goals.iter().map(node).collect::<Vec<_>>()),
    };
    request.with_cost_limit(cost_limit(rules))
}

fn header(format: SolveFormat) -> Option<String> {
    match format {
        SolveFormat::Table => Some(table_row(["start", "goal", "status", "cost", "arcs", "path"])),
        SolveFormat::Csv => Some("start,goal,status,cost,path".into()),
        SolveFormat::Jsonl => None,
    }
}

fn row(args: &SolveArgs, names: &NodeNames, (start, goals): &Query, route: Route<'_>) -> String {
    let mut nodes: Vec<_> = route
        .nodes()
        .iter()
        .filter_map(|&node| names.name(node))
        .map(|name| name.to_string())
        .collect();
    let goal = match nodes.last() {
        Some(last) if route.is_whole() => last.clone(),
        // The first arcs do not tell which of several goals is reached.
        Some(_) if goals.len() > 1 => String::new(),
        _ => goals[0].to_string(),
    };
    let (status, cost_or) =
        (route.status(), |none: &str| route.cost().map_or(none.into(), |cost| cost.0.to_string()));
    match args.format {
        SolveFormat::Jsonl => format!(
            r#"{{"status":"{status}","cost":{},"path":[{}]{}}}"#,
            cost_or("null"),
            nodes.join(","),
            if route.is_whole() { "" } else { r#","whole":false"# }
        ),
        SolveFormat::Csv => format!("{start},{goal},{status},{},{}", cost_or(""), nodes.join(";")),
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
