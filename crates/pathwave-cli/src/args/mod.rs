//! The command line. Doc comments here are the help text.

mod values;

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use pathwave::{
    Algorithm, Backend, ClusterSize, CostScale, DiagonalRule, HexLayout, StepCosts, internals,
};

pub use values::{End, Place, arguments, has_extension};
use values::{
    cluster_size, cost, cost_scale, count, end, inflation, one_of, output_path, positive,
    priced_place, step_costs, tile_ids,
};

const MAX_THREADS: u64 = 1024;
/// A benchmark holds all its requests and paths at once.
const MAX_BENCH_QUERIES: u64 = 1 << 26;

/// Batch pathfinding on any GPU: optimal paths, identical on every device and on the CPU.
#[derive(Debug, Parser)]
#[command(name = "pathwave", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Say which algorithm and backend answered, why, and what the work took
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Find the path for each request
    Solve(SolveArgs),
    /// Write the cost and the next move from every cell to the nearest goal, or the cost from a source
    Field(FieldArgs),
    /// Write the cost from each of some points to each of some targets
    Matrix(MatrixArgs),
    /// Let agents walk to their goals and keep apart, and write where they are after each step
    Crowd(CrowdArgs),
    /// Time a batch of requests, and check the answers
    Bench(BenchArgs),
    /// Save the distance labels of a map, for --labels
    Labels(LabelsArgs),
    /// List the GPUs that can be used, best first
    Devices {
        /// Test each of them against the CPU
        #[arg(long)]
        check: bool,
    },
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
#[command(group = ArgGroup::new("requests").args(["queries", "from", "random"]).required(true).multiple(true))]
#[command(
    override_usage = "pathwave solve <MAP> <QUERIES | --from X,Y --to X,Y | --random N> [OPTIONS]"
)]
pub struct SolveArgs {
    /// A Moving AI .map, .txt rows, a .png, .pgm or .bmp, a ROS .yaml, a Tiled .tmx, .tmj or .json, an LDtk .ldtk, .csv, .npy, .asc or .tif weights, a .mesh or .obj navigation mesh, or a graph: DIMACS .gr, or an edge list as .csv or .edges
    pub map: PathBuf,
    /// A Moving AI .scen, or CSV with the columns start_x,start_y,goal_x,goal_y (for a graph: start,goal, or a .p2p file)
    pub queries: Option<PathBuf>,
    /// The start of one request: a cell, or X,Y@FLOOR; on a graph a node; for an any-angle path a point, and on a mesh also X,Y,Z
    #[arg(long, value_name = "X,Y", value_parser = end, allow_hyphen_values = true, requires = "to")]
    pub from: Option<End>,
    /// Its goal. Give several, and the cheapest to reach wins
    #[arg(long, value_name = "X,Y", value_parser = end, allow_hyphen_values = true, requires = "from")]
    pub to: Vec<End>,
    /// Make N requests between random cells where the unit fits
    #[arg(long, value_name = "N")]
    pub random: Option<usize>,
    /// The seed for --random
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How to print the answers
    #[arg(long, value_enum, default_value_t = SolveFormat::Table)]
    pub format: SolveFormat,
    /// Print every cell of a path, not only its turning points
    #[arg(long)]
    pub cells: bool,
    /// Print a point after every D along a path, with its heading in radians
    #[arg(long, value_name = "D", value_parser = positive, allow_negative_numbers = true, conflicts_with = "cells")]
    pub spacing: Option<f64>,
    /// Print each path's length, which takes no account of weights
    #[arg(long, conflicts_with_all = ["turns", "refine"])]
    pub length: bool,
    /// Print its length, and its travel time at this speed within any speed mask
    #[arg(long, value_name = "V", value_parser = positive, allow_negative_numbers = true, conflicts_with_all = ["turns", "refine"])]
    pub speed: Option<f64>,
    /// Say why a request reaches no goal, and draw the two regions of the first such
    #[arg(long)]
    pub explain: bool,
    /// Draw the map and the paths
    #[arg(long, value_name = "FILE.png", value_parser = |text: &str| output_path(text, &["png"]))]
    pub image: Option<PathBuf>,
    /// Draw hpa's clusters and abstract graph too
    #[arg(long, requires = "image")]
    pub show_clusters: bool,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
pub struct BenchArgs {
    /// A Moving AI .map, .txt rows, a .png, .pgm or .bmp, a ROS .yaml, a Tiled .tmx, .tmj or .json, an LDtk .ldtk, .csv, .npy, .asc or .tif weights, a .mesh or .obj navigation mesh, or a graph: DIMACS .gr, or an edge list as .csv or .edges
    pub map: PathBuf,
    /// A Moving AI .scen or a CSV file, repeated in turn up to N [default: random requests]
    #[arg(value_name = "QUERIES")]
    pub query_file: Option<PathBuf>,
    /// The size of the batch [default: that of QUERIES, or 4096]
    #[arg(long, value_name = "N", value_parser = count(MAX_BENCH_QUERIES))]
    pub queries: Option<NonZeroUsize>,
    /// The number of timed runs, after one to warm up
    #[arg(long, value_name = "N", default_value = "5", value_parser = count(1000))]
    pub runs: NonZeroUsize,
    /// The seed for random requests
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = BenchFormat::Table)]
    pub format: BenchFormat,
    /// Time from requests in a GPU buffer to paths in a GPU buffer, with astar, labels, hpa or auto
    #[arg(long, conflicts_with_all = ["partial", "escape", "cost_limit", "snap", "within", "smooth", "refine"])]
    pub no_readback: bool,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
#[command(group = ArgGroup::new("places").args(["to", "from"]).required(true))]
pub struct FieldArgs {
    /// A Moving AI .map, .txt rows, a .png, .pgm or .bmp, a ROS .yaml, a Tiled .tmx, .tmj or .json, an LDtk .ldtk, or .csv, .npy, .asc or .tif weights
    pub map: PathBuf,
    /// The goals, each with an optional cost of arriving there
    #[arg(long, value_name = "X,Y[,COST]", value_parser = priced_place, num_args = 1..)]
    pub to: Vec<(Place, f64)>,
    /// Give the costs from these cells instead, and the moves back to them
    #[arg(long, value_name = "X,Y[,COST]", value_parser = priced_place, num_args = 1..)]
    pub from: Vec<(Place, f64)>,
    /// The kind of field
    #[arg(long, value_enum, default_value_t = FieldKind::Distance)]
    pub kind: FieldKind,
    /// A .png heat map with arrows, a .csv or .npy table with a row for each row of the map, or an .asc or .tif raster in the map's place
    #[arg(long, value_name = "FILE", value_parser = |text: &str| output_path(text, &["png", "csv", "npy", "asc", "tif", "tiff"]))]
    pub out: PathBuf,
    /// What the table or the raster holds
    #[arg(long, value_enum, default_value_t = FieldPlane::Cost)]
    pub plane: FieldPlane,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
pub struct MatrixArgs {
    /// A map or a graph, in any format that `solve` reads
    pub map: PathBuf,
    /// CSV with the columns x,y, or for a graph the column node
    pub points: PathBuf,
    /// The same [default: POINTS]
    pub targets: Option<PathBuf>,
    /// A .csv or .npy table, with a row for each point and a column for each target
    #[arg(long, value_name = "FILE", value_parser = |text: &str| output_path(text, &["csv", "npy"]))]
    pub out: PathBuf,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
pub struct CrowdArgs {
    /// A grid of squares, in any format that `solve` reads
    pub map: PathBuf,
    /// CSV with the columns x,y,goal_x,goal_y,radius,speed, and perhaps mass. A position is a point, and a goal a cell
    pub agents: PathBuf,
    /// The steps to take
    #[arg(long, value_name = "N")]
    pub steps: u32,
    /// The positions, as floats in the shape (N + 1, agents, 2)
    #[arg(long, value_name = "FILE.npy", value_parser = |text: &str| output_path(text, &["npy"]))]
    pub out: Option<PathBuf>,
    /// An animated .gif or .png
    #[arg(long, value_name = "FILE", value_parser = |text: &str| output_path(text, &["gif", "png"]))]
    pub image: Option<PathBuf>,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Debug, Args)]
#[command(args_override_self = true)]
pub struct LabelsArgs {
    /// A map of equal weights or a graph, in any format that `solve` reads
    pub map: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE.labels", value_parser = |text: &str| output_path(text, &["labels"]))]
    pub out: PathBuf,
    /// CPU threads [default: all]
    #[arg(long, value_name = "N", value_parser = count(MAX_THREADS))]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub rules: RuleArgs,
}

impl BenchArgs {
    /// How many of a file's queries are needed.
    pub fn most_queries(&self) -> usize {
        self.queries.map_or(MAX_BENCH_QUERIES as usize, usize::from)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FieldKind {
    /// The exact cost to go
    Distance,
    /// A scent that has reached every cell. Its cost is how many times it has halved on the way
    Diffusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FieldPlane {
    /// The cost to go, or inf; in a raster, no data
    Cost,
    /// 0 to 7 for E, S, W, N, SE, SW, NW, NE; 8 at a goal; 9 for a link; -1 where none is reached
    Direction,
    /// Which --to or --from the moves lead to, from 0; or -1
    Goal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SolveFormat {
    Table,
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BenchFormat {
    Table,
    Jsonl,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Movement")]
pub struct RuleArgs {
    /// The unit's weights, size and steps, as TOML. The options below override it
    #[arg(long, value_name = "FILE.toml")]
    pub profile: Option<PathBuf>,
    /// Find the shortest paths at any angle, on a map of equal weights. 3,4 is then that cell's top left corner, and 3.5,4.5 its centre
    #[arg(long)]
    pub any_angle: bool,
    /// When a diagonal step is allowed, by the two cells beside it [default: both-free]
    #[arg(long, value_name = "RULE", value_parser = one_of(DiagonalRule::NAMED))]
    pub diagonal: Option<DiagonalRule>,
    /// What a straight and a diagonal step cost [default: 169,239]
    #[arg(long, value_name = "S,D", value_parser = step_costs)]
    pub step_costs: Option<StepCosts>,
    /// The unit covers N x N cells [default: 1]
    #[arg(long, value_name = "N")]
    pub unit_size: Option<u32>,
    /// The unit is round, and keeps the centres of walls farther away than this
    #[arg(long, value_name = "R", value_parser = cost, allow_negative_numbers = true, conflicts_with = "unit_size")]
    pub radius: Option<f64>,
    /// Raise the weights near walls, by Nav2's inflation_radius and cost_scaling_factor
    #[arg(long, value_name = "RADIUS,SCALING", value_parser = inflation, allow_hyphen_values = true)]
    pub inflate: Option<(f64, f64)>,
    /// A keep-out mask of Nav2. Give several, and all apply
    #[arg(long, alias = "keep-out", value_name = "FILE.yaml")]
    pub keepout: Vec<PathBuf>,
    /// A speed mask of Nav2: a value v leaves (100 - v)% of full speed. Of several, the lowest limit holds
    #[arg(long, value_name = "FILE.yaml")]
    pub speed_mask: Vec<PathBuf>,
    /// Charge a step the mean weight of its two cells, as r.cost and MCP_Geometric do [default: that of the cell entered]
    #[arg(long)]
    pub mean_weights: bool,
    /// With wide weights, the integer cost of a straight step at weight 1. In an edge list, that of a weight of 1 [default: derived from the map]
    #[arg(long, value_name = "S", value_parser = cost_scale, allow_negative_numbers = true)]
    pub cost_scale: Option<CostScale>,
    /// Closed moves, as CSV with the columns x,y,direction
    #[arg(long, value_name = "FILE")]
    pub closed: Option<PathBuf>,
    /// One-way links, as CSV with the columns from_x,from_y,to_x,to_y,cost, and perhaps from_floor, to_floor and kind. Give several, and all apply
    #[arg(long, value_name = "FILE")]
    pub links: Vec<PathBuf>,
    /// The kinds of link that the unit may take [default: all]
    #[arg(long, value_name = "K,...", value_delimiter = ',')]
    pub link_kinds: Vec<u8>,
    /// A further map of the same world, which links lead to. MAP is floor 0, and each of these is the next
    #[arg(long, value_name = "MAP")]
    pub floor: Vec<PathBuf>,
    /// Move an end where the unit does not fit to the nearest cell within D where it does
    #[arg(long, value_name = "D", value_parser = cost, allow_negative_numbers = true)]
    pub snap: Option<f64>,
    /// Make a goal of every cell within D of one
    #[arg(long, value_name = "D", value_parser = cost, allow_negative_numbers = true)]
    pub within: Option<f64>,
    /// If no goal can be reached, go to the reachable cell nearest to one
    #[arg(long)]
    pub partial: bool,
    /// Let a unit on a blocked cell step off it
    #[arg(long)]
    pub escape: bool,
    /// Answer over_limit for a path that costs more, in the units of the output
    #[arg(long, value_name = "COST", value_parser = cost, allow_negative_numbers = true)]
    pub cost_limit: Option<f64>,
    #[command(flatten)]
    pub format: FormatArgs,
}

impl RuleArgs {
    /// The options that were given, and that say how to read a grid or what walks it.
    pub fn for_grids(&self) -> impl Iterator<Item = &'static str> + use<> {
        let format = &self.format;
        let options = [
            ("--world", format.world),
            ("--hex", format.hex.is_some()),
            ("--nodata", !format.nodata.is_empty()),
            ("--threshold", format.threshold.is_some()),
            ("--grey-weights", format.grey_weights),
            ("--collision-layer", format.collision_layer.is_some()),
            ("--collision-property", format.collision_property.is_some()),
            ("--collision-tiles", !format.collision_tiles.is_empty()),
            ("--level", format.level.is_some()),
            ("--layers", !format.layers.is_empty()),
            ("--weight-property", format.weight_property.is_some()),
            ("--profile", self.profile.is_some()),
            ("--diagonal", self.diagonal.unwrap_or_default() != DiagonalRule::default()),
            ("--step-costs", self.step_costs.unwrap_or_default() != StepCosts::default()),
            ("--unit-size", self.unit_size.unwrap_or(1) != 1),
            ("--radius", self.radius.is_some()),
            ("--inflate", self.inflate.is_some()),
            ("--keepout", !self.keepout.is_empty()),
            ("--speed-mask", !self.speed_mask.is_empty()),
            ("--mean-weights", self.mean_weights),
            ("--cost-scale", self.cost_scale.is_some()),
            ("--closed", self.closed.is_some()),
            ("--links", !self.links.is_empty()),
            ("--link-kinds", !self.link_kinds.is_empty()),
            ("--floor", !self.floor.is_empty()),
        ];
        options.into_iter().filter_map(|(option, is_given)| is_given.then_some(option))
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading the map")]
pub struct FormatArgs {
    /// Give positions, lengths and costs in metres on a ROS map, in a raster's own coordinates, or in Tiled's coordinates on an infinite map
    #[arg(long)]
    pub world: bool,
    /// The cells are hexagons, in these offset coordinates. A Tiled map says so itself
    #[arg(long, value_name = "LAYOUT", value_parser = one_of(HexLayout::NAMED), conflicts_with = "world")]
    pub hex: Option<HexLayout>,
    /// In a grid of weights, a value that is a wall, as 0, inf and NaN are
    #[arg(long, alias = "no-data", value_name = "V", allow_hyphen_values = true)]
    pub nodata: Vec<f64>,
    /// In an image, grey levels below this are walls [default: 128, or 1 with --grey-weights]
    #[arg(long, value_name = "0..255")]
    pub threshold: Option<u8>,
    /// In an image, darker pixels cost more: white has weight 1
    #[arg(long, alias = "gray-weights")]
    pub grey_weights: bool,
    /// In a Tiled map, the layer of walls [default: collision, if there is one]. In an LDtk level, the integer grid
    #[arg(long, value_name = "NAME")]
    pub collision_layer: Option<String>,
    /// In a Tiled map, the property that makes a tile a wall [default: collides]
    #[arg(long, value_name = "NAME")]
    pub collision_property: Option<String>,
    /// In a Tiled map, the global ids of tiles that are walls
    #[arg(long, value_name = "5,7-9", value_delimiter = ',', value_parser = tile_ids)]
    pub collision_tiles: Vec<RangeInclusive<u32>>,
    /// In an LDtk project, the level [default: the first]
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    /// In a Tiled map, the only layers whose tiles' properties count
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub layers: Vec<String>,
    /// In a Tiled map, the property that holds a tile's weight [default: weight]
    #[arg(long, value_name = "NAME")]
    pub weight_property: Option<String>,
    /// In a mesh, polygons that meet in the plan adjoin if their heights differ by at most this [default: a thousandth of its extent, up to 0.25]
    #[arg(long, value_name = "H", value_parser = cost, allow_negative_numbers = true)]
    pub climb: Option<f64>,
    /// In a mesh, vertices this near each other or an edge are taken to meet, as a file with few decimals needs
    #[arg(long, value_name = "D", value_parser = cost, allow_negative_numbers = true)]
    pub weld: Option<f64>,
    /// The positions of a graph's nodes [default: the .co file beside it, if there is one]
    #[arg(long, value_name = "FILE.co")]
    pub coordinates: Option<PathBuf>,
    /// In an edge list, the column of the weights [default: weight, cost or length]
    #[arg(long, value_name = "NAME")]
    pub weight_column: Option<String>,
    /// In an edge list, each edge leads both ways
    #[arg(long)]
    pub undirected: bool,
    /// Changes to a graph, as CSV with the columns from,to,weight. A weight of `closed` closes the arc
    #[arg(long, value_name = "FILE")]
    pub edits: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// Where to search. `gpu` accepts a software adapter too
    #[arg(long, default_value = "auto", value_parser = one_of(internals::BACKENDS))]
    pub backend: Backend,
    /// How to search
    #[arg(long, default_value = "auto", value_parser = one_of(internals::algorithms().map(|it| (it.name, it.algorithm))))]
    pub algo: Algorithm,
    /// The cells along a side of hpa's clusters, 4 to 32
    #[arg(long, value_name = "N", default_value = "32", value_parser = cluster_size)]
    pub cluster_size: ClusterSize,
    /// Have hpa work out only the first N steps of a path, up to an entrance; 0 gives costs alone
    #[arg(long, value_name = "N")]
    pub refine: Option<u32>,
    /// Give only the first N turns of each path, or arcs on a graph; 0 gives costs alone
    #[arg(long, value_name = "N")]
    pub turns: Option<u32>,
    /// Labels that `pathwave labels` has saved for this map and unit
    #[arg(long, value_name = "FILE.labels")]
    pub labels: Option<PathBuf>,
    /// Straighten the paths to any angle
    #[arg(long)]
    pub smooth: bool,
    /// The GPU memory budget, such as 64MiB or 2GiB
    #[arg(long, value_name = "SIZE", default_value = "256MiB")]
    pub memory: ByteSize,
    /// The memory budget for the CPU's indexes
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    pub host_memory: ByteSize,
    /// CPU threads [default: all]
    #[arg(long, value_name = "N", value_parser = count(MAX_THREADS))]
    pub threads: Option<NonZeroUsize>,
}
