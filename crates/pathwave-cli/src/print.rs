//! The three formats of `pathwave solve`. No field depends on the backend or on time.

use std::io::{self, Write};

use pathwave::{Cell, Path, Paths, Request};

use crate::args::{SolveArgs, SolveFormat};
use crate::units::Units;

/// A table cuts a longer path short, unless every cell was asked for.
const MAX_TABLE_POINTS: usize = 6;

pub struct Printer<W> {
    out: W,
    format: SolveFormat,
    every_cell: bool,
    cuts_paths: bool,
    units: Units,
    /// Held back until there are answers, so that a failed run prints nothing.
    header: Option<String>,
    points: Vec<Cell>,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, args: &SolveArgs, units: Units) -> Self {
        let header = match args.format {
            SolveFormat::Table => {
                Some(table_row(["start", "goal", "status", "cost", "steps", "path"]))
            }
            SolveFormat::Csv => Some("start_x,start_y,goal_x,goal_y,status,cost,path".into()),
            SolveFormat::Jsonl => None,
        };
        Self {
            out,
            format: args.format,
            every_cell: args.cells,
            cuts_paths: args.engine.turns.is_some(),
            units,
            header,
            points: Vec::new(),
        }
    }

    pub fn print(&mut self, requests: &[Request], paths: &Paths) -> io::Result<()> {
        self.flush()?;
        for (request, path) in requests.iter().zip(paths.iter()) {
            self.points.clear();
            if self.every_cell {
                self.points.extend(path.cells());
            } else {
                self.points.extend(path.turning_points());
            }
            let cost = path.cost().map(|cost| self.units.length(cost));
            match self.format {
                SolveFormat::Table => self.table(request, path, cost)?,
                SolveFormat::Jsonl => self.jsonl(path, cost)?,
                SolveFormat::Csv => self.csv(request, path, cost)?,
            }
        }
        self.flush()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if let Some(header) = self.header.take() {
            writeln!(self.out, "{header}")?;
        }
        self.out.flush()
    }

    /// The goal that was reached, or else the first. The first turns do not tell which of several it is.
    fn goal_of(&self, request: &Request, path: Path<'_>) -> Option<Cell> {
        let reached = path.turning_points().next_back().filter(|end| request.goals().contains(end));
        let is_unknown = self.cuts_paths && !path.is_whole() && request.goals().len() > 1;
        (!is_unknown).then(|| reached.unwrap_or(request.goals()[0]))
    }

    fn jsonl(&mut self, path: Path<'_>, cost: Option<f64>) -> io::Result<()> {
        let cost = cost.map_or("null".into(), |cost| cost.to_string());
        write!(self.out, r#"{{"status":"{}","cost":{cost},"path":["#, path.status())?;
        for (ix, [x, y]) in self.points.iter().map(|&cell| self.units.spell(cell)).enumerate() {
            write!(self.out, "{}[{x},{y}]", if ix == 0 { "" } else { "," })?;
        }
        writeln!(self.out, "]{}}}", if path.is_whole() { "" } else { r#","whole":false"# })
    }

    fn csv(&mut self, request: &Request, path: Path<'_>, cost: Option<f64>) -> io::Result<()> {
        let [start_x, start_y] = self.units.spell(request.start());
        let goal =
            self.goal_of(request, path).map(|cell| self.units.spell(cell).map(|at| at.to_string()));
        let [goal_x, goal_y] = goal.unwrap_or_default();
        let cost = cost.map_or(String::new(), |cost| cost.to_string());
        write!(self.out, "{start_x},{start_y},{goal_x},{goal_y},{},{cost},", path.status())?;
        for (ix, [x, y]) in self.points.iter().map(|&cell| self.units.spell(cell)).enumerate() {
            write!(self.out, "{}{x} {y}", if ix == 0 { "" } else { ";" })?;
        }
        writeln!(self.out)
    }

    fn table(&mut self, request: &Request, path: Path<'_>, cost: Option<f64>) -> io::Result<()> {
        let n_decimals = self.units.position_decimals();
        let spell = |cell| self.units.spell(cell).map(|at| format!("{at:.n_decimals$}")).join(",");
        let mut points: Vec<_> = self.points.iter().copied().map(spell).collect();
        if !self.every_cell {
            abridge(&mut points);
        }
        points.extend((!path.is_whole()).then(|| "(unfinished)".into()));
        let row = table_row([
            &spell(request.start()),
            &self.goal_of(request, path).map_or("?".into(), spell),
            path.status().name(),
            &cost
                .map_or("-".into(), |cost| format!("{cost:.0$}", self.units.length_decimals(cost))),
            &cost.map_or("-".into(), |_| (path.cells().count() - 1).to_string()),
            &points.join(" "),
        ]);
        writeln!(self.out, "{}", row.trim_end())
    }
}

/// Leaves out the middle of a long path.
pub fn abridge(points: &mut Vec<String>) {
    if points.len() > MAX_TABLE_POINTS {
        points.splice(MAX_TABLE_POINTS - 2..points.len() - 1, ["...".into()]);
    }
}

pub fn table_row([start, goal, status, cost, steps, path]: [&str; 6]) -> String {
    format!("{start:<13} {goal:<13} {status:<13} {cost:>10} {steps:>7}  {path}")
}
