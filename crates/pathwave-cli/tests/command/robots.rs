//! Round units, masks, areas, explanations and the measures of a path.

use serde_json::{Value, json};

use super::{Desk, Outcome};

/// A ROS map whose pixels are its occupancies.
fn save_ros(desk: &Desk, name: &str, resolution: f64, origin: [f64; 2], rows: &[&str]) {
    let (width, height) = (rows[0].split(' ').count(), rows.len());
    desk.save(&format!("{name}.pgm"), &format!("P2 {width} {height} 255\n{}\n", rows.join("\n")));
    let [x, y] = origin;
    let keys =
        format!("image: {name}.pgm\nmode: raw\nresolution: {resolution}\norigin: [{x}, {y}, 0]");
    desk.save(&format!("{name}.yaml"), &(keys + "\noccupied_thresh: 1\nfree_thresh: 0\n"));
}

fn desk() -> Desk {
    let desk = Desk::new();
    save_ros(&desk, "lane", 0.5, [1.0, 1.0], &["0 0 0 0 0 0 0 0"]);
    save_ros(&desk, "mask", 1.0, [2.0, 1.0], &["1 1 1", "50 255 100"]);
    save_ros(&desk, "posts", 0.05, [0.0, 0.0], &["0 0 0 0 0 0 0 0 0 0 100"; 7]);
    desk.save("door.txt", "...#....\n...#....\n........\n...#....\n...#....\n");
    desk
}

fn answer(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&desk.output(&format!("solve {arguments} --format jsonl"))).unwrap()
}

fn field(desk: &Desk, arguments: &str) -> String {
    desk.output(&format!("field {arguments} --out field.csv"));
    desk.text("field.csv")
}

#[test]
fn masks_lie_at_their_own_origin_and_resolution() {
    let desk = desk();
    let costs = |masks: &str| field(&desk, &format!("lane.yaml --from 0,0 {masks}"));
    assert_eq!(costs("--speed-mask mask.yaml"), "0,1,3,5,6,7,8,9\n");
    assert_eq!(costs("--keepout mask.yaml"), "0,1,129,257,258,259,inf,inf\n");
    assert_eq!(
        costs("--keepout mask.yaml --speed-mask mask.yaml"),
        "0,1,257,513,514,515,inf,inf\n"
    );
    assert_eq!(costs("--keepout mask.yaml --mean-weights"), "0,1,65.5,193.5,258,259,inf,inf\n");
    save_ros(&desk, "other", 1.0, [1.0, 1.0], &["50 20 0 0"]);
    assert_eq!(costs("--speed-mask mask.yaml --speed-mask other.yaml"), "0,2,4,6,7,8,9,10\n");
    assert_eq!(
        costs("--keepout mask.yaml --keepout other.yaml"),
        "0,128,256,384,385,386,inf,inf\n"
    );
    let trip = answer(
        &desk,
        "lane.yaml --world --from 1.2,1.2 --to 4.9,1.2 --speed-mask mask.yaml --speed 2",
    );
    assert_eq!(
        ["cost", "length", "time"].map(|key| trip[key].as_f64()),
        [4.5, 3.5, 2.25].map(Some)
    );
    let Outcome { stderr, .. } = desk.run("solve posts.yaml --random 1 --keepout mask.yaml");
    assert!(stderr.contains("mask.yaml: the mask lies wholly off the map"), "{stderr}");
}

#[test]
fn a_radius_and_inflation_are_in_metres_with_world() {
    let desk = desk();
    let status = |to, radius| {
        answer(
            &desk,
            &format!("posts.yaml --world --from 0.18,0.18 --to {to},0.18 --radius {radius}"),
        )["status"]
            .clone()
    };
    assert_eq!(
        [status(0.33, 0.15), status(0.38, 0.15), status(0.38, 0.149)],
        ["found", "goal_blocked", "found"]
    );
    // At 0.2 m from the wall, Nav2's cost is 252 exp(-3 x 0.05) = 216.9.
    let step = answer(
        &desk,
        "posts.yaml --world --from 0.28,0.18 --to 0.33,0.18 --radius 0.15 --inflate 0.2,3",
    );
    assert_eq!(step["cost"], 10.85);
}

#[test]
fn a_derived_scale_has_room_for_inflation() {
    let desk = desk();
    desk.save("ditch.csv", &["0", "0.05", "0"].map(|it| [it; 200].join(",")).join("\n"));
    let trip = answer(&desk, "ditch.csv --from 0,1 --to 199,1 --inflate 1,0.1");
    assert!((trip["cost"].as_f64().unwrap() / (199.0 * 229.0) - 1.0).abs() < 1e-3, "{trip}");
}

#[test]
fn ends_snap_and_goals_widen_in_each_command() {
    let desk = desk();
    assert_eq!(
        answer(&desk, "door.txt --from -1,0 --to 3,0 --snap 1")["path"],
        json!([[0, 0], [2, 0]])
    );
    assert_eq!(answer(&desk, "door.txt --from 0,0 --to 3,0 --snap 0.9")["status"], "goal_blocked");
    let row = desk.output("solve door.txt --from 0,2 --to 7,0 --to 6,2 --within 2 --format csv");
    assert!(row.ends_with("0,2,6,2,found,4,0 2;4 2\n"), "{row}");
    assert_eq!(
        field(&desk, "lane.yaml --from -1,0 7,0,1 --snap 1 --within 1"),
        "0,0,1,2,3,2,1,1\n"
    );
    desk.save("points.csv", "x,y\n0,0\n3,0");
    desk.output("matrix door.txt points.csv --snap 1 --out costs.csv");
    assert_eq!(desk.text("costs.csv"), "0,2\n2,0\n");
}

#[test]
fn a_request_without_a_path_is_explained() {
    let (desk, request) = (desk(), "door.txt --from 1,2 --to 6,2 --radius 1.5");
    let expected =
        json!({"status": "no_path", "cost": null, "end": "start", "cause": "size", "path": []});
    assert_eq!(answer(&desk, &format!("{request} --explain")), expected);
    let row = desk.output(&format!("solve {request} --explain --length --format csv"));
    assert!(row.ends_with("path,length,end,cause\n1,2,6,2,no_path,,,,start,size\n"), "{row}");
    let Outcome { stderr, .. } = desk.run(&format!("solve {request} --image why.png"));
    assert!(stderr.contains("the start is cut off by gaps that are too narrow"), "{stderr}");
    let picture = image::open(desk.0.path().join("why.png")).unwrap().into_rgb8();
    let blueness = [1, 3, 6]
        .map(|x| picture[(32 * x + 2, 66)].0)
        .map(|[red, _, blue]| (i32::from(blue) - i32::from(red)) / 30);
    assert_eq!(blueness.map(i32::signum), [1, 0, -1]);
}

#[test]
fn spaced_points_have_headings_in_the_world() {
    let poses = answer(&desk(), "posts.yaml --world --from 0.01,0.01 --to 0.01,0.26 --spacing 0.1");
    let up = (std::f64::consts::FRAC_PI_2 * 1e9).round() / 1e9;
    assert_eq!(poses["path"], json!([0.025, 0.125, 0.225, 0.275].map(|y| [0.025, y, up])));
}

#[test]
fn what_cannot_work_is_refused() {
    let desk = desk();
    desk.save("roads.gr", "p sp 2 1\na 1 2 5\n");
    for (arguments, reason) in [
        (
            "solve door.txt --random 1 --keepout mask.yaml",
            "mask.yaml: a mask needs a map that says where",
        ),
        ("solve lane.yaml --random 1 --speed-mask lost.yaml", "lost.yaml"),
        ("solve door.txt --random 1 --radius -1", "not negative"),
        ("solve door.txt --random 1 --radius 1 --unit-size 3", "cannot be used with"),
        ("solve door.txt --random 1 --inflate 3", "two numbers"),
        ("solve door.txt --random 1 --spacing 1e-9", "1/1024"),
        ("solve door.txt --random 1 --speed 0", "above 0"),
        ("solve door.txt --algo field --from 0,0 1,1 --to 2,2", "1,1"),
        ("solve lane.yaml --random 1 --keepout mask.pgm", "by its .yaml file"),
        (
            "solve lane.yaml --random 1 --speed-mask mask.yaml --cost-scale 2e9",
            "a smaller --cost-scale",
        ),
        (
            "solve lane.yaml --random 1 --speed-mask mask.yaml --cost-scale 5e6 --inflate 1,1",
            "cannot hold",
        ),
        ("solve roads.gr --random 1 --snap 1", "--snap needs a grid"),
        ("solve roads.gr --random 1 --length", "--length needs a grid"),
        ("field door.txt --from 0,0 --to 1,1 --out f.csv", "cannot be used with"),
        ("field door.txt --from 9,0 --out f.csv", "the source 9,0 is outside"),
        ("field door.txt --from 0,0 --kind diffusion --out f.csv", "need --kind distance"),
        ("matrix door.txt queries.csv --within 1 --out f.csv", "--within is for paths"),
    ] {
        let Outcome { status, stdout, stderr } = desk.run(arguments);
        assert!(
            status == 2 && stdout.is_empty() && stderr.contains(reason),
            "{arguments}: {stderr}"
        );
    }
}
