//! `pathwave matrix`.

use super::{Desk, Outcome};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.save("row.csv", "1,2,4,0,1");
    desk.save("points.csv", "x,y\n0,0\n2,0");
    desk.save("targets.csv", "y,x\n0,1\n0,3\n0,4");
    desk.save("roads.gr", "p sp 3 2\na 1 2 5\na 2 3 7\n");
    desk.save("nodes.csv", "node\n1\n3");
    desk
}

#[test]
fn a_row_is_a_point_and_a_column_a_target() {
    let desk = desk();
    for (arguments, expected) in [
        ("row.csv points.csv", "0,6\n3,0\n"),
        ("row.csv points.csv --algo landmarks", "0,6\n3,0\n"),
        ("row.csv points.csv --cost-limit 3", "0,inf\n3,0\n"),
        ("row.csv points.csv targets.csv", "2,inf,inf\n2,inf,inf\n"),
        ("roads.gr nodes.csv", "0,12\ninf,0\n"),
        ("roads.gr nodes.csv --algo labels", "0,12\ninf,0\n"),
    ] {
        desk.output(&format!("matrix {arguments} --out costs.csv"));
        assert_eq!(desk.text("costs.csv"), expected, "{arguments}");
    }
    let Outcome { stderr, .. } = desk.run("matrix row.csv points.csv targets.csv --out costs.npy");
    assert!(stderr.contains("targets.csv: the unit does not fit at 1 of the 3"), "{stderr}");
    let array = std::fs::read(desk.0.path().join("costs.npy")).unwrap();
    assert!(String::from_utf8_lossy(&array[..128]).contains("'shape': (2, 3)"));
    assert_eq!((array.len(), &array[128..136]), (128 + 6 * 8, &2_f64.to_le_bytes()[..]));
}

#[test]
fn nothing_is_written_for_bad_input() {
    let desk = desk();
    desk.save("kept.csv", "x,y\n0,0");
    desk.save("half.csv", "x,y\n0,0\n0.5,0");
    desk.save("far.csv", "node\n1\n9");
    desk.save("costly.csv", "2.1,2.1,2.1,2.1,2.1");
    desk.save("many.csv", &"0,0\n".repeat(40_000));
    for (arguments, reason) in [
        ("row.csv half.csv", "half.csv:3"),
        ("roads.gr far.csv", "far.csv:3: the graph has no node 9"),
        ("roads.gr nodes.csv --algo hpa", "needs a grid"),
        ("row.csv points.csv --partial", "--partial is for paths"),
        ("row.csv kept.csv", "would overwrite an input"),
        ("row.csv many.csv", "not 40000 x 40000"),
        ("costly.csv points.csv targets.csv --cost-scale 1e9", "a smaller --cost-scale"),
    ] {
        let Outcome { status, stderr, .. } =
            desk.run(&format!("matrix {arguments} --out kept.csv"));
        assert!(status == 2 && stderr.contains(reason), "{arguments}: {stderr}");
        assert_eq!(desk.text("kept.csv"), "x,y\n0,0");
    }
}
