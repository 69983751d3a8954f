//! Graphs from edge lists, and `--edits`.

use crate::Desk;

const STREETS: &str = "u,v,key,name,length,travel_time\n\
    42442937,9000000001,0,\"Mill Lane, east\",12.125,4\n\
    9000000001,7,0,,0.5,4\n\
    42442937,7,0,Bypass,30,5\n\
    42442937,7,1,Old road,20.75,9\n";

#[test]
fn ids_and_fractions_come_back_as_the_file_has_them() {
    let desk = Desk::new();
    desk.save("streets.csv", STREETS);
    desk.save("works.csv", "from,to,weight\n9000000001,7,closed\n");
    desk.save("village.edges", "mill inn 0.25\ninn ford 1.5\n");
    let across = "streets.csv --from 42442937 --to 7";
    for (arguments, expected) in [
        (across, r#"12.625,"path":[42442937,9000000001,7]"#),
        (&format!("{across} --weight-column travel_time"), r#"5,"path":[42442937,7]"#),
        (&format!("{across} --edits works.csv"), r#"20.75,"path":[42442937,7]"#),
        (
            "village.edges --from ford --to mill --undirected",
            r#"1.75,"path":["ford","inn","mill"]"#,
        ),
    ] {
        let line = desk.output(&format!("solve {arguments} --format jsonl"));
        assert_eq!(line.trim_end(), format!(r#"{{"status":"found","cost":{expected}}}"#));
    }
    desk.save("places.csv", "node\nmill\nford\n");
    desk.output("matrix village.edges places.csv --out costs.csv");
    assert_eq!(desk.text("costs.csv"), "0,1.75\ninf,0\n");
}

#[test]
fn no_row_is_lost_or_misread() {
    let desk = Desk::new();
    desk.save("works.csv", "from,to,weight\nv,u,closed\nw,u,closed\nw,u,7\n");
    desk.save("tolls.csv", "from,to,weight\nu,v,3000\nv,w,3000.5\n");
    for (name, text, flags, cost) in [
        ("a.edges", "u v 2\nv w 3\n", "", "5"),
        ("b.edges", "# rows are: u v weight\nu w 4\n", "", "4"),
        ("c.edges", "u v {'kind': 'a, b', 'weight': 2.5}\nv w {}\n", "", "3.5"),
        ("d.edges", "u w {'weight': 2, 'time': 9}\n", " --weight-column time", "9"),
        ("g.edges", "u w {'weight': np.float64(1.5), 'lanes': np.int64(2)}\n", "", "1.5"),
        ("h.edges", "u v 0.1234567890123\nv w 1\n", " --edits tolls.csv", "6000.5"),
        ("b.csv", "Roads\nsource,target,weight\nu,w,5\n", "", "5"),
        ("a.csv", "source,target,weight\nu,#a,1\n#a,w,1\n", "", "2"),
        ("e.edges", "u v 1\nv w 1\nu w 9\n", " --undirected --edits works.csv", "7"),
    ] {
        desk.save(name, text);
        let line = desk.output(&format!("solve {name} --from u --to w --format jsonl{flags}"));
        assert!(line.contains(&format!(r#""cost":{cost},"#)), "{name}: {line}");
    }
    desk.save("i.edges", "u v {'distance': 2}\n");
    assert!(desk.run("solve i.edges --from u --to v").stderr.contains("each edge costs 1"));
    desk.save("f.edges", "u v 0.4\nx y 1e9\n");
    assert!(desk.run("solve f.edges --from u --to v").stderr.contains("off by up to 100.00%"));
}

#[test]
fn a_bad_row_is_named() {
    let desk = Desk::new();
    desk.save("streets.csv", STREETS);
    desk.save("negative.csv", &STREETS.replace("0.5", "-0.5"));
    desk.save("works.csv", "from,to,weight\n7,42442937,closed\n");
    desk.save("mixed.edges", "7 8 {'weight': 1}\n8 9 {'length': 100}\n");
    desk.save("fine.csv", "from,to,weight\n7,42442937,0.0004\n");
    desk.save("huge.csv", "from,to,weight\n7,42442937,1e12\n");
    for (arguments, place, cause) in [
        ("streets.csv --cost-scale 1000 --edits fine.csv", "fine.csv:2", "a greater cost scale"),
        ("streets.csv --cost-scale 1000 --edits huge.csv", "huge.csv:2", "does not fit 32 bits"),
        ("mixed.edges", "mixed.edges:2", "an earlier one by its weight"),
        ("negative.csv", "negative.csv:3", "negative"),
        ("streets.csv --weight-column speed", "streets.csv:1", "no column speed"),
        ("streets.csv --edits works.csv", "works.csv:2", "no arc from 7"),
    ] {
        let outcome = desk.run(&format!("solve {arguments} --from 7 --to 7"));
        let is_named = outcome.stderr.contains(place) && outcome.stderr.contains(cause);
        assert!(outcome.status == 2 && is_named, "{}", outcome.stderr);
    }
}

#[test]
fn a_graph_is_drawn_if_it_has_positions() {
    let desk = Desk::new();
    desk.save("road.gr", "a 1 2 5\na 2 3 5\na 1 3 4\n");
    desk.save("works.csv", "from,to,weight\n1,3,closed\n");
    let line = "solve road.gr --from 1 --to 3 --image road.png";
    let outcome = desk.run(line);
    assert!(outcome.status == 2 && outcome.stderr.contains("positions"), "{}", outcome.stderr);
    desk.save("road.co", "v 1 0 0\nv 2 2 1\nv 3 4 0\n");
    let [open, closed] = ["", " --edits works.csv"].map(|flags| {
        desk.output(&format!("{line}{flags}"));
        std::fs::read(desk.0.path().join("road.png")).unwrap()
    });
    assert!(open.starts_with(b"\x89PNG") && open != closed);
}
