//! `--links` and `--floor`.

use crate::Desk;

/// Two rooms, with a free link for kind 1 and a costlier one for all.
fn rooms() -> Desk {
    let desk = Desk::new();
    desk.save("rooms.txt", "...#...\n...#...\n");
    desk.save("links.csv", "from_x,from_y,to_x,to_y,cost,kind\n2,0,4,0,1.5,\n2,0,6,1,0,1\n");
    desk
}

#[test]
fn a_link_shows_as_its_two_ends() {
    let desk = rooms();
    for (flags, expected) in [
        ("jsonl", r#"{"status":"found","cost":3,"path":[[0,0],[2,0],[6,1],[6,0]],"links":[1]}"#),
        (
            "jsonl --cells",
            r#"{"status":"found","cost":3,"path":[[0,0],[1,0],[2,0],[6,1],[6,0]],"links":[2]}"#,
        ),
        ("csv --link-kinds 0 --step-costs 10,14", "0,0,6,0,found,5.5,0 0;2 0;4 0;6 0,1"),
    ] {
        let text = desk.output(&format!(
            "solve rooms.txt --links links.csv --from 0,0 --to 6,0 --format {flags}"
        ));
        assert_eq!(text.lines().last(), Some(expected), "{flags}");
    }
}

#[test]
fn fields_and_matrices_follow_links() {
    let desk = rooms();
    desk.save("points.csv", "x,y\n2,0\n6,1\n");
    desk.output("field rooms.txt --links links.csv --to 6,1 --plane direction --out field.csv");
    assert_eq!(desk.text("field.csv"), "0,0,9,-1,0,4,1\n0,7,3,-1,0,0,8\n");
    desk.output("matrix rooms.txt points.csv --links links.csv --out matrix.csv");
    assert_eq!(desk.text("matrix.csv"), "0,0\ninf,0\n");
}

#[test]
fn each_cell_names_its_floor() {
    let desk = rooms();
    desk.save("attic.txt", "..\n");
    desk.save("stairs.csv", "from_x,from_y,to_x,to_y,to_floor,cost\n1,0,1,0,1,2\n");
    desk.save("queries.csv", "start_x,start_y,goal_x,goal_y,goal_floor\n0,0,0,0,1\n0,0,2,0,1\n");
    let solve = |flags| {
        desk.output(&format!("solve rooms.txt --floor attic.txt --links stairs.csv {flags}"))
    };
    assert_eq!(
        solve("queries.csv --format csv"),
        "start_x,start_y,start_floor,goal_x,goal_y,goal_floor,status,cost,path,links\n\
         0,0,0,0,0,1,found,4,0 0 0;1 0 0;1 0 1;0 0 1,1\n\
         0,0,0,-1,-1,-1,out_of_bounds,,,\n"
    );
    assert!(solve("--from 0,0 --to 0,0@1").contains("0,0@0 1,0@0 => 1,0@1 0,0@1"));
}

#[test]
fn wide_floors_share_a_scale_that_suits_them_all_and_their_links() {
    let desk = Desk::new();
    desk.save("fine.csv", "0.01,1,0.01\n0.01,0.01,0.01\n");
    desk.save("coarse.csv", "3000,4000\n");
    desk.save("whole.csv", "1,2\n");
    desk.save("lift.csv", "from_x,from_y,to_x,to_y,to_floor,cost\n2,0,0,0,2,50000\n");
    let line = "solve fine.csv --floor coarse.csv --floor whole.csv --links lift.csv --format csv --from 0,0";
    for (goal, expected) in [("2,0", 0.02 * 2_f64.sqrt()), ("1,0@2", 50_002.03)] {
        let text = desk.output(&format!("{line} --to {goal}"));
        let cost: f64 = text.lines().nth(1).unwrap().split(',').nth(7).unwrap().parse().unwrap();
        assert!((cost / expected - 1.0).abs() < 0.001, "{text}");
    }
}

#[test]
fn a_likely_slip_is_pointed_out() {
    let desk = rooms();
    let outcome = desk.run("solve rooms.txt --links links.csv --link-kinds 7 --from 0,0 --to 6,0");
    assert!(outcome.stderr.contains("links that the unit may not take"), "{}", outcome.stderr);
    let outcome =
        desk.run("solve rooms.txt --links links.csv --floor rooms.txt --from 0,0 --to 6,0");
    assert!(outcome.stderr.contains("no column from_floor or to_floor"), "{}", outcome.stderr);
}

#[test]
fn what_is_wrong_is_refused_with_the_reason() {
    let desk = rooms();
    for (row, cause) in [
        ("0,0,7,0,1,0,0", "outside the 7 x 2 map"),
        ("0,0,1,0,-1,0,0", "not negative"),
        ("0,0,1,0,,0,0", "cost"),
        ("0,0,1,0,1,256,0", "0 to 255"),
        ("0,0,1,0,1,0,1", "the last floor is 0"),
    ] {
        desk.save("bad.csv", &format!("from_x,from_y,to_x,to_y,cost,kind,to_floor\n{row}\n"));
        let outcome = desk.run("solve rooms.txt --from 0,0 --to 1,1 --links bad.csv");
        let names_it = outcome.stderr.contains("bad.csv:2") && outcome.stderr.contains(cause);
        assert!(outcome.status == 2 && names_it, "{}", outcome.stderr);
    }
    for flags in ["--smooth", "--any-angle", "--algo jps", "--algo hpa"] {
        let outcome =
            desk.run(&format!("solve rooms.txt --from 0,0 --to 1,1 --links links.csv {flags}"));
        assert!(outcome.status == 2 && outcome.stderr.contains("links"), "{}", outcome.stderr);
    }
}
