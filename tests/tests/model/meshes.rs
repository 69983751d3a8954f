//! How meshes are mended or refused, and what can be asked of one besides paths.

use pathwave::*;
use pathwave_tests::generate::Dice;

fn path_on(mesh: &NavMesh, start: impl Into<MeshPoint>, goal: impl Into<MeshPoint>) -> MeshPaths {
    let mut engine = Engine::builder().backend(Backend::Cpu).build().unwrap();
    let id = engine.add_mesh(mesh.clone());
    engine.solve_mesh(id, &[MeshRequest::new(start, goal)]).unwrap()
}

fn spelt(paths: &MeshPaths) -> String {
    Vec::from_iter(paths.iter().flat_map(MeshPath::points).map(|it| it.to_string())).join(" ")
}

/// Each polygon has vertices of its own.
fn soup<const N: usize>(polygons: &[&[[f64; N]]]) -> Result<NavMesh, MeshError>
where
    MeshPoint: From<[f64; N]>,
{
    let mut numbers = 0..;
    let rings = polygons.iter().map(|it| Vec::from_iter(numbers.by_ref().take(it.len())));
    NavMesh::new(polygons.concat(), rings)
}

fn slab(
    [left, right]: [f64; 2],
    [near, far]: [f64; 2],
    [left_y, right_y]: [f64; 2],
) -> [[f64; 3]; 4] {
    [[left, left_y, near], [right, right_y, near], [right, right_y, far], [left, left_y, far]]
}

/// A hall, a ramp up along its side, and a gallery above all of the hall's width.
fn house() -> NavMesh {
    soup(&[
        &slab([0.0, 10.0], [0.0, 4.0], [0.0; 2]),
        &slab([0.0, 2.0], [4.0, 6.0], [0.0; 2]),
        &slab([2.0, 8.0], [4.0, 6.0], [0.0, 3.0]),
        &slab([8.0, 10.0], [4.0, 6.0], [3.0; 2]),
        &slab([0.0, 10.0], [0.0, 4.0], [3.0; 2]),
    ])
    .unwrap()
}

#[test]
fn floors_lie_above_each_other() {
    let mesh = house();
    let paths = path_on(&mesh, [5.0, 1.0], [5.0, 2.9, 1.0]);
    assert_eq!(spelt(&paths), "5,0,1 2,0,4 8,3,4 5,3,1");
    assert_eq!(mesh.polygons_crossed(paths.get(0).unwrap()), [0, 2, 4]);
    assert_eq!(spelt(&path_on(&mesh, [1.0, 1.5, 1.0], [5.0, 5.0])), "1,0,1 2,0,4 5,1.5,5");
    assert_eq!(mesh.nearest_point([12.0, 2.0, 1.0]), Some([10.0, 3.0, 1.0].into()));
    assert_eq!(mesh.nearest_point([12.0, 1.0]), Some([10.0, 0.0, 1.0].into()));

    assert_eq!(mesh.ray_cast([9.0, 0.0, 2.0], [9.0, 1e300]).unwrap().point, [9.0, 0.0, 4.0].into());
    let hit = mesh.ray_cast([9.0, 0.0, 2.0], [9.0, 10.0]).unwrap();
    assert_eq!((hit.point, hit.share, hit.normal), ([9.0, 0.0, 4.0].into(), 0.25, [0.0, -1.0]));
    assert_eq!(mesh.ray_cast([9.0, 3.0, 2.0], [9.0, 1e9]).unwrap().point, [9.0, 3.0, 6.0].into());
}

#[test]
fn a_line_along_the_edge_of_a_ramp_keeps_to_its_floor() {
    let mesh = house();
    for (height, polygon) in [(0.0, 0), (1.5, 2)] {
        let paths = path_on(&mesh, [2.0, 0.0, 4.0], [5.0, height, 4.0]);
        assert_eq!(spelt(&paths), format!("2,0,4 5,{height},4"));
        assert_eq!(mesh.polygons_crossed(paths.get(0).unwrap()), [polygon]);
        assert!(!mesh.is_cut(paths.get(0).unwrap()));
    }
}

#[test]
fn a_snap_keeps_a_point_on_the_floor_that_it_is_just_off() {
    let mut engine = Engine::builder().backend(Backend::Cpu).build().unwrap();
    let hall = slab([0.0, 9.0], [0.0, 4.0], [0.0; 2]);
    let id = engine.add_mesh(soup(&[&hall, &slab([5.0, 9.0], [0.0, 4.0], [3.0; 2])]).unwrap());
    let stay = |y| MeshRequest::new([4.9, y, 1.0], [4.9, y, 1.0]).with_snap(0.5);
    assert_eq!(spelt(&engine.solve_mesh(id, &[stay(3.0), stay(1.0)]).unwrap()), "5,3,1 4.9,0,1");
}

#[test]
fn no_obstacle_makes_a_path_shorter() {
    let dice = &mut Dice::new(1);
    for _ in 0..300 {
        let [x, z, width, depth] = [16, 10, 8, 8].map(|most| f64::from(dice.roll(1..=most)) / 2.0);
        let (mut mesh, [left, near]) = (house(), [x - 1.0, z - 1.0]);
        let outline = [[left, near], [x + width, near], [x + width, z + depth], [left, z + depth]];
        let obstacle = Obstacle::new(outline).with_heights(dice.pick(&[-1.0, 2.0])..=4.0);
        mesh.edit(&[MeshEdit::Add(ObstacleId(0), obstacle)]).unwrap();
        let length = |mesh: &NavMesh| {
            path_on(mesh, [7.5, 0.0, 3.5], [7.5, 2.75, 5.0]).get(0).unwrap().length()
        };
        // An end that is covered may fall to another floor.
        let is_covered = x + width >= 7.5 && z + depth >= 3.5;
        assert!(
            is_covered || length(&mesh).is_none_or(|it| Some(it + 1e-6) > length(&house())),
            "{outline:?}"
        );
    }
}

#[test]
fn an_upright_face_is_left_out_however_it_is_rounded() {
    for z in [0.333_333, 0.333_334] {
        let floor: &[_] = &[[0.0, 0.0, 0.0], [3.0, 0.0, 1.0], [3.0, 0.0, 5.0], [0.0, 0.0, 5.0]];
        let mesh = soup(&[floor, &[floor[0], [1.0, 2.0, z], floor[1]]]).unwrap();
        assert!(mesh.triangles().flatten().all(|it| it.y == Some(0.0)));
    }
}

#[test]
fn a_weld_closes_the_seams_of_a_file_with_few_decimals() {
    for x in [1.333, 1.334] {
        let vertices =
            [[0.0, 0.0], [1.0, 0.0], [2.0, 3.0], [0.0, 3.0], [x, 1.0], [4.0, 0.0], [4.0, 3.0]];
        let polygons = [&[0, 1, 2, 3][..], &[1, 5, 4], &[4, 5, 6, 2]].map(<[u32]>::to_vec);
        let mesh = NavMesh::with_options(vertices, polygons, &MeshOptions::default().weld(0.002));
        assert_eq!(spelt(&path_on(&mesh.unwrap(), [0.5, 2.0], [3.5, 2.0])), "0.5,2 3.5,2");
    }
}

#[test]
fn an_obstacle_blocks_its_own_floors_until_it_goes() {
    let (mut mesh, id) = (house(), ObstacleId(1));
    let crate_ = Obstacle::new([[4.0, -1.0], [6.0, -1.0], [6.0, 3.0], [4.0, 3.0]]);
    let across = |mesh: &NavMesh| [0.0, 3.0].map(|y| path_on(mesh, [1.0, y, 1.0], [9.0, y, 1.0]));
    let before = across(&mesh);
    mesh.edit(&[MeshEdit::Add(id, crate_.clone().with_heights(2.0..=4.0))]).unwrap();
    assert_eq!(across(&mesh).each_ref().map(spelt), ["1,0,1 9,0,1", "1,3,1 4,3,3 6,3,3 9,3,1"]);
    assert_eq!(before.each_ref().map(|it| mesh.is_cut(it.get(0).unwrap())), [false, true]);
    assert_eq!(mesh.polygons_crossed(across(&mesh)[1].get(0).unwrap()), [4]);

    // Here one obstacle reaches over the hall, the ramp and the gallery.
    mesh.edit(&[MeshEdit::Add(
        id,
        Obstacle::new([[1.5, 3.0], [9.0, 3.0], [9.0, 5.0], [1.5, 5.0]]),
    )])
    .unwrap();
    assert_eq!(
        spelt(&path_on(&mesh, [1.0, 1.0], [5.0, 3.0, 1.0])),
        "1,0,1 1.5,0,5 9,3,5 9,3,3 5,3,1"
    );
    let refusal = mesh.edit(&[MeshEdit::Remove(id), MeshEdit::Remove(id)]).unwrap_err();
    assert_eq!(refusal.to_string(), "the mesh has no obstacle 1");
    mesh.edit(&[MeshEdit::Remove(id)]).unwrap();
    assert_eq!(across(&mesh), before);
}

#[test]
fn a_round_unit_keeps_its_radius_from_everything() {
    let square = |low, high| [[low, low], [high, low], [high, high], [low, high]];
    let mut mesh = NavMesh::from_outline(&square(0.0, 10.0), &[], 0.5).unwrap();
    mesh.edit(&[MeshEdit::Add(ObstacleId(0), Obstacle::new(square(4.0, 6.0)))]).unwrap();
    assert_eq!(mesh.nearest_point([0.0, 0.0]), Some([0.5, 0.5].into()));
    let dice = &mut Dice::new(1);
    for _ in 0..200 {
        let nearest = mesh
            .nearest_point([(); 2].map(|()| f64::from(dice.roll(3700..=6300)) / 1000.0))
            .unwrap();
        let gap = nearest.distance(nearest.plan().map(|it| it.clamp(4.0, 6.0)).into());
        assert!((0.5 - 1e-6..0.51).contains(&gap), "{nearest}");
    }
    assert!(
        NavMesh::from_outline(&square(0.0, 1.0), &[], 0.6)
            .unwrap()
            .nearest_point([0.0; 2])
            .is_none()
    );
}

#[test]
fn what_is_plainly_meant_is_mended() {
    let left: &[_] = &[[0.0, 0.0], [1.0, 0.0], [2.0, 3.0], [0.0, 3.0]];
    let mesh = soup(&[
        left,
        &[left[3], left[2], left[1], left[0]],
        // Two polygons meet one slanted edge, at a point that no decimal has.
        &[[1.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.333_333, 1.0]],
        &[[1.333_333, 1.0], [2.0, 3.0], [4.0, 3.0], [4.0, 2.5], [3.0, 2.0], [4.0, 1.0]],
        &[[0.0, 0.0], [0.0, 1.0], [0.0, 2.0]],
    ]);
    let mesh = mesh.unwrap();
    let paths = path_on(&mesh, [0.5, 2.5], [3.9, 0.1]);
    assert_eq!(
        (spelt(&paths), mesh.polygons_crossed(paths.get(0).unwrap())),
        ("0.5,2.5 3.9,0.1".into(), vec![0, 3, 2])
    );
    assert_eq!(spelt(&path_on(&mesh, [4.0, 1.0], [4.0, 2.5])), "4,1 3,2 4,2.5");
}

#[test]
fn single_precision_opens_no_cracks_between_tiles() {
    let mesh = soup(&[
        &[[90.0, 0.0], [100.0, 0.0], [100.0, 10.0], [90.0, 10.0]],
        &[[100.000_008, 0.0], [110.0, 0.0], [110.0, 10.0], [99.999_992, 10.000_001]],
    ]);
    assert_eq!(spelt(&path_on(&mesh.unwrap(), [91.0, 5.0], [109.0, 5.0])), "91,5 109,5");
}

#[test]
fn a_fault_names_its_polygon() {
    let fault = |mesh: Result<NavMesh, MeshError>| mesh.unwrap_err().to_string();
    let good: &[_] = &[[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]];
    let after_good = |bad: &[[f64; 2]]| fault(soup(&[good, bad]));
    assert_eq!(
        fault(NavMesh::new(good.to_vec(), [[0, 1, 2], [0, 1, 3]])),
        "polygon 1 names vertex 3, which there is not"
    );
    assert_eq!(after_good(&good[..2]), "polygon 1 has fewer than three vertices");
    assert!(
        after_good(&[[5.0, 5.0], [f64::NAN, 5.0], [5.0, 6.0]])
            .starts_with("polygon 1 has the vertex NaN,5.0")
    );
    assert_eq!(
        after_good(&[[5.0, 5.0], [8.0, 7.0], [8.0, 5.0], [5.0, 6.0]]),
        "polygon 1 crosses itself"
    );
    assert_eq!(
        after_good(&[[0.5, 0.5], [3.0, 1.0], [1.0, 3.0]]),
        "polygon 1 overlaps polygon 0 at one height"
    );
    let [flat, sloping] =
        [[0.0; 2], [-1.0, 1.0]].map(|heights| slab([0.0, 4.0], [0.0, 4.0], heights));
    assert_eq!(fault(soup(&[&flat, &sloping])), "polygon 1 overlaps polygon 0 at one height");
    assert!(
        fault(soup(&[&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]])).contains("y is up")
    );
}

/// Few distinct coordinates make every kind of touching, overlap and repeat.
#[test]
fn any_polygons_are_refused_or_can_be_searched_and_cut() {
    let (mut engine, dice) =
        (Engine::builder().backend(Backend::Cpu).build().unwrap(), &mut Dice::new(1));
    let n_cases = std::env::var("PATHWAVE_FUZZ_CASES").map_or(4000, |count| count.parse().unwrap());
    let mut n_accepted = 0;
    for _ in 0..n_cases {
        let point = |dice: &mut Dice| {
            let [x, z] = [(); 2].map(|()| {
                f64::from(dice.roll(0..=3)) + dice.pick(&[0.0, 0.0, 0.0, 1e-6, 1.0 / 3.0])
            });
            [x, dice.pick(&[0.0, 0.0, 0.0, 0.001, 1.0]), z]
        };
        let vertices = [(); 7].map(|()| point(dice));
        let polygon = |dice: &mut Dice| {
            Vec::from_iter((0..dice.pick(&[3, 3, 3, 4, 6])).map(|_| dice.roll(0..=6)))
        };
        let Ok(mut mesh) = NavMesh::new(vertices, (0..dice.roll(1..=5)).map(|_| polygon(dice)))
        else {
            continue;
        };
        let obstacle =
            |dice: &mut Dice| Obstacle::new([(); 4].map(|()| point(dice)).map(|[x, _, z]| [x, z]));
        let add = |id| {
            MeshEdit::Add(
                ObstacleId(id),
                obstacle(dice).with_heights(dice.pick(&[-1.0, 0.5])..=2.0),
            )
        };
        mesh.edit(&Vec::from_iter((0..n_accepted % 4).map(add))).unwrap();
        let requests = [(); 6]
            .map(|()| MeshRequest::new(point(dice), point(dice)).with_snap(9.0).with_partial(true));
        let id = engine.add_mesh(mesh.clone());
        let [by_search, by_labels] = [Algorithm::AStar, Algorithm::Labels].map(|algorithm| {
            let mut paths = MeshPaths::new();
            engine.solve_mesh_into(id, &requests, algorithm, &mut paths).map(|_| paths).unwrap()
        });
        assert_eq!(by_search, by_labels);
        for (path, request) in by_search.iter().zip(&requests) {
            assert!(
                path.status().has_path() || mesh.triangles().len() == 0,
                "{vertices:?} {path:?}"
            );
            _ = (mesh.polygons_crossed(path), mesh.ray_cast(request.start(), request.goals()[0]));
        }
        engine.remove_mesh(id).unwrap();
        n_accepted += 1;
    }
    assert!(n_accepted > n_cases / 10);
}
