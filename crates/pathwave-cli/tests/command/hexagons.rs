//! `--hex`.

use crate::Desk;

#[test]
fn each_layout_has_its_own_neighbours() {
    let desk = Desk::new();
    desk.save("open.txt", "...\n...\n...\n");
    desk.save("river.csv", "x,y,direction\n1,1,SE\n");
    for (flags, expected) in [
        ("odd-r", "1,1 1;2 2"),
        ("even-r", "2,1 1;2 1;2 2"),
        ("odd-q", "1,1 1;2 2"),
        ("even-q", "2,1 1;2 1;2 2"),
        ("odd-r --closed river.csv", "2,1 1;2 1;2 2"),
    ] {
        let text =
            desk.output(&format!("solve open.txt --from 1,1 --to 2,2 --format csv --hex {flags}"));
        assert_eq!(text.lines().nth(1), Some(&*format!("1,1,2,2,found,{expected}")), "{flags}");
    }
}

#[test]
fn what_needs_squares_is_refused_with_the_reason() {
    let desk = Desk::new();
    desk.save("open.txt", "...\n...\n");
    desk.save("river.csv", "x,y,direction\n1,1,NW\n");
    for flags in ["--smooth", "--any-angle", "--algo jps", "--unit-size 2", "--diagonal always"] {
        let outcome = desk.run(&format!("solve open.txt --from 0,0 --to 1,1 --hex odd-r {flags}"));
        assert!(outcome.status == 2 && outcome.stderr.contains("hexagon"), "{}", outcome.stderr);
    }
    let outcome = desk.run("solve open.txt --from 0,0 --to 1,1 --hex odd-r --closed river.csv");
    assert!(outcome.status == 2 && outcome.stderr.contains("river.csv:2"), "{}", outcome.stderr);
}
