//! `pathwave crowd`.

use super::{Desk, Outcome};

const HEADER: &str = "x,y,goal_x,goal_y,radius,speed\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.save("hall.csv", "1,1,1,1,1,1,1,1\n1,1,1,1,1,1,1,1\n1,1,1,1,1,1,0,1");
    desk.save(
        "agents.csv",
        &format!("{HEADER}0.5,1.5,7,1,0.4,0.15\n7.25,1.5,0,1,0.3,0.1\n0.5,0.5,6,2,0.25,1"),
    );
    desk
}

#[test]
fn each_step_has_a_position_for_each_agent() {
    let desk = desk();
    let read = |name: &str| std::fs::read(desk.0.path().join(name)).unwrap();
    let summary =
        desk.output("crowd hall.csv agents.csv --steps 120 --out steps.npy --image steps.gif");
    assert_eq!(summary, "after 120 steps: 3 agents, 2 arrived, 1 no_path\n");
    let array = read("steps.npy");
    assert!(
        String::from_utf8_lossy(&array[..128])
            .contains("'<f8', 'fortran_order': False, 'shape': (121, 3, 2)")
    );
    let numbers =
        Vec::from_iter(array[128..].as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)));
    assert_eq!(numbers[..6], [0.5, 1.5, 7.25, 1.5, 0.5, 0.5]);
    assert_eq!(numbers[120 * 6..][..4], [7.5, 1.5, 0.5, 1.5]);
    assert!(read("steps.gif").starts_with(b"GIF89a"));

    assert_eq!(
        desk.output("crowd hall.csv agents.csv --steps 120 --algo astar --image steps.png"),
        summary
    );
    assert!(read("steps.png").windows(8).any(|it| it == b"acTL\0\0\0\x79"));
}

#[test]
fn nothing_is_written_for_bad_input() {
    let desk = desk();
    desk.save("kept.npy", "old");
    for (row, options, reason) in [
        ("6.5,2.5,0,0,0.4,0.1", "--steps 5", "bad.csv:3: the position (6.5, 2.5) is in a wall"),
        (
            "0.5,0.5,8,0,0.4,0.1",
            "--steps 5",
            "bad.csv:3: the cell (8, 0) of its destination is outside",
        ),
        ("0.5,0.5,1.5,0,0.4,0.1", "--steps 5", "bad.csv:3: goal_x must be a whole number"),
        ("0.5,0.5,1,0,-1,0.1", "--steps 5", "bad.csv:3: the radius"),
        ("0.5,0.5,1,0,0.4,nan", "--steps 5", "bad.csv:3: speed must be a number"),
        ("", "--steps 5 --diagonal always", "cannot cut corners"),
        ("", "--steps 5 --hex odd-r", "needs square cells"),
        ("", "--steps 5 --algo hpa", "inexact"),
        ("0.5,0.5,1,0,0.4,0.1", "--steps 4000000000", "at most 4294967296 positions"),
    ] {
        desk.save("bad.csv", &format!("{HEADER}1,1,1,1,0.4,0.1\n{row}"));
        let Outcome { status, stderr, .. } =
            desk.run(&format!("crowd hall.csv bad.csv --out kept.npy {options}"));
        assert!(status == 2 && stderr.contains(reason), "{row} {options}: {stderr}");
        assert_eq!(desk.text("kept.npy"), "old");
    }
}
