//! Draws `docs/targets.svg`: a bar for each figure, as a multiple of its target.

use std::fmt::{self, Write};

use crate::catalogue::{Catalogue, Target};
use crate::figures::{Figure, Record};

const WIDTH: f64 = 860.0;
const ROW_HEIGHT: f64 = 16.0;
/// Where the names of the rows end.
const NAMES_END: f64 = 400.0;
/// Where a figure that just meets its target lies, and how far off one that is twice as good.
const TARGET_X: f64 = 620.0;
const DOUBLING_WIDTH: f64 = 56.0;
/// The axis goes this many doublings each way. A longer bar is cut off there.
const N_DOUBLINGS: i32 = 3;
const AXIS_ROWS: usize = 3;
const MET: &str = "#2a7ab0";
const SHORT: &str = "#d9640f";

pub fn write(out: &mut String, catalogue: &Catalogue, record: &Record) -> fmt::Result {
    let n_rows = AXIS_ROWS + catalogue.parts.iter().map(|it| 1 + it.targets.len()).sum::<usize>();
    let height = baseline(n_rows);
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="11.5" fill="#222">"##
    )?;
    writeln!(out, r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#)?;
    write_axis(out, height)?;
    let mut baselines = (AXIS_ROWS..).map(baseline);
    for part in &catalogue.parts {
        let (y, title) = (baselines.next().unwrap_or_default(), plain(&part.title));
        writeln!(out, r#"<text x="8" y="{y}" font-weight="bold">{title}</text>"#)?;
        for ((target, figure), y) in part.rows(record).zip(&mut baselines) {
            let work = plain(&target.work);
            writeln!(out, r#"<text x="{NAMES_END}" y="{y}" text-anchor="end">{work}</text>"#)?;
            figure.into_iter().try_for_each(|figure| write_bar(out, y, target, figure))?;
        }
    }
    writeln!(out, "</svg>")
}

fn baseline(row_ix: usize) -> f64 {
    ROW_HEIGHT * (row_ix + 1) as f64
}

fn write_axis(out: &mut String, bottom: f64) -> fmt::Result {
    let (title_y, marks_y, top) = (baseline(0) + 4.0, baseline(2) - 6.0, baseline(2));
    writeln!(
        out,
        r#"<text x="{TARGET_X}" y="{title_y}" text-anchor="middle" font-weight="bold">Speed as a multiple of the target: <tspan fill="{SHORT}">short</tspan>, <tspan fill="{MET}">met</tspan></text>"#
    )?;
    for n_doublings in -N_DOUBLINGS..=N_DOUBLINGS {
        let (x, factor) =
            (TARGET_X + DOUBLING_WIDTH * f64::from(n_doublings), 1 << n_doublings.abs());
        let (mark, colour) = match n_doublings {
            ..0 => (format!("1/{factor}"), "#ddd"),
            0 => ("target".into(), "#222"),
            _ => (factor.to_string(), "#ddd"),
        };
        writeln!(out, r#"<text x="{x}" y="{marks_y}" text-anchor="middle">{mark}</text>"#)?;
        writeln!(out, r#"<path d="M{x} {top}V{bottom}" stroke="{colour}"/>"#)?;
    }
    Ok(())
}

fn write_bar(out: &mut String, y: f64, target: &Target, figure: &Figure) -> fmt::Result {
    let (margin, reach) = (target.margin(figure), f64::from(N_DOUBLINGS));
    let end = (TARGET_X + DOUBLING_WIDTH * margin.log2().clamp(-reach, reach)).round();
    let (colour, anchor, label_x) = if target.is_met_by(figure) {
        (MET, "start", end + 4.0)
    } else {
        (SHORT, "end", end - 4.0)
    };
    writeln!(
        out,
        r#"<path d="M{TARGET_X} {}H{end}" stroke="{colour}" stroke-width="11"/>"#,
        y - 4.0
    )?;
    writeln!(
        out,
        r#"<text x="{label_x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{margin:.2}</text>"#
    )
}

/// Markdown as the text of an element.
fn plain(text: &str) -> String {
    text.replace('`', "").replace('&', "&amp;").replace('<', "&lt;")
}
