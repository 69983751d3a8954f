//! On graphs too, every backend and algorithm gives the one right answer.

use std::collections::{BTreeMap, BTreeSet};

use pathwave::{
    Algorithm, Backend, Cost, Engine, Error, Graph, GraphEdit, GraphRequest, ModelError, NodeId,
    Options, Routes, Scheduler, Status, Submission, internals,
};
use pathwave_core::{Lanes, Tuning};
use pathwave_tests::generate::Dice;
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::roadmap::Roadmap;
use pathwave_tests::solver::{engine, for_seeds, tuned};
use pathwave_tests::trials;

fn algorithms() -> impl Iterator<Item = Algorithm> {
    internals::algorithms()
        .filter(|listing| listing.runs_on_graphs)
        .map(|listing| listing.algorithm)
}

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        random_graphs_match_the_reference,
        cost_tables_match_the_reference,
        a_long_chain_is_walked_whole,
        guides_save_expansions,
        a_dense_graph_is_searched_in_order,
        a_goal_set_takes_one_search,
        trees_answer_all_pairs,
        answers_follow_edits,
        the_scheduler_keeps_edits_in_order,
    ];
    let on_gpu = trials![gpu_test:
        every_pause_and_every_outgrown_slot_gives_the_same_routes,
        a_small_budget_holds_or_names_one_that_does,
    ];
    let anywhere = trials![test: what_is_invalid_is_refused, a_bad_edit_changes_nothing, a_small_graph_shares_trees_under_any_search];
    on_both.into_iter().flatten().chain(on_gpu).chain(anywhere).collect()
}

fn solve(
    engine: &mut Engine,
    graph: &Graph,
    requests: &[GraphRequest],
    algorithm: Algorithm,
) -> Result<(Routes, u64), Error> {
    let (id, mut routes) = (engine.add_graph(graph.clone()), Routes::new());
    let report = engine.solve_graph_into(id, requests, algorithm, &mut routes)?;
    engine.remove_graph(id)?;
    Ok((routes, report.expansions))
}

fn any_pairs(graph: &Graph, count: usize) -> Vec<GraphRequest> {
    let (mut dice, last) = (Dice::new(1), graph.n_nodes() - 1);
    (0..count).map(|_| GraphRequest::new(dice.roll(0..=last), dice.roll(0..=last))).collect()
}

fn random_graphs_match_the_reference(backend: Backend) {
    let (mut engine, mut statuses) = (engine(backend), BTreeSet::new());
    for_seeds(if backend == Backend::Cpu { 400 } else { 100 }, |seed| {
        let dice = &mut Dice::new(!seed);
        let roadmap = Roadmap::random(seed, dice.pick(&[4, 30, 30, 200]));
        let (graph, n_nodes) = (roadmap.graph(), roadmap.positions.len() as u32);
        let node = |dice: &mut Dice| {
            NodeId(if dice.chance(1) { n_nodes } else { dice.roll(0..=n_nodes - 1) })
        };
        // So many plain requests get a tree for every node.
        let is_crowded = n_nodes <= 30 && dice.chance(30);
        let (n_requests, goal_counts): (_, &[_]) =
            if is_crowded { (24 * n_nodes, &[1]) } else { (30, &[1, 1, 1, 1, 0, 3]) };
        let ask = |_| {
            let goals: Vec<_> = (0..dice.pick(goal_counts)).map(|_| node(dice)).collect();
            let limit = dice.chance(15).then(|| Cost(dice.pick(&[0, 2, 900])));
            let start = node(dice);
            (
                roadmap.answer(start, &goals, limit),
                GraphRequest::to_any(start, goals).with_cost_limit(limit),
            )
        };
        let (expected, requests): (Vec<_>, Vec<_>) = (0..n_requests).map(ask).unzip();
        for algorithm in algorithms() {
            let (routes, _) = solve(&mut engine, &graph, &requests, algorithm).unwrap();
            let answers: Vec<_> = routes
                .iter()
                .map(|route| (route.status(), route.cost(), route.nodes().to_vec()))
                .collect();
            assert_eq!(answers, expected, "{algorithm:?}");
        }
        statuses.extend(expected.iter().map(|&(status, ..)| status));
    });
    assert_eq!(statuses.len(), 5, "the graphs should reach every status: {statuses:?}");
}

/// A roadmap that is edited, as plain lists.
#[derive(Clone)]
struct Roadworks {
    positions: Vec<[f64; 2]>,
    /// Each with its weight, and whether it is open.
    arcs: BTreeMap<(u32, u32), (Cost, bool)>,
    nodes: Vec<u32>,
}

impl Roadworks {
    fn of(Roadmap { positions, mut arcs }: Roadmap) -> Self {
        // The cheapest of parallel arcs comes last, and stays.
        arcs.sort_by_key(|&(.., weight)| std::cmp::Reverse(weight));
        let arcs = arcs.into_iter().filter(|(from, to, _)| from != to);
        Self {
            arcs: arcs.map(|(from, to, weight)| ((from, to), (weight, true))).collect(),
            nodes: (0..positions.len() as u32).collect(),
            positions,
        }
    }

    fn roadmap(&self) -> Roadmap {
        let open = |(&(from, to), &(weight, is_open))| bool::then_some(is_open, (from, to, weight));
        Roadmap {
            positions: self.positions.clone(),
            arcs: self.arcs.iter().filter_map(open).collect(),
        }
    }

    /// Makes one of the first `n_kinds` kinds of edit. The first two change only weights.
    fn edit(&mut self, dice: &mut Dice, n_kinds: u32) -> GraphEdit {
        let all = Vec::from_iter(self.arcs.keys().copied());
        let kind = if all.is_empty() { 7 } else { dice.roll(1..=n_kinds) };
        if kind >= 6 {
            let [from, to] = [(); 2].map(|()| dice.pick(&self.nodes));
            if kind == 8 && from != to {
                self.nodes.retain(|&it| it != from);
                self.arcs.retain(|&(a, b), _| a != from && b != from);
                return GraphEdit::remove_node(from);
            } else if kind == 6 || from == to {
                let position = self.positions[from as usize].map(|at| at + 7.0);
                self.nodes.push(self.positions.len() as u32);
                self.positions.push(position);
                return GraphEdit::add_node_at(position);
            }
            let weight = Cost(dice.pick(&[0, 1, 900]));
            self.arcs.entry((from, to)).or_insert((weight, true)).0 = weight;
            return GraphEdit::set_arc(from, to, weight);
        }
        let ends @ (from, to) = dice.pick(&all);
        let (Cost(weight), is_open) = self.arcs.get_mut(&ends).unwrap();
        match kind {
            1 => *weight = weight.saturating_add(dice.pick(&[1, 50, 5000])),
            2 => *weight /= dice.pick(&[2, 100]),
            3 | 4 => {
                *is_open = !*is_open;
                return if *is_open {
                    GraphEdit::open_arc(from, to)
                } else {
                    GraphEdit::close_arc(from, to)
                };
            }
            _ => {
                self.arcs.remove(&ends);
                return GraphEdit::remove_arc(from, to);
            }
        }
        GraphEdit::set_arc(from, to, Cost(*weight))
    }
}

#[track_caller]
fn assert_right(works: &Roadworks, requests: &[GraphRequest], routes: &Routes) {
    let roadmap = works.roadmap();
    // A node that has been removed is like one that never was.
    let known = |node: NodeId| if works.nodes.contains(&node.0) { node } else { NodeId(u32::MAX) };
    assert_eq!(routes.len(), requests.len());
    for (request, route) in requests.iter().zip(routes.iter()) {
        assert_eq!(
            (route.status(), route.cost(), route.nodes().to_vec()),
            roadmap.answer(known(request.start()), &[known(request.goals()[0])], None),
        );
    }
}

fn answers_follow_edits(backend: Backend) {
    let (mut engine, mut routes) = (engine(backend), Routes::new());
    for_seeds(if backend == Backend::Cpu { 100 } else { 16 }, |seed| {
        let dice = &mut Dice::new(!seed);
        let roadmap = if dice.chance(50) {
            Roadmap::scattered(250, 900, seed)
        } else {
            Roadmap::random(seed, 80)
        };
        let (id, mut works) = (engine.add_graph(roadmap.graph()), Roadworks::of(roadmap));
        for _ in 0..5 {
            let requests = any_pairs(engine.graph(id).unwrap(), 10);
            for algorithm in algorithms() {
                engine.solve_graph_into(id, &requests, algorithm, &mut routes).unwrap();
                assert_right(&works, &requests, &routes);
            }
            // An index catches up with several versions at once.
            let n_kinds = dice.pick(&[1, 2, 2, 4, 8, 8]);
            for _ in 0..dice.roll(1..=2) {
                let n_edits = dice.pick(&[1, 4, 40]);
                let edits = Vec::from_iter((0..n_edits).map(|_| works.edit(dice, n_kinds)));
                assert_eq!(engine.edit_graph(id, &edits), engine.graph_version(id));
            }
        }
        engine.remove_graph(id).unwrap();
    });
}

fn the_scheduler_keeps_edits_in_order(backend: Backend) {
    let (mut engine, dice) = (engine(backend), &mut Dice::new(1));
    let roadmap = Roadmap::scattered(100, 400, 1);
    let requests = any_pairs(&roadmap.graph(), 20);
    let (id, mut works) = (engine.add_graph(roadmap.graph()), Roadworks::of(roadmap));
    let scheduler = Scheduler::new(engine).unwrap();
    let ticks = [(); 6].map(|()| {
        let edit = scheduler.edit_graph(id, [(); 20].map(|()| works.edit(dice, 8))).unwrap();
        let batch = scheduler.submit(Submission::on_graph(id, &*requests).pinned(true)).unwrap();
        (edit, batch, works.clone())
    });
    for (edit, batch, works) in ticks {
        let answer = scheduler.finish(batch).unwrap();
        assert_eq!(scheduler.finish(edit), Ok(answer.version()));
        assert_right(&works, &requests, answer.routes());
    }
}

fn a_bad_edit_changes_nothing() {
    let mut engine = engine(Backend::Cpu);
    let graph = Graph::new(3, [(0, 1, Cost(1))]).unwrap().with_positions(&[[0.0; 2]; 3]).unwrap();
    let id = engine.add_graph(graph);
    let version = engine.edit_graph(id, &[GraphEdit::remove_node(2)]);
    for (bad, cause) in [
        (GraphEdit::set_arc(0, 3, Cost(1)), "node 3"),
        (GraphEdit::set_arc(2, 0, Cost(1)), "removed"),
        (GraphEdit::close_arc(1, 0), "no arc"),
        (GraphEdit::add_node(), "position"),
    ] {
        let error = engine.edit_graph(id, &[GraphEdit::close_arc(0, 1), bad]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let weight = engine.graph(id).unwrap().weight(0, 1);
    assert_eq!((weight, engine.graph_version(id)), (Some(Cost(1)), version));
}

fn cost_tables_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(40, |seed| {
        let (roadmap, dice) = (Roadmap::random(seed, 60), &mut Dice::new(seed));
        let last = roadmap.positions.len() as u32 - 1;
        let [starts, goals] = [(); 2].map(|()| {
            (0..dice.pick(&[0, 1, 5, 40])).map(|_| NodeId(dice.roll(0..=last))).collect::<Vec<_>>()
        });
        let id = engine.add_graph(roadmap.graph());
        let table = engine.cost_table(id, &starts, &goals).unwrap();
        for (goal_ix, &goal) in goals.iter().enumerate() {
            let distances = roadmap.distances(&[goal]);
            for (start_ix, start) in starts.iter().enumerate() {
                let expected = distances[start.0 as usize]
                    .map(|(cost, _)| cost)
                    .filter(|&cost| cost < u32::MAX.into());
                assert_eq!(table.get(start_ix, goal_ix).map(|cost| cost.0.into()), expected);
            }
        }
        assert_eq!(table.get(starts.len(), 0), None);
    });
}

/// More nodes than one record or a first slot holds.
fn a_long_chain_is_walked_whole(backend: Backend) {
    let graph = Graph::new(5000, (1..5000).map(|node| (node - 1, node, Cost(node % 2)))).unwrap();
    for algorithm in [Algorithm::Dijkstra, Algorithm::Field] {
        let (routes, _) =
            solve(&mut engine(backend), &graph, &[GraphRequest::new(0, 4999)], algorithm).unwrap();
        let route = routes.get(0).unwrap();
        assert_eq!(
            (route.cost(), route.nodes()),
            (Some(Cost(2500)), &Vec::from_iter((0..5000).map(NodeId))[..])
        );
    }
}

fn guides_save_expansions(backend: Backend) {
    let (graph, mut engine) = (Roadmap::scattered(1500, 9000, 1).graph(), engine(backend));
    let [(expected, blind), guided @ ..] =
        [Algorithm::Dijkstra, Algorithm::AStar, Algorithm::Landmarks].map(|algorithm| {
            solve(&mut engine, &graph, &any_pairs(&graph, 30), algorithm).unwrap()
        });
    for (routes, expansions) in guided {
        assert_eq!(routes, expected);
        assert!(4 * expansions < 3 * blind, "{expansions} against {blind}");
    }
}

/// Each long arc is beaten by many short ones, so work out of order is all done again.
fn a_dense_graph_is_searched_in_order(backend: Backend) {
    let from = |a: u32| (0..150).map(move |b| (a, b, Cost(a.abs_diff(b).pow(2))));
    let graph = Graph::new(150, (0..150).flat_map(from)).unwrap();
    let (routes, expansions) =
        solve(&mut engine(backend), &graph, &[GraphRequest::new(0, 149)], Algorithm::Dijkstra)
            .unwrap();
    assert_eq!(routes.get(0).unwrap().cost(), Some(Cost(149)));
    assert!(expansions < 2 * graph.n_arcs() as u64, "{expansions}");
}

fn a_goal_set_takes_one_search(backend: Backend) {
    let roadmap = Roadmap::scattered(3000, 12_000, 4);
    let goals = Vec::from_iter((1000..2500).map(NodeId));
    let requests = Vec::from_iter((0..6).map(|start| GraphRequest::to_any(start, goals.clone())));
    let (expected, mut engine) = (roadmap.distances(&goals), engine(backend));
    for algorithm in algorithms() {
        let (routes, expansions) =
            solve(&mut engine, &roadmap.graph(), &requests, algorithm).unwrap();
        let found = routes
            .iter()
            .map(|route| Some((route.cost()?.0.into(), route.nodes().len() as u32 - 1)));
        assert!(found.eq(expected[..6].iter().copied()), "{algorithm:?}");
        assert!(expansions < 6 * 2 * 3000, "{algorithm:?}: {expansions}");
    }
}

fn every_pause_and_every_outgrown_slot_gives_the_same_routes() {
    let graph = Roadmap::scattered(400, 6000, 2).graph();
    let requests = any_pairs(&graph, 16);
    let (expected, _) =
        solve(&mut engine(Backend::Cpu), &graph, &requests, Algorithm::Dijkstra).unwrap();
    let usual = Tuning::default();
    for tuning in [
        Tuning { near_capacity: Some(1), ..usual },
        Tuning { steps_per_slice: Some(1), output_words: Some(1), n_slots: Some(3), ..usual },
        Tuning { lanes: Some(Lanes::X64), delta_steps: Some(0), ..usual },
        Tuning { lanes: Some(Lanes::X128), delta_steps: Some(255), ..usual },
    ] {
        let (routes, _) =
            solve(&mut tuned(16 << 20, tuning), &graph, &requests, Algorithm::Dijkstra).unwrap();
        assert_eq!(routes, expected, "{tuning:?}");
    }
}

fn a_small_budget_holds_or_names_one_that_does() {
    let graph = Roadmap::scattered(300, 1500, 3).graph();
    for algorithm in algorithms() {
        let solve_within = |backend, budget| {
            let mut engine = Engine::builder().backend(backend).gpu_memory(budget).build()?;
            solve(&mut engine, &graph, &any_pairs(&graph, 20), algorithm).map(|(routes, _)| routes)
        };
        let Err(Error::BudgetTooSmall { needed, .. }) = solve_within(Backend::Gpu, 1000) else {
            panic!("1000 bytes cannot be enough")
        };
        assert_eq!(solve_within(Backend::Gpu, needed), solve_within(Backend::Cpu, 0));
    }
}

fn trees_answer_all_pairs(backend: Backend) {
    // One thread answers the smaller, and all share the larger.
    for n_nodes in [8, 70] {
        let graph = Roadmap::scattered(n_nodes, 3 * n_nodes as usize, 1).graph();
        let from = |start| (0..n_nodes).map(move |goal| GraphRequest::new(start, goal));
        let requests = Vec::from_iter((0..n_nodes).flat_map(from));
        let engine = &mut engine(backend);
        let (expected, _) = solve(engine, &graph, &requests, Algorithm::Labels).unwrap();
        for algorithm in [Algorithm::Field, Algorithm::Auto] {
            let (routes, _) = solve(engine, &graph, &requests, algorithm).unwrap();
            assert!(routes == expected, "{algorithm:?} on {n_nodes} nodes");
        }
    }
}

fn a_small_graph_shares_trees_under_any_search() {
    let graph = Roadmap::scattered(3000, 12_000, 4).graph();
    let requests = Vec::from_iter((0..2000).map(|start| GraphRequest::new(start, 7)));
    for algorithm in algorithms().filter(|&it| it != Algorithm::Labels) {
        assert_eq!(
            solve(&mut engine(Backend::Cpu), &graph, &requests, algorithm).unwrap().1,
            0,
            "{algorithm:?}"
        );
    }
}

fn what_is_invalid_is_refused() {
    let pair = || Graph::new(2, [(0, 1, Cost(1))]).unwrap();
    let unknown = ModelError::UnknownNode { node: 2, n_nodes: 2 };
    assert_eq!(Graph::new(2, [(0, 2, Cost(1))]).err(), Some(unknown.clone()));
    assert_eq!(Graph::new(u32::MAX, [(0, 2, Cost(1))]).err(), Some(ModelError::GraphSize));
    for positions in [&[[0.0; 3]][..], &[[0.0; 3], [f64::NAN; 3]]] {
        assert_eq!(
            pair().with_positions(positions).err(),
            Some(ModelError::Positions { expected: 2, given: 1 })
        );
    }
    let mut engine = engine(Backend::Cpu);
    let id = engine.add_graph(pair().with_positions(&[[f64::MIN; 2], [f64::MAX; 2]]).unwrap());
    assert_eq!(
        engine.solve_graph(id, &[GraphRequest::new(0, 1)]).unwrap().get(0).unwrap().status(),
        Status::Found
    );
    assert_eq!(engine.cost_table(id, &[NodeId(2)], &[]), Err(unknown.into()));
    for options in [Algorithm::Jps.into(), Algorithm::Hpa.into(), Options::default().smooth(true)] {
        assert!(matches!(
            engine.solve_graph_into(id, &[], options, &mut Routes::new()),
            Err(Error::NeedsGrid(_))
        ));
    }
    engine.remove_graph(id).unwrap();
    assert_eq!(engine.solve_graph(id, &[]), Err(Error::UnknownGraph(id)));
}
