//! Areas, snaps, shared starts, regions and explanations, against the reference.

use std::collections::{HashMap, HashSet};

use pathwave::{
    Algorithm, Backend, Cause, Cell, End, Map, OverlayEdit, Paths, Profile, Reason, RegionId,
    Request, Scheduler, Status, Submission, Terrain,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::reference::{Added, Reference, cells};
use pathwave_tests::scene::{Scene, random_overlay_edit};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        areas_and_snaps_match_the_reference,
        requests_from_one_start_share_a_search,
        the_scheduler_gives_the_same_answers,
    ];
    let anywhere = trials![test:
        a_large_area_takes_no_more_than_its_border,
        regions_are_the_cells_that_reach_each_other,
        an_explanation_names_the_first_rule_that_stands_in_the_way,
        the_end_in_the_smaller_region_is_named,
    ];
    on_both.into_iter().flatten().chain(anywhere).collect()
}

fn areas_and_snaps_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(80, |seed| {
        let scene = if seed % 4 == 1 { Scene::even(seed, 40) } else { Scene::any(seed, 30) };
        scene.with_areas(&mut Dice::new(!seed)).assert_all_right(&mut engine);
    });
}

/// Its requests many times over, from two of their starts.
fn from_two_starts(mut scene: Scene, dice: &mut Dice) -> Scene {
    let starts = [(); 2].map(|()| dice.cell(&scene.map));
    let moved = |request: &Request| {
        let goals = if dice.chance(70) { &[dice.cell(&scene.map)] } else { request.goals() };
        Request::to_any(dice.pick(&starts), goals)
            .with_partial(request.allows_partial())
            .with_escape(request.allows_escape())
            .with_cost_limit(request.cost_limit())
    };
    scene.requests = scene.requests.iter().cycle().take(600).map(moved).collect();
    scene
}

fn requests_from_one_start_share_a_search(backend: Backend) {
    // On maps this small, `auto` expects a GPU to search faster.
    let algorithm = if backend == Backend::Gpu { Algorithm::Field } else { Algorithm::Auto };
    let mut n_shared = 0;
    for_seeds(30, |seed| {
        let scene = from_two_starts(Scene::any(seed, 120), &mut Dice::new(!seed));
        let (paths, report) = scene.try_solve(&mut engine(backend), algorithm).unwrap();
        n_shared +=
            usize::from(report.shares.iter().any(|it| it.algorithm_reason == Reason::SharedStart));
        assert_same(&paths, &scene.solve_on_cpu());
        Scene { requests: scene.requests[..8].to_vec(), ..scene }.assert_right(&[paths]);
    });
    assert!(n_shared >= 5, "only {n_shared} scenes shared a search");
}

fn the_scheduler_gives_the_same_answers(backend: Backend) {
    for_seeds(4, |seed| {
        let (mut engine, dice) = (engine(backend), &mut Dice::new(!seed));
        let areas = Scene::any(seed, 70).for_robots(dice).with_areas(dice);
        let scenes = [from_two_starts(areas.clone(), dice), areas];
        let layer = scenes[0].add_to(&mut engine);
        let scheduler = Scheduler::new(engine).unwrap();
        for scene in scenes {
            let ticket = scheduler.submit(Submission::new(layer, &*scene.requests)).unwrap();
            assert_same(scheduler.finish(ticket).unwrap().paths(), &scene.solve_on_cpu());
        }
    });
}

fn a_large_area_takes_no_more_than_its_border() {
    let mut engine = engine(Backend::Cpu);
    let layer = Scene::plain(generate::noise(400, 400, 0, 9, 1), 0).add_to(&mut engine);
    let border =
        (20..380).flat_map(|at| [(at, 20), (at, 379), (20, at), (379, at)]).map(Cell::from);
    let requests = [
        Request::to_rect((0, 0), (379, 20), (20, 379)),
        Request::to_any((0, 0), Vec::from_iter(border)),
    ];
    let [(by_area, n_for_area), (by_border, n_for_border)] = requests.map(|request| {
        let mut paths = Paths::new();
        let report = engine.solve_into(layer, &[request], Algorithm::Dijkstra, &mut paths).unwrap();
        (paths, report.expansions)
    });
    assert_same(&by_area, &by_border);
    assert!((1..=n_for_border).contains(&n_for_area), "{n_for_area} and {n_for_border}");
}

fn regions_are_the_cells_that_reach_each_other() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(60, |seed| {
        let scene = Scene::any(seed, 45).for_robots(&mut Dice::new(!seed));
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        let (regions, mut expected, mut n_regions) =
            (engine.regions(layer).unwrap(), HashMap::new(), 0);
        for cell in cells(&scene.map) {
            if reference.fits(cell) && !expected.contains_key(&cell) {
                let (mut members, back) =
                    (reference.costs_from([(cell, 0)]), reference.costs_to_go([(cell, 0)]));
                members.retain(|it, _| back.contains_key(it));
                assert_eq!(regions.n_cells(RegionId(n_regions)), members.len());
                expected.extend(members.into_keys().map(|it| (it, RegionId(n_regions))));
                n_regions += 1;
            }
            assert_eq!(regions.region(cell), expected.get(&cell).copied());
        }
        assert_eq!((regions.n_regions(), regions.region((-1, 0))), (n_regions as usize, None));
    });
}

fn an_explanation_names_the_first_rule_that_stands_in_the_way() {
    let (mut engine, mut seen) = (engine(Backend::Cpu), HashSet::new());
    for_seeds(80, |seed| {
        let (dice, mut added) = (&mut Dice::new(!seed), Added::new());
        let scene @ Scene { map, profile, requests } =
            &Scene::any(seed, 24).for_robots(dice).with_areas(dice);
        let base = scene.add_to(&mut engine);
        let overlay = engine.add_overlay(base).unwrap();
        let edits: [OverlayEdit; 2] = [(); 2].map(|()| random_overlay_edit(dice, map, &mut added));
        engine.edit_overlay(overlay, &edits).unwrap();

        let (point, mut open) = (profile.clone().with_radius(0), map.clone());
        cells(map).for_each(|cell| {
            map.neighbours(cell).for_each(|next| open.open_move_to(cell, next).unwrap());
        });
        let strict = Reference::with_overlay(map, profile, &added);
        let relaxed = [
            (Cause::Overlay, Reference::new(map, profile)),
            (Cause::Size, Reference::new(map, &point)),
            (Cause::ClosedMove, Reference::new(&open, &point)),
        ];
        for (request, why) in requests.iter().zip(engine.explain(overlay, requests).unwrap()) {
            let failure = |reference: &Reference<'_>| {
                let status = reference.answer(&request.clone().with_partial(false)).status;
                Some(status).filter(|it| {
                    !matches!(it, Status::Found | Status::OverLimit | Status::CostOverflow)
                })
            };
            let expected = failure(&strict).map(|status| match status {
                Status::OutOfBounds => (status, Cause::OffMap),
                _ => (
                    status,
                    relaxed
                        .iter()
                        .find(|(_, it)| failure(it) != Some(status))
                        .map_or(Cause::Terrain, |it| it.0),
                ),
            });
            assert_eq!(why.map(|it| (it.status, it.cause)), expected, "{request:?}");
            seen.extend(why.map(|it| it.cause));
        }
    });
    assert_eq!(seen.len(), 5, "the scenes should have every cause: {seen:?}");
}

fn the_end_in_the_smaller_region_is_named() {
    let mut engine = engine(Backend::Cpu);
    let map = engine.add_map(Map::from_fn(9, 1, |cell| Terrain((cell.x != 2).into())).unwrap());
    let layer = engine.add_layer(map, Profile::default()).unwrap();
    let requests = [(0, 8), (8, 0), (2, 8), (8, 2), (9, 8), (8, 9)]
        .map(|(from, to)| Request::new((from, 0), (to, 0)));
    let reasons = Vec::from_iter(engine.explain(layer, &requests).unwrap().into_iter().flatten());
    assert_eq!(Vec::from_iter(reasons.iter().map(|it| it.end)), [End::Start, End::Goal].repeat(3));
    assert_eq!(
        [reasons[1].start_region, reasons[1].goal_region],
        [1, 0].map(|it| Some(RegionId(it)))
    );
}
