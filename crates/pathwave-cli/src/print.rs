//! The three formats of `pathwave solve`. No field depends on the backend or on time.

use std::io::{self, Write};

use pathwave::{Cell, Explanation, Map, Path, Paths, Request, Status};

use crate::args::{SolveArgs, SolveFormat};
use crate::failure::Failure;
use crate::units::{Coordinate, Units, tidy};

/// A table cuts a longer path short, unless other points than its turns were asked for.
const MAX_TABLE_POINTS: usize = 6;

pub struct Printer<'a, W> {
    out: W,
    args: &'a SolveArgs,
    units: Units,
    /// Held back until there are answers, so that a failed run prints nothing.
    header: Option<String>,
}

/// What is printed of one request.
struct Row<'a> {
    request: &'a Request,
    path: Path<'a>,
    cost: Option<f64>,
    /// One for each of [`SolveArgs::measures`], if there is a path.
    measures: Option<[f64; 2]>,
    /// Positions, with their headings if they are spaced evenly.
    points: Box<dyn Iterator<Item = ([Coordinate; 2], Option<f64>)> + 'a>,
    why: Option<Explanation>,
}

impl SolveArgs {
    /// The names of the numbers that are asked for beside the cost.
    fn measures(&self) -> &'static [&'static str] {
        &["length", "time"][..if self.speed.is_some() { 2 } else { self.length.into() }]
    }
}

impl Row<'_> {
    fn measure(&self, ix: usize) -> Option<f64> {
        self.measures.map(|all| all[ix])
    }
}

impl<'a, W: Write> Printer<'a, W> {
    pub fn new(out: W, args: &'a SolveArgs, units: Units) -> Self {
        let names = args.measures().iter();
        let header = match args.format {
            SolveFormat::Table => {
                let last = String::from_iter(names.map(table_column)) + "path";
                Some(table_row(["start", "goal", "status", "cost", "steps", &last]))
            }
            SolveFormat::Csv => {
                let others = names.chain(["end", "cause"].iter().filter(|_| args.explain));
                let others = String::from_iter(others.flat_map(|&name| [",", name]));
                Some(format!("start_x,start_y,goal_x,goal_y,status,cost,path{others}"))
            }
            SolveFormat::Jsonl => None,
        };
        Self { out, args, units, header }
    }

    /// `reasons` may be empty, if no request has one.
    pub fn print(
        &mut self,
        map: &Map,
        requests: &[Request],
        paths: &Paths,
        reasons: &[Option<Explanation>],
    ) -> Result<(), Failure> {
        for (ix, (request, path)) in requests.iter().zip(paths.iter()).enumerate() {
            let why = reasons.get(ix).copied().flatten().filter(|_| self.args.explain);
            let row = self.row(map, request, path, why)?;
            self.write_header()?;
            match self.args.format {
                SolveFormat::Table => self.table(row)?,
                SolveFormat::Jsonl => self.jsonl(row)?,
                SolveFormat::Csv => self.csv(row)?,
            }
        }
        Ok(self.flush()?)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.write_header()?;
        self.out.flush()
    }

    fn write_header(&mut self) -> io::Result<()> {
        self.header.take().map_or(Ok(()), |header| writeln!(self.out, "{header}"))
    }

    fn row<'p>(
        &self,
        map: &Map,
        request: &'p Request,
        path: Path<'p>,
        why: Option<Explanation>,
    ) -> Result<Row<'p>, Failure> {
        let (units, cell_size) = (self.units, self.units.cell_size());
        let of_cell = move |cell| (units.spell(cell), None);
        let points: Box<dyn Iterator<Item = _>> = match self.args.spacing {
            Some(spacing) => {
                let poses = path.poses(spacing / cell_size)?.map(move |it| units.spell_pose(it));
                Box::new(poses.map(|(at, heading)| (at, Some(heading))))
            }
            None if self.args.cells => Box::new(path.cells().map(of_cell)),
            None => Box::new(path.turning_points().map(of_cell)),
        };
        let cost = path.cost().map(|cost| units.length(cost));
        let measures = cost.filter(|_| !self.args.measures().is_empty()).map(|_| {
            let time =
                self.args.speed.map_or(0.0, |speed| path.travel_time(map, speed / cell_size));
            [path.length() * cell_size, time].map(tidy)
        });
        Ok(Row { request, path, cost, measures, points, why })
    }

    /// The goal that was reached, or else the first. The first turns do not tell which of several it is.
    fn goal_of(&self, &Row { request, path, .. }: &Row<'_>) -> Option<Cell> {
        let (goals, has_arrived) =
            (request.goals(), path.is_whole() && path.status() == Status::Found);
        // A snap or a radius can end a path beside its goal.
        let reached = path.turning_points().next_back().and_then(|end| {
            let nearest = goals.iter().copied().min_by_key(|goal| goal.squared_gap(end));
            nearest.filter(|&goal| has_arrived || goal == end)
        });
        let is_unknown = self.args.engine.turns.is_some() && !path.is_whole() && goals.len() > 1;
        (!is_unknown).then(|| reached.unwrap_or(goals[0]))
    }

    fn jsonl(&mut self, row: Row<'_>) -> io::Result<()> {
        let number = |it: Option<f64>| it.map_or("null".into(), |it| it.to_string());
        write!(self.out, r#"{{"status":"{}","cost":{}"#, row.path.status(), number(row.cost))?;
        for (ix, name) in self.args.measures().iter().enumerate() {
            write!(self.out, r#","{name}":{}"#, number(row.measure(ix)))?;
        }
        if let Some(why) = row.why {
            write!(self.out, r#","end":"{}","cause":"{}""#, why.end.name(), why.cause.name())?;
        }
        write!(self.out, r#","path":["#)?;
        for (ix, ([x, y], heading)) in row.points.enumerate() {
            write!(self.out, "{}[{x},{y}", if ix == 0 { "" } else { "," })?;
            heading.iter().try_for_each(|heading| write!(self.out, ",{heading}"))?;
            write!(self.out, "]")?;
        }
        writeln!(self.out, "]{}}}", if row.path.is_whole() { "" } else { r#","whole":false"# })
    }

    fn csv(&mut self, mut row: Row<'_>) -> io::Result<()> {
        let number = |it: Option<f64>| it.map_or(String::new(), |it| it.to_string());
        let [start_x, start_y] = self.units.spell(row.request.start());
        let goal = self.goal_of(&row).map(|cell| self.units.spell(cell).map(|at| at.to_string()));
        let ([goal_x, goal_y], status) = (goal.unwrap_or_default(), row.path.status());
        write!(self.out, "{start_x},{start_y},{goal_x},{goal_y},{status},{},", number(row.cost))?;
        for (ix, ([x, y], heading)) in row.points.by_ref().enumerate() {
            write!(self.out, "{}{x} {y}", if ix == 0 { "" } else { ";" })?;
            heading.iter().try_for_each(|heading| write!(self.out, " {heading}"))?;
        }
        for ix in 0..self.args.measures().len() {
            write!(self.out, ",{}", number(row.measure(ix)))?;
        }
        if self.args.explain {
            let (end, cause) =
                row.why.map(|it| (it.end.name(), it.cause.name())).unwrap_or_default();
            write!(self.out, ",{end},{cause}")?;
        }
        writeln!(self.out)
    }

    fn table(&mut self, mut row: Row<'_>) -> io::Result<()> {
        let (units, n_decimals) = (self.units, self.units.position_decimals());
        let position = |at: [Coordinate; 2]| at.map(|at| format!("{at:.n_decimals$}")).join(",");
        let number = |it: Option<f64>| {
            it.map_or("-".into(), |it| format!("{it:.0$}", units.length_decimals(it)))
        };
        let mut points = Vec::from_iter(row.points.by_ref().map(|(at, heading)| {
            position(at) + &heading.map_or(String::new(), |heading| format!(",{heading:.2}"))
        }));
        if !self.args.cells && self.args.spacing.is_none() {
            abridge(&mut points);
        }
        points.extend((!row.path.is_whole()).then(|| "(unfinished)".into()));
        points.extend(row.why.map(|why| format!("({why})")));
        let measures =
            (0..self.args.measures().len()).map(|ix| table_column(number(row.measure(ix))));
        let line = table_row([
            &position(units.spell(row.request.start())),
            &self.goal_of(&row).map_or("?".into(), |goal| position(units.spell(goal))),
            row.path.status().name(),
            &number(row.cost),
            &row.cost.map_or("-".into(), |_| (row.path.cells().count() - 1).to_string()),
            &(String::from_iter(measures) + &points.join(" ")),
        ]);
        writeln!(self.out, "{}", line.trim_end())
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

fn table_column(text: impl std::fmt::Display) -> String {
    format!("{text:>9}  ")
}
