//! The `pathwave` command, run as a user would.

mod crowds;
mod edge_lists;
mod hexagons;
mod links;
mod matrices;
mod meshes;
mod rasters;
mod robots;

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with a small map in it, in which commands run.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.save("swamp.txt", ".....\n.999.\n...#.\n");
        desk.save("queries.csv", "start_x,start_y,goal_x,goal_y\n0,1,4,1\n3,2,0,0\n0,0,-1,0\n");
        desk
    }

    fn save(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/");
        let mut command = Command::new(env!("CARGO_BIN_EXE_pathwave"));
        command
            .args(line.split(' ').map(|word| word.replace("assets/", &assets.to_string_lossy())));
        command.current_dir(self.0.path()).env_remove("RUST_LOG");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        outcome(&mut self.command(line))
    }

    #[track_caller]
    fn output(&self, line: &str) -> String {
        let Outcome { status, stdout, stderr } = self.run(line);
        assert_eq!(status, 0, "{stderr}");
        stdout
    }
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

#[test]
fn each_format_prints_one_answer_a_line() {
    let desk = Desk::new();
    let lines = |format| {
        let text = desk
            .output(&format!("solve swamp.txt queries.csv --step-costs 10,14 --format {format}"));
        text.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let jsonl = [
        r#"{"status":"found","cost":4.8,"path":[[0,1],[1,0],[3,0],[4,1]]}"#,
        r#"{"status":"start_blocked","cost":null,"path":[]}"#,
        r#"{"status":"out_of_bounds","cost":null,"path":[]}"#,
    ];
    assert_eq!(lines("jsonl"), jsonl);
    let csv = [
        "start_x,start_y,goal_x,goal_y,status,cost,path",
        "0,1,4,1,found,4.8,0 1;1 0;3 0;4 1",
        "3,2,0,0,start_blocked,,",
        "0,0,-1,0,out_of_bounds,,",
    ];
    assert_eq!(lines("csv"), csv);
    let row = lines("table").remove(1);
    assert!(row.split_whitespace().eq("0,1 4,1 found 4.80 4 0,1 1,0 3,0 4,1".split(' ')), "{row}");
}

#[test]
fn each_rule_reaches_the_engine() {
    let desk = Desk::new();
    desk.save("closed.csv", "x,y,direction\n0,0,E\n");
    for (flags, expected) in [
        ("--from 0,0 --to 4,0 --to 0,2 --cells", "0,0,0,2,found,2,0 0;0 1;0 2"),
        ("--from 0,1 --to 4,1 --diagonal never", "0,1,4,1,found,6,0 1;0 0;4 0;4 1"),
        ("--from 4,0 --to 3,2 --partial", "4,0,3,2,partial,2,4 0;4 2"),
        ("--from 3,2 --to 4,2 --escape", "3,2,4,2,found,1,3 2;4 2"),
        ("--from 0,0 --to 4,0 --unit-size 2", "0,0,4,0,goal_blocked,,"),
        ("--from 0,0 --to 1,0 --closed closed.csv", "0,0,1,0,found,11,0 0;0 1;1 1;1 0"),
        (
            "--from 0,1 --to 4,1 --cost-limit 4.8 --algo dijkstra",
            "0,1,4,1,found,4.8,0 1;1 0;3 0;4 1",
        ),
        ("--from 0,1 --to 4,1 --cost-limit 4.79", "0,1,4,1,over_limit,,"),
        ("--from -1,0 --to 99999999999,0", "-1,0,2147483647,0,out_of_bounds,,"),
    ] {
        let text = desk.output(&format!("solve swamp.txt --format csv --step-costs 10,14 {flags}"));
        assert_eq!(text.lines().nth(1), Some(expected), "{flags}");
    }
}

#[test]
fn random_requests_follow_their_seed() {
    let desk = Desk::new();
    let run = |seed| {
        desk.output(&format!("solve assets/island.txt --random 20 --seed {seed} --format jsonl"))
    };
    assert_eq!(run(1).matches(r#""found""#).count(), 20);
    assert!(run(1) == run(1) && run(1) != run(2));
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    let desk = Desk::new();
    desk.save("ragged.txt", "...\n..\n");
    desk.save("walls.txt", "##\n");
    desk.save("kept.png", "precious");
    for (line, reason) in [
        ("solve ragged.txt --random 1 --image kept.png", "ragged.txt:2: the row has 2 cells"),
        ("solve missing.txt --random 1", "missing.txt: "),
        ("solve walls.txt --random 1", "fits nowhere"),
        ("solve swamp.txt", "required"),
        ("solve swamp.txt --from 0,0", "--to"),
        ("solve swamp.txt --from 0 --to 1,1", "two whole numbers"),
        ("solve swamp.txt --random 1 --step-costs 10,21", "diagonal <= 2 x straight"),
        ("solve swamp.txt --random 1 --unit-size 0", "unit size of 0"),
        ("solve swamp.txt --random 1 --memory lots", "--memory"),
        ("solve swamp.txt --random 1 --image swamp.txt", "must end in .png"),
        ("solve swamp.txt --random 1 --image no/such.png", "no folder"),
        ("solve swamp.txt assets/warehouse.map.scen", "scen:2: the scenario is for a 46 x 22 map"),
        ("field swamp.txt --to 5,0 --out kept.png", "5,0 is outside the 5 x 3 map"),
        ("field swamp.txt --to 0,0 --out f.txt", ".png or .csv or .npy"),
        ("bench swamp.txt --queries 0", "--queries"),
    ] {
        let Outcome { status, stdout, stderr } = desk.run(line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(reason), "{line}: {stderr}");
    }
    assert_eq!(std::fs::read(desk.0.path().join("kept.png")).unwrap(), b"precious");
}

#[test]
fn without_an_adapter_only_the_gpu_backend_fails() {
    let desk = Desk::new();
    let run = |line| outcome(desk.command(line).env("WGPU_ADAPTER_NAME", "no such adapter"));
    let insisting = run("solve swamp.txt queries.csv --backend gpu");
    assert!(insisting.status == 1 && insisting.stderr.contains("no GPU adapter"));
    let automatic = run("bench swamp.txt queries.csv --verbose");
    assert!(automatic.status == 0 && automatic.stderr.contains("there is no hardware GPU"));
    let devices = run("devices");
    assert!(devices.status == 0 && devices.stdout.lines().nth(1).unwrap().starts_with("CPU"));
}

#[test]
fn the_picture_shows_the_path() {
    let desk = Desk::new();
    desk.output("solve swamp.txt --from 0,1 --to 4,1 --image swamp.png");
    let picture = image::open(desk.0.path().join("swamp.png")).unwrap().into_rgb8();
    let scale = picture.width() / 5;
    let colour = |x: u32, y: u32| *picture.get_pixel(x * scale + scale / 2, y * scale + scale / 2);
    let (path, ground, swamp, wall) = (colour(2, 0), colour(2, 2), colour(2, 1), colour(3, 2));
    assert_eq!((colour(0, 1), colour(4, 1), colour(0, 0)), (path, path, ground));
    assert!(path != ground && ground[0] > swamp[0] && swamp[0] > wall[0]);
}

#[test]
fn a_field_is_written_in_each_format() {
    let desk = Desk::new();
    let written = |name: &str, flags: &str| {
        desk.output(&format!(
            "field swamp.txt --step-costs 10,14 --to 0,0 4,2,0.5 --out {name} --plane {flags}"
        ));
        std::fs::read(desk.0.path().join(name)).unwrap()
    };
    assert_eq!(
        written("f.csv", "cost --cost-limit 2.4"),
        b"0,1,2,inf,inf\n1,1.4,2.4,inf,1.5\n2,2.4,inf,inf,0.5\n"
    );
    assert_eq!(written("f.csv", "direction"), b"8,2,2,4,1\n3,6,6,0,1\n3,6,2,-1,8\n");
    desk.save("hall.txt", "...#\n");
    desk.output("field hall.txt --to 0,0 --kind diffusion --out hall.csv");
    assert_eq!(std::fs::read(desk.0.path().join("hall.csv")).unwrap(), b"0,3,6,inf\n");
    let array = written("f.npy", "goal");
    assert!(array.starts_with(
        b"\x93NUMPY\x01\0v\0{'descr': '<i4', 'fortran_order': False, 'shape': (3, 5)}"
    ));
    let goals = [0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, -1, 1];
    assert_eq!(array[128..], goals.map(i32::to_le_bytes).concat());
    let picture = image::load_from_memory(&written("f.png", "cost")).unwrap().into_rgb8();
    let corner =
        |x: u32, y: u32| picture.get_pixel(x * picture.width() / 5, y * picture.height() / 3)[1];
    assert!(corner(0, 0) > corner(0, 2) && corner(0, 2) > corner(2, 2));
}

#[test]
fn bench_repeats_its_queries_and_searches_each_anew() {
    let desk = Desk::new();
    let bench = |n_queries: u32| -> Value {
        let files = "assets/warehouse.map assets/warehouse.map.scen";
        let Outcome { stdout, stderr, .. } =
            desk.run(&format!("bench {files} --queries {n_queries} --backend cpu --format jsonl"));
        assert_eq!(stderr, "");
        serde_json::from_str(&stdout).unwrap()
    };
    let (once, thrice) = (bench(10), bench(30));
    assert_eq!((&thrice["queries"], &thrice["found"]), (&30.into(), &30.into()));
    assert_eq!(thrice["expansions"].as_u64(), once["expansions"].as_u64().map(|n| 3 * n));
    assert!(thrice["device"].as_str().unwrap().starts_with("CPU"));
    for figure in ["setup_ms", "batch_ms", "per_second"] {
        assert!(thrice[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
}

#[test]
fn verbose_says_once_who_answered() {
    let Outcome { stderr, .. } =
        Desk::new().run("solve swamp.txt --random 140000 --algo astar --backend cpu -v");
    let counts = Vec::from_iter(stderr.lines().filter(|line| line.contains(" requests ")));
    assert!(
        counts.len() == 2 && counts[0].ends_with("by astar (as asked) on the CPU (as asked)"),
        "{stderr}"
    );
    let count = |line: &&str| line.split(' ').find_map(|word| word.parse::<usize>().ok()).unwrap();
    assert_eq!(counts.iter().map(count).sum::<usize>(), 140_000);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    let mut command = desk.command("solve swamp.txt --random 100000 --format jsonl");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_graph_is_answered_in_the_numbers_of_its_file() {
    let desk = Desk::new();
    desk.save("town.gr", "c a free cycle\np sp 5 5\na 1 2 0\na 2 1 0\na 2 3 7\na 1 4 3\na 4 3 4\n");
    desk.save("town.csv", "start,goal\n1,3\n3,1\n0,1\n5,5\n");
    let expected = [
        r#"{"status":"found","cost":7,"path":[1,2,3]}"#,
        r#"{"status":"no_path","cost":null,"path":[]}"#,
        r#"{"status":"out_of_bounds","cost":null,"path":[]}"#,
        r#"{"status":"found","cost":0,"path":[5]}"#,
        r#"{"status":"found","cost":3,"path":[2,1,4]}"#,
    ];
    let output = desk.output("solve town.gr town.csv --from 2 --to 3 --to 4 --format jsonl");
    assert_eq!(output.lines().collect::<Vec<_>>(), expected);
    let timed: Value =
        serde_json::from_str(&desk.output("bench town.gr town.csv --queries 40 --format jsonl"))
            .unwrap();
    assert_eq!(timed["found"], 20);
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let desk = Desk::new();
    desk.save("pair.gr", "a 0 1 5\n");
    for (line, reason) in [
        ("solve swamp.txt queries.csv --algo jps", "needs equal weights"),
        ("solve swamp.txt queries.csv --refine 3", "needs --algo hpa"),
        ("solve swamp.txt --from 1 --to 2", "two whole numbers"),
        ("solve pair.gr --from 0,0 --to 1", "one whole number"),
        ("solve pair.gr --random 1 --partial", "--partial needs a grid"),
        ("solve pair.gr --random 1 --algo hpa", "HPA* needs a grid"),
    ] {
        let Outcome { status, stdout, stderr } = desk.run(line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(reason), "{line}: {stderr}");
    }
}

#[test]
fn smoothed_and_unfinished_paths_show_as_such() {
    let desk = Desk::new();
    desk.save("plain.txt", &format!("{}\n", ".".repeat(80)).repeat(4));
    let solve = |flags| desk.output(&format!("solve plain.txt --format jsonl --from 0,0 {flags}"));
    assert_eq!(
        solve("--to 4,3 --smooth").trim(),
        r#"{"status":"found","cost":5,"path":[[0,0],[4,3]]}"#
    );
    assert!(
        solve("--to 79,0 --algo hpa --refine 0")
            .trim()
            .ends_with(r#""path":[[0,0]],"whole":false}"#)
    );
}

#[test]
fn a_ros_map_is_walked_in_metres() {
    let desk = Desk::new();
    desk.save("room.pgm", "P2 3 2 255 254 254 254 254 0 205");
    desk.save("room.yaml", "image: room.pgm\nresolution: 0.1\norigin: [-1, -1, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196");
    desk.save("bold.toml", "diagonal = 'always'\nweights.unknown = 2");
    let solve =
        |more| desk.output(&format!("solve room.yaml --world --format jsonl --from -1,-1 {more}"));
    let expected =
        r#"{"status":"found","cost":0.3,"path":[[-0.95,-0.95],[-0.95,-0.85],[-0.75,-0.85]]}"#;
    assert_eq!(solve("--to -0.71,-0.81 --cost-limit 0.3").trim(), expected);
    assert!(solve("--to -0.71,-0.81 --cost-limit 0.29").contains("over_limit"));
    assert!(solve("--to -0.75,-0.95").contains("goal_blocked"));
    assert!(
        solve("--to -0.75,-0.95 --profile bold.toml --diagonal never").contains(r#""cost":0.5,"#)
    );

    desk.output("field room.yaml --world --to -0.95,-0.95 -0.75,-0.85,1 --out costs.csv");
    assert_eq!(
        std::fs::read_to_string(desk.0.path().join("costs.csv")).unwrap(),
        "0.1,0.2,0.3\n0,inf,inf\n"
    );
    for (line, cause) in [
        ("solve swamp.txt --world --random 1", "needs a ROS"),
        ("solve room.yaml --from 0.5,0 --to 0,0", "need --world"),
    ] {
        let Outcome { status, stderr, .. } = desk.run(line);
        assert!(status == 2 && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let desk = Desk::new();
    desk.output("solve swamp.txt --random 1 --image drawn.png");
    desk.save("grid.csv", "1,2\n");
    desk.save("drawn.yaml", "{image: drawn.png, resolution: 1, origin: [0, 0, 0], occupied_thresh: 0.6, free_thresh: 0.2}");
    for line in [
        "solve drawn.png --random 1 --image ./drawn.png",
        "field drawn.yaml --to 0,0 --out drawn.png",
        "field grid.csv --to 0,0 --out grid.csv",
    ] {
        let Outcome { status, stderr, .. } = desk.run(line);
        assert!(status == 2 && stderr.contains("would overwrite"), "{stderr}");
    }
}

#[test]
fn a_long_file_streams_through_unless_it_has_a_fault() {
    let (desk, rows) = (Desk::new(), "0,0,1,0\n".repeat(70_000));
    desk.save("long.csv", &rows);
    assert_eq!(
        desk.output("solve swamp.txt long.csv --random 3 --format jsonl").lines().count(),
        70_003
    );
    desk.save("long.csv", &(rows + "0,0,x,0\n"));
    let Outcome { status, stdout, stderr } = desk.run("solve swamp.txt long.csv");
    assert!(status == 2 && stdout.is_empty() && stderr.contains("long.csv:70001"), "{stderr}");
}

#[test]
fn every_adapter_passes_its_self_test() {
    let Outcome { status, stdout, stderr } = Desk::new().run("devices --check");
    if stderr.contains("no GPU adapter") && std::env::var_os("PATHWAVE_REQUIRE_GPU").is_none() {
        assert_eq!(status, 1);
    } else {
        assert!(status == 0 && stdout.contains("ok, 77 checks"), "{stdout}{stderr}");
    }
}

#[test]
fn bench_without_a_readback_runs_hpa_and_first_turns() {
    let settings = "--algo hpa --cluster-size 8 --turns 1 --queries 20 --runs 1";
    let Outcome { status, stderr, .. } =
        Desk::new().run(&format!("bench assets/warehouse.map --no-readback {settings}"));
    let is_excused =
        stderr.contains("no GPU adapter") && std::env::var_os("PATHWAVE_REQUIRE_GPU").is_none();
    assert!(status == 0 || is_excused, "{stderr}");
}

#[test]
fn only_the_first_turns_are_printed() {
    let desk = Desk::new();
    desk.save("line.gr", "a 1 2 4\na 2 3 5\n");
    let answer =
        |line: &str| desk.output(&format!("solve {line} --format jsonl")).trim_end().to_owned();
    assert_eq!(
        answer("swamp.txt --from 0,1 --to 4,1 --step-costs 10,14 --turns 1"),
        r#"{"status":"found","cost":4.8,"path":[[0,1],[1,0]],"whole":false}"#
    );
    assert_eq!(
        answer("line.gr --from 1 --to 3 --algo labels --turns 0"),
        r#"{"status":"found","cost":9,"path":[1],"whole":false}"#
    );
    // Which goal of a set wins is not known.
    assert!(
        desk.output("solve line.gr --from 1 --to 3 --to 2 --turns 0 --format csv")
            .ends_with("\n1,,found,4,1\n")
    );
    assert!(
        desk.output("solve swamp.txt --from 0,0 --to 4,2 --to 2,0 --turns 0 --format csv")
            .ends_with("\n0,0,,,found,2,0 0\n")
    );
}

#[test]
fn saved_labels_are_for_their_own_map_and_unit() {
    let desk = Desk::new();
    desk.output("labels assets/warehouse.map --out w.labels");
    let solve = "solve assets/warehouse.map assets/warehouse.map.scen --format csv";
    assert_eq!(desk.output(&format!("{solve} --labels w.labels")), desk.output(solve));
    assert_eq!(
        desk.output(&format!("{solve} --labels w.labels --backend cpu --host-memory 1KiB")),
        desk.output(solve)
    );
    desk.save("text.labels", "hello");
    for (line, cause) in [
        (
            format!("{solve} --labels w.labels --unit-size 2"),
            "w.labels: the labels were saved for another",
        ),
        (format!("{solve} --labels text.labels"), "text.labels: this is not a file of"),
        (format!("{solve} --labels none.labels"), "none.labels: cannot be read"),
        (format!("{solve} --labels w.labels --algo jps"), "--labels needs --algo labels"),
        (
            "labels swamp.txt --out s.labels".into(),
            "labels cannot run here: it needs equal weights",
        ),
    ] {
        let Outcome { status, stdout, stderr } = desk.run(&line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(cause), "{line}: {stderr}");
    }
}

#[test]
fn what_may_be_misread_gets_one_warning() {
    let desk = Desk::new();
    let town = r#"<map width="2" height="1"><tileset firstgid="1"><tile id="1"><properties><property name="is_solid" value="true"/>
        </properties></tile></tileset><layer name="Floor"><data encoding="csv">1,2</data></layer><objectgroup name="Walls"/></map>"#;
    let room = "image: room.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.25";
    desk.save("room.pgm", "P2 2 1 255 254 205");
    let cases = [
        (
            "town.tmx",
            town,
            "town.tmx --random 1",
            "(`Walls`, `Floor`), a collision property (`is_solid`)",
        ),
        ("room.yaml", room, "room.yaml --random 1", "room.yaml:5: pixels of level 205"),
        (
            "a.map",
            "type tile\nheight 1\nwidth 1\nmap\n.",
            "a.map --random 1",
            "a.map:1: the type `tile`",
        ),
        ("a.csv", "1,5\n2,5\n3,5\n4,5", "a.csv --random 1", "may number the rows"),
        ("a.csv", ",,\n1,1,1", "a.csv --random 1", "a.csv:1: the empty row"),
        ("a.tsv", "a\tb\n\t\n1\t1", "a.tsv --random 1", "a.tsv:2: the empty row"),
        ("a.csv", "y,a\n10,5\n20,5\n30,5", "a.csv --random 1", "rises as labels do"),
        ("q.csv", "1\n0,0,1,0", "swamp.txt q.csv", "taken for a title"),
        ("q.csv", "0,1,2,3\n0,0,1,0", "swamp.txt q.csv", "q.csv:1: this may number the columns"),
        ("a.gr", "p sp 2 2\na 0 1 1\na 1 2 1", "a.gr --random 1", "there is one more"),
    ];
    for (name, text, arguments, warning) in cases {
        desk.save(name, text);
        let Outcome { status, stderr, .. } = desk.run(&format!("solve {arguments} --format csv"));
        assert!(status == 0 && stderr.contains(warning) && stderr.lines().count() == 1, "{stderr}");
    }
    for option in ["--collision-property is_solid", "--collision-tiles 2,7-9"] {
        let Outcome { stdout, stderr, .. } =
            desk.run(&format!("solve town.tmx --from 0,0 --to 1,0 --format csv {option}"));
        assert!(stdout.contains("goal_blocked") && stderr.is_empty(), "{stdout}{stderr}");
    }
    assert!(desk.run("field a.gr --to 1 --out b.csv").stderr.contains("this is a graph"));
}

#[cfg(unix)]
#[test]
fn no_input_is_replaced_through_a_link() {
    let desk = Desk::new();
    desk.save("a.gr", "a 1 2 3");
    let cases = [
        ("queries.csv", "out.png", "solve swamp.txt queries.csv --image out.png"),
        ("a.gr", "out.labels", "labels a.gr --out out.labels"),
    ];
    for (input, link, line) in cases {
        std::os::unix::fs::symlink(input, desk.0.path().join(link)).unwrap();
        let Outcome { status, stderr, .. } = desk.run(line);
        assert!(status == 2 && stderr.contains("overwrite an input"), "{stderr}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_temporary_file() {
    let desk = Desk::new();
    desk.save("plain.txt", &(".".repeat(1500) + "\n").repeat(1500));
    let n_files = || desk.0.path().read_dir().unwrap().count();
    let (n_before, mut command) =
        (n_files(), desk.command("field plain.txt --to 0,0 --backend cpu --out a.csv"));
    let mut child = command.spawn().unwrap();
    while n_files() == n_before {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    // It may have been quicker, or a shell that ran this in the background has Ctrl-C ignored.
    let has_finished = child.wait().unwrap().success();
    assert_eq!(n_files(), n_before + usize::from(has_finished));
}
