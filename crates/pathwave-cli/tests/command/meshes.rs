//! Any-angle paths, on grids and on meshes.

use super::{Desk, Outcome};

const CORNER: &str = "mesh\n2\n6 2\n0 0 1 0\n4 0 1 0\n4 1 1 0\n1 1 2 0 1\n1 5 1 1\n0 5 1 1\n\
    4 0 1 2 3 1 -1 -1 -1\n4 0 3 4 5 -1 0 -1 -1\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.save("yard.txt", "..#..\n..#..\n.....\n");
    desk.save("corner.mesh", CORNER);
    desk.save("house.obj", include_str!("../../../../assets/house.obj"));
    desk
}

#[test]
fn each_kind_of_ground_gives_its_shortest_path() {
    let desk = desk();
    desk.save("parted.mesh", &CORNER.replace("3 1 -1 -1 -1", "3 -1 -1 -1 -1"));
    desk.save(
        "flags.mesh",
        "mesh\n3\n4 2\n0 0\n3 0\n3 4\n0 4\n1 3 1 2 3 -2 0 0\n0 3 1 3 4 0 -1 0\n",
    );
    desk.save("up.csv", "title\nstart_x,start_y,start_z,goal_x,goal_y,goal_z\n11,3,1,11,3,2\n");
    desk.save("plan.csv", "goal_x;goal_z;start_x;start_z\n11;2;11;1,5\n");
    desk.save("corner.scen", "version 1\n0\tcorner.mesh\t9\t9\t4\t1\t1\t5\t7\n");
    for (arguments, expected) in [
        (
            "yard.txt --any-angle --from 0.5,0 --to 4.5,0",
            r#""found","cost":6,"path":[[0.5,0],[2,2],[3,2],[4.5,0]]"#,
        ),
        (
            "yard.txt --any-angle --from 0.5,0 --to 4.5,0 --turns 0",
            r#""found","cost":6,"path":[[0.5,0]],"whole":false"#,
        ),
        (
            "yard.txt --any-angle --from 0.5,0 --to 4.5,0 --cost-limit 5.9",
            r#""over_limit","cost":null,"path":[]"#,
        ),
        (
            "yard.txt --any-angle --from 0,0 --to 2.5,1 --to 0,3",
            r#""found","cost":3,"path":[[0,0],[0,3]]"#,
        ),
        (
            "yard.txt --any-angle --from 0,0 --to 2.25,0 --partial",
            r#""partial","cost":2,"path":[[0,0],[2,0]]"#,
        ),
        (
            "yard.txt --any-angle --from 0,0 --to 4,0 --unit-size 2",
            r#""no_path","cost":null,"path":[]"#,
        ),
        ("corner.mesh corner.scen", r#""found","cost":7,"path":[[4,1],[1,1],[1,5]]"#),
        (
            "corner.mesh --from 0,0 --to 3,0 --spacing 2 --speed 2",
            r#""found","cost":3,"length":3,"time":1.5,"path":[[0,0,0],[2,0,0],[3,0,0]]"#,
        ),
        ("parted.mesh corner.scen", r#""no_path","cost":null,"path":[]"#),
        ("flags.mesh --from 0,0 --to 0.5,3", r#""goal_blocked","cost":null,"path":[]"#),
        ("house.obj up.csv", r#""found","cost":1,"path":[[11,3,1],[11,3,2]]"#),
        ("house.obj plan.csv", r#""found","cost":0.5,"path":[[11,0,1.5],[11,0,2]]"#),
        (
            "house.obj --from -1,-2,7 --to 9,3,4 --snap 1",
            r#""found","cost":13.236067977,"path":[[0,0,7],[2,0,8],[9,3,8],[9,3,4]]"#,
        ),
    ] {
        let printed = desk.output(&format!("solve {arguments} --format jsonl"));
        assert_eq!(printed, format!("{{\"status\":{expected}}}\n"), "{arguments}");
    }
    let table = "start_x,start_y,start_z,goal_x,goal_y,goal_z,status,cost,path\n11,,1,11,0,2,found,1,11 0 1;11 0 2\n";
    assert_eq!(desk.output("solve house.obj --from 11,1 --to 11,0,2 --format csv"), table);
}

#[test]
fn they_are_timed_drawn_and_put_in_a_matrix() {
    let desk = desk();
    desk.save("points.csv", "x,y,z\n9,0,4\n9,3,4\n9,3,8\n");
    desk.output("matrix house.obj points.csv --cost-limit 19 --out lengths.csv");
    assert_eq!(desk.text("lengths.csv"), "0,inf,15.062257748\ninf,0,4\n15.062257748,4,0\n");
    for ground in ["house.obj", "yard.txt --any-angle"] {
        assert!(
            desk.output(&format!("bench {ground} --queries 50 --format jsonl"))
                .contains(r#""found":50"#)
        );
        desk.output(&format!("solve {ground} --random 5 --image paths.png"));
        assert!(std::fs::read(desk.0.path().join("paths.png")).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let desk = desk();
    desk.save("hills.txt", ".5\n");
    let triangle = "v 0 0 0\nv 2 0 0\nv 0 0 2\nf 1 2 3\n";
    desk.save("index.obj", &format!("{triangle}f 1 2 9\n"));
    desk.save("nan.obj", &format!("{triangle}v nan 0 0\nf 1 2 -1\n"));
    desk.save("overlap.obj", &format!("{triangle}v 3 0 3\nf 1 2 4\n"));
    desk.save("short.mesh", &CORNER[..CORNER.len() - 22]);
    for (arguments, reason) in [
        (
            "hills.txt --any-angle",
            "unequal weights. Smoothing straightens paths on any grid (--smooth)",
        ),
        ("yard.txt --any-angle --algo jps", "does not find any-angle paths"),
        ("yard.txt --any-angle --within 2", "--within does not work"),
        ("yard.txt --climb 1", "--climb needs"),
        ("house.obj --radius 1", "--radius does not apply to a mesh"),
        ("index.obj", "index.obj:5: polygon 2 names vertex 9"),
        ("nan.obj", "nan.obj:6: polygon 2 has the vertex NaN"),
        ("overlap.obj", "overlap.obj:6: polygon 2 overlaps polygon 1 at one height"),
        ("short.mesh", "short.mesh:10: the file ends after 1 of its 2 polygons"),
    ] {
        let Outcome { stderr, stdout, .. } =
            desk.run(&format!("solve {arguments} --from 0,0 --to 1,0"));
        assert!(stderr.contains(reason) && stdout.is_empty(), "{arguments}: {stderr}");
    }
}
