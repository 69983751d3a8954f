//! The three formats of `pathwave solve`. No field depends on the backend or on time.

use std::io::{self, Write};

use pathwave::{Cell, Explanation, Map, Path, Request, Status, internals};

use crate::args::{SolveArgs, SolveFormat};
use crate::failure::Failure;
use crate::units::{Position, Units, tidy};

/// A table cuts a longer path short, unless other points than its turns were asked for.
const MAX_TABLE_POINTS: usize = 6;

pub struct Printer<'a, W> {
    out: W,
    args: &'a SolveArgs,
    units: Units,
    has_heights: bool,
    /// Held back until there are answers, so that a failed run prints nothing.
    header: Option<String>,
}

/// What is printed of one request.
pub struct Row<'a> {
    pub start: Position,
    /// `None` if it is not known which of several is reached.
    pub goal: Option<Position>,
    pub status: Status,
    pub cost: Option<f64>,
    /// One for each of [`SolveArgs::measures`], if there is a path.
    pub measures: Option<[f64; 2]>,
    /// Only a table needs them counted.
    pub n_steps: Box<dyn Fn() -> usize + 'a>,
    pub is_whole: bool,
    /// Positions, with their headings if they are spaced evenly.
    pub points: Box<dyn Iterator<Item = (Position, Option<f64>)> + 'a>,
    /// The places among those at which a link starts.
    pub links: Vec<usize>,
    pub why: Option<Explanation>,
}

impl SolveArgs {
    /// The names of the numbers that are asked for beside the cost.
    fn measures(&self) -> &'static [&'static str] {
        &["length", "time"][..if self.speed.is_some() { 2 } else { self.length.into() }]
    }

    /// Points that are spaced evenly need not lie on the ends of links.
    fn lists_links(&self) -> bool {
        !self.rules.links.is_empty() && self.spacing.is_none()
    }
}

impl<'a> Row<'a> {
    /// For a path on `map`.
    pub fn new(
        args: &SolveArgs,
        units: Units,
        map: &'a Map,
        request: &Request,
        path: Path<'a>,
    ) -> Result<Self, Failure> {
        let cell_size = units.cell_size();
        let of_cell = move |cell| (units.spell(map, cell), None);
        let points: Box<dyn Iterator<Item = _>> = match args.spacing {
            Some(spacing) => {
                let poses = path.poses(spacing / cell_size)?.map(move |it| units.spell_pose(it));
                Box::new(poses.map(|(at, heading)| (at.into(), Some(heading))))
            }
            None if args.cells => Box::new(path.cells().map(of_cell)),
            None => Box::new(path.turning_points().map(of_cell)),
        };
        let cost = path.cost().map(|cost| units.length(cost));
        let measures = cost.filter(|_| !args.measures().is_empty()).map(|_| {
            let time = args.speed.map_or(0.0, |speed| path.travel_time(map, speed / cell_size));
            [path.length() * cell_size, time].map(tidy)
        });
        Ok(Self {
            start: units.spell(map, request.start()),
            goal: goal_of(args, map, request, path).map(|goal| units.spell(map, goal)),
            status: path.status(),
            cost,
            measures,
            n_steps: Box::new(move || path.cells().count() - 1),
            is_whole: path.is_whole(),
            points,
            links: path
                .links()
                .map(|it| if args.cells { it.cell_ix } else { it.point_ix })
                .collect(),
            why: None,
        })
    }

    fn measure(&self, ix: usize) -> Option<f64> {
        self.measures.map(|all| all[ix])
    }
}

/// The goal that was reached, or else the first. The first turns do not tell which of several it is.
fn goal_of(args: &SolveArgs, map: &Map, request: &Request, path: Path<'_>) -> Option<Cell> {
    let (goals, has_arrived) = (request.goals(), path.is_whole() && path.status() == Status::Found);
    let floor = |cell: Cell| map.floor_of(cell).map_or(0, |(floor, _)| floor);
    // A snap or a radius can end a path beside its goal.
    let reached = path.turning_points().next_back().and_then(|end| {
        let nearest = goals.iter().copied().min_by_key(|&goal| {
            (floor(goal) != floor(end), internals::squared_gap(path.hex_layout(), goal, end))
        });
        nearest.filter(|&goal| has_arrived || goal == end)
    });
    let is_unknown = args.engine.turns.is_some() && !path.is_whole() && goals.len() > 1;
    (!is_unknown).then(|| reached.unwrap_or(goals[0]))
}

impl<'a, W: Write> Printer<'a, W> {
    pub fn new(out: W, args: &'a SolveArgs, units: Units, has_heights: bool) -> Self {
        let names = args.measures().iter();
        let header = match args.format {
            SolveFormat::Table => {
                let last = String::from_iter(names.map(table_column)) + "path";
                let [start, goal] = ["start", "goal"].map(|it| table_end(it, has_heights));
                Some(table_row([&start, &goal, "status", "cost", "steps", &last]))
            }
            SolveFormat::Csv => {
                let others = names.chain(["end", "cause"].iter().filter(|_| args.explain));
                let others = others.chain(["links"].iter().filter(|_| args.lists_links()));
                let others = String::from_iter(others.flat_map(|&name| [",", name]));
                let ends = match has_heights {
                    true => "start_x,start_y,start_z,goal_x,goal_y,goal_z",
                    false if args.rules.floor.is_empty() => "start_x,start_y,goal_x,goal_y",
                    false => "start_x,start_y,start_floor,goal_x,goal_y,goal_floor",
                };
                Some(format!("{ends},status,cost,path{others}"))
            }
            SolveFormat::Jsonl => None,
        };
        Self { out, args, units, has_heights, header }
    }

    pub fn print<'r>(
        &mut self,
        rows: impl Iterator<Item = Result<Row<'r>, Failure>>,
    ) -> Result<(), Failure> {
        for row in rows {
            let row = row?;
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

    fn write_point(
        &mut self,
        (at, heading): (Position, Option<f64>),
        separator: &str,
    ) -> io::Result<()> {
        for (ix, axis) in at.axes().enumerate() {
            write!(self.out, "{}{axis}", if ix == 0 { "" } else { separator })?;
        }
        heading.iter().try_for_each(|heading| write!(self.out, "{separator}{heading}"))
    }

    fn jsonl(&mut self, row: Row<'_>) -> io::Result<()> {
        let number = |it: Option<f64>| it.map_or("null".into(), |it| it.to_string());
        write!(self.out, r#"{{"status":"{}","cost":{}"#, row.status, number(row.cost))?;
        for (ix, name) in self.args.measures().iter().enumerate() {
            write!(self.out, r#","{name}":{}"#, number(row.measure(ix)))?;
        }
        if let Some(why) = row.why {
            write!(self.out, r#","end":"{}","cause":"{}""#, why.end.name(), why.cause.name())?;
        }
        write!(self.out, r#","path":["#)?;
        for (ix, point) in row.points.enumerate() {
            write!(self.out, "{}[", if ix == 0 { "" } else { "," })?;
            self.write_point(point, ",")?;
            write!(self.out, "]")?;
        }
        write!(self.out, "]")?;
        if self.args.lists_links() {
            write!(self.out, r#","links":[{}]"#, joined(&row.links, ","))?;
        }
        writeln!(self.out, "{}}}", if row.is_whole { "" } else { r#","whole":false"# })
    }

    fn csv(&mut self, mut row: Row<'_>) -> io::Result<()> {
        let number = |it: Option<f64>| it.map_or(String::new(), |it| it.to_string());
        for end in [Some(row.start), row.goal] {
            let [x, z] = end.map(|it| it.plan.map(|at| at.to_string())).unwrap_or_default();
            match self.has_heights {
                true => write!(self.out, "{x},{},{z},", number(end.and_then(|it| it.height)))?,
                false => write!(self.out, "{x},{z},")?,
            }
            if !self.args.rules.floor.is_empty() {
                write!(self.out, "{},", number(end.and_then(|it| it.floor).map(f64::from)))?;
            }
        }
        write!(self.out, "{},{},", row.status, number(row.cost))?;
        for (ix, point) in row.points.by_ref().enumerate() {
            write!(self.out, "{}", if ix == 0 { "" } else { ";" })?;
            self.write_point(point, " ")?;
        }
        for ix in 0..self.args.measures().len() {
            write!(self.out, ",{}", number(row.measure(ix)))?;
        }
        if self.args.explain {
            let (end, cause) =
                row.why.map(|it| (it.end.name(), it.cause.name())).unwrap_or_default();
            write!(self.out, ",{end},{cause}")?;
        }
        if self.args.lists_links() {
            write!(self.out, ",{}", joined(&row.links, ";"))?;
        }
        writeln!(self.out)
    }

    fn table(&mut self, mut row: Row<'_>) -> io::Result<()> {
        let (units, n_decimals) = (self.units, self.units.position_decimals());
        let position = |at: Position| {
            let axes = Position { floor: None, ..at }.axes().map(|at| format!("{at:.n_decimals$}"));
            Vec::from_iter(axes).join(",") + &at.floor.map_or(String::new(), |it| format!("@{it}"))
        };
        let number = |it: Option<f64>| {
            it.map_or("-".into(), |it| format!("{it:.0$}", units.length_decimals(it)))
        };
        let mut points = Vec::from_iter(row.points.by_ref().map(|(at, heading)| {
            position(at) + &heading.map_or(String::new(), |heading| format!(",{heading:.2}"))
        }));
        for &ix in row.links.iter().filter(|_| self.args.lists_links()) {
            points[ix] += " =>";
        }
        if !self.args.cells && self.args.spacing.is_none() {
            abridge(&mut points);
        }
        points.extend((!row.is_whole).then(|| "(unfinished)".into()));
        points.extend(row.why.map(|why| format!("({why})")));
        let measures =
            (0..self.args.measures().len()).map(|ix| table_column(number(row.measure(ix))));
        let line = table_row([
            &table_end(&position(row.start), self.has_heights),
            &table_end(&row.goal.map_or("?".into(), position), self.has_heights),
            row.status.name(),
            &number(row.cost),
            &row.cost.map_or("-".into(), |_| (row.n_steps)().to_string()),
            &(String::from_iter(measures) + &points.join(" ")),
        ]);
        writeln!(self.out, "{}", line.trim_end())
    }
}

fn joined(numbers: &[usize], separator: &str) -> String {
    Vec::from_iter(numbers.iter().map(usize::to_string)).join(separator)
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

fn table_end(text: &str, has_heights: bool) -> String {
    format!("{text:0$}", if has_heights { 22 } else { 0 })
}

fn table_column(text: impl std::fmt::Display) -> String {
    format!("{text:>9}  ")
}
