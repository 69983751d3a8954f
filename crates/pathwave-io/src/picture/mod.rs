pub(crate) mod animation;
mod graph;

use image::codecs::png::PngEncoder;
use image::{Rgb, RgbImage};
use pathwave_model::mesh::{MeshPath, MeshPoint, NavMesh};
use pathwave_model::{
    Cell, Explanation, FieldGrid, Flow, HexLayout, Layer, Map, Path, Profile, RegionMap, Request,
    Status, Terrain,
};

use crate::FileError;
use crate::output::write_whole;

/// Small maps are enlarged to about this many pixels a side.
const TARGET_SIDE: u32 = 1280;
const MAX_SCALE: u32 = 32;

const WALL: Rgb<u8> = Rgb([30, 36, 50]);
const CHEAPEST_GROUND: [u8; 3] = [246, 243, 235];
const COSTLIEST_GROUND: [u8; 3] = [136, 156, 128];
const HIGHEST_GROUND: [u8; 3] = [176, 200, 226];
/// The pixels round a mesh or a graph.
const MARGIN: f64 = 8.0;
const CLOSED_SIDE: Rgb<u8> = Rgb([110, 60, 50]);
const LINK: Rgb<u8> = Rgb([150, 110, 190]);
/// More links than this would hide the map, so only their ends are marked.
const MOST_LINKS_DRAWN: usize = 256;
const PARTIAL_PATH: Rgb<u8> = Rgb([120, 120, 120]);
const PATHS: [Rgb<u8>; 6] = [
    Rgb([0, 114, 178]),
    Rgb([213, 94, 0]),
    Rgb([0, 158, 115]),
    Rgb([204, 81, 157]),
    Rgb([230, 159, 0]),
    Rgb([106, 76, 200]),
];

/// From the goals to the farthest cell.
const HEAT: [[u8; 3]; 4] = [[255, 236, 150], [244, 150, 84], [190, 80, 130], [96, 84, 176]];
const ARROW: Rgb<u8> = Rgb([40, 30, 50]);
const GOAL: Rgb<u8> = Rgb([0, 130, 100]);
const START_REGION: [u8; 3] = [0, 114, 178];
const GOAL_REGION: [u8; 3] = [230, 159, 0];
const CLUSTER_EDGE: Rgb<u8> = Rgb([150, 150, 160]);
const ARC: Rgb<u8> = Rgb([188, 204, 226]);
const ENTRANCE: Rgb<u8> = Rgb([60, 90, 150]);
/// The least distance between arrows, in pixels.
const ARROW_SPACING: i32 = 22;

/// A map with paths or a field drawn on it. Costlier ground is darker.
#[derive(Clone, Debug)]
pub struct Picture {
    image: RgbImage,
    /// The side of a cell, in pixels.
    scale: i32,
    /// For any-angle paths: the top left corner, and the pixels of a unit.
    origin: [f64; 2],
    zoom: f64,
    hex: Option<HexLayout>,
    /// The columns and the rows of the map.
    size: [u32; 2],
    n_paths: usize,
}

impl Picture {
    /// Draws `map` with its wide weights or those of `profile`, raised by inflation and speed limits, a bar on each closed side of a cell,
    /// and a dashed line for each link that the unit may take.
    pub fn new(map: &Map, profile: &Profile) -> Self {
        let scale = (TARGET_SIDE / map.width().max(map.height())).clamp(1, MAX_SCALE);
        let cells = cells(map.width(), map.height());
        let factor_at = |cell| profile.weight(map.floor_of(cell).and(map.terrain(cell))?).factor();
        let own_at = |cell| map.weight(cell).or_else(|| Some(factor_at(cell)?.get().into()));
        let inflated =
            profile.inflation().map(|_| inflated(map, profile, |it| own_at(it).is_some()));
        let weight_at = |cell: Cell| {
            let least =
                inflated.as_ref().and_then(|it| Some(it.node(it.extent().point(cell)?).weight));
            // Where a round unit does not fit, the ground is darkest.
            let least =
                least.filter(|&it| it != 1).map_or(0, |it| if it == 0 { u8::MAX } else { it });
            Some(f64::max(own_at(cell)?, least.into()) * (100.0 / f64::from(map.speed_limit(cell))))
        };
        let weights = cells.clone().filter_map(weight_at);
        // Wide weights may be in any unit, so they are compared with the least.
        let unit = map.scale().and_then(|_| weights.clone().reduce(f64::min)).unwrap_or(1.0);
        let costliest = weights.fold(unit, f64::max) / unit;

        let (hex, size) = (map.hex_layout(), [map.width(), map.height()]);
        let [width, height] = hex.map_or(size.map(|it| it * scale), |layout| {
            layout.size(size[0], size[1]).map(|it| (it * f64::from(scale)).ceil() as u32)
        });
        let image = RgbImage::from_pixel(width, height, WALL);
        let mut picture = Self {
            image,
            scale: scale as i32,
            origin: [0.0; 2],
            zoom: scale.into(),
            hex,
            size,
            n_paths: 0,
        };
        for cell in cells {
            let colour = weight_at(cell).map_or(WALL, |weight| ground(weight / unit, costliest));
            picture.fill_cell(cell, colour);
        }
        for cell in self::cells(size[0], size[1]) {
            for neighbour in map.neighbours(cell).filter(|&it| map.is_closed_to(cell, it)) {
                picture.draw_closed_side(cell, neighbour);
            }
        }
        for (_, link) in map.links().filter(|(_, link)| profile.allows_link(link.kind())) {
            let ends = [link.from(), link.to()].map(|cell| picture.centre(cell));
            if map.links().len() <= MOST_LINKS_DRAWN {
                picture.dashed_line(ends, 1, LINK);
            }
            ends.into_iter().for_each(|end| picture.dot(end, (picture.scale / 2).max(3), LINK));
        }
        picture
    }

    /// Draws `mesh` from above, with z downwards. Higher ground is bluer, and hides the floors below.
    pub fn of_mesh(mesh: &NavMesh) -> Self {
        let mut picture = Self::of_plane(mesh.bounds(), WALL);
        let height = |triangle: &[MeshPoint; 3]| triangle.iter().filter_map(|it| it.y).sum::<f64>();
        let mut triangles = Vec::from_iter(mesh.triangles());
        triangles.sort_by(|a, b| height(a).total_cmp(&height(b)));
        let [lowest, highest] =
            [triangles.first(), triangles.last()].map(|it| it.map_or(0.0, height));
        for triangle in &triangles {
            let share = (height(triangle) - lowest) / (highest - lowest).max(1e-9);
            picture.fill_triangle(
                triangle.map(|it| picture.pixel(it)),
                blend(CHEAPEST_GROUND, HIGHEST_GROUND, share as f32),
            );
        }
        mesh.walls()
            .for_each(|[from, to]| picture.line(picture.pixel(from), picture.pixel(to), 1, WALL));
        picture
    }

    /// A blank one for the points between two corners.
    fn of_plane([low, high]: [[f64; 2]; 2], background: Rgb<u8>) -> Self {
        let zoom = f64::from(TARGET_SIDE) / (high[0] - low[0]).max(high[1] - low[1]).max(1e-9);
        let [width, height] =
            [0, 1].map(|axis| (((high[axis] - low[axis]) * zoom).max(0.0) + 2.0 * MARGIN) as u32);
        let (image, origin) =
            (RgbImage::from_pixel(width, height, background), low.map(|it| it - MARGIN / zoom));
        Self { image, scale: 8, origin, zoom, hex: None, size: [0; 2], n_paths: 0 }
    }

    /// Draws `path` as a line from a small mark to a large one. A partial path is grey, and a link is dashed.
    pub fn draw(&mut self, path: Path<'_>) {
        // A run of one move in offset coordinates may zigzag among hexagons.
        let cells = if self.hex.is_some() {
            Vec::from_iter(path.cells())
        } else {
            path.turning_points().collect()
        };
        let links =
            path.links().map(|it| if self.hex.is_some() { it.cell_ix } else { it.point_ix });
        let points = Vec::from_iter(cells.into_iter().map(|it| self.centre(it)));
        self.draw_line(&points, &Vec::from_iter(links), path.status());
    }

    /// The same for an any-angle path, on the picture of its mesh or its map.
    pub fn draw_mesh_path(&mut self, path: MeshPath<'_>) {
        self.draw_line(&Vec::from_iter(path.points().map(|it| self.pixel(it))), &[], path.status());
    }

    /// `links` are the places in `points` at which one starts.
    fn draw_line(&mut self, points: &[(i32, i32)], links: &[usize], status: Status) {
        let colour = if status == Status::Partial {
            PARTIAL_PATH
        } else {
            PATHS[self.n_paths % PATHS.len()]
        };
        self.n_paths += 1;
        let thickness = (self.scale + 3) / 4;
        for (ix, ends) in points.windows(2).enumerate() {
            match links.binary_search(&ix) {
                Ok(_) => self.dashed_line([ends[0], ends[1]], (thickness + 1) / 2, colour),
                Err(_) => self.line(ends[0], ends[1], thickness, colour),
            }
        }
        for (end, size) in [(points.first(), 2), (points.last(), 3)] {
            if let Some(&end) = end {
                self.dot(end, size * thickness + 2, colour);
            }
        }
    }

    /// Marks the ends of a request that has no path: the start in blue, and the goals in orange.
    pub fn draw_ends(&mut self, request: &Request) {
        let goals = request.goals().iter().map(|&goal| (goal, GOAL_REGION));
        let [width, height] = self.size.map(|it| it as i32);
        for (cell, colour) in goals.chain([(request.start(), START_REGION)]) {
            if (0..width).contains(&cell.x) && (0..height).contains(&cell.y) {
                self.dot(self.centre(cell), (self.scale / 2).max(9), Rgb(colour));
            }
        }
    }

    /// Tints the region of a request's start blue, and that of its goal orange.
    pub fn draw_regions(&mut self, regions: &RegionMap, why: Explanation) {
        let tints = [(why.start_region, START_REGION), (why.goal_region, GOAL_REGION)];
        let (hex, scale) = (self.hex, self.scale);
        for (x, y, pixel) in self.image.enumerate_pixels_mut() {
            let region = regions.region(cell_at(hex, scale, (x as i32, y as i32)));
            if let Some(&(_, tint)) = tints.iter().find(|(it, _)| it.is_some() && *it == region) {
                *pixel = blend(pixel.0, tint, 0.35);
            }
        }
    }

    /// Draws the abstract graph of HPA*, whose clusters meet every `pitch` cells.
    pub fn draw_graph(&mut self, pitch: u32, entrances: &[Cell], arcs: &[(Cell, Cell)]) {
        for &(from, to) in arcs {
            self.line(self.centre(from), self.centre(to), 1, ARC);
        }
        let (width, height) = (self.image.width() as i32, self.image.height() as i32);
        for line in
            (0..self.size[0].max(self.size[1]) as i32).step_by(pitch.max(1) as usize).skip(1)
        {
            let (x, y) = self.centre(Cell::new(line, line));
            self.fill((x, 0), (1, height), CLUSTER_EDGE);
            self.fill((0, y), (width, 1), CLUSTER_EDGE);
        }
        for &entrance in entrances {
            self.dot(self.centre(entrance), (self.scale / 2).max(3), ENTRANCE);
        }
    }

    /// Colours each cell whose entry in `distances`, row by row, is finite, and draws the moves of
    /// `field` as arrows.
    pub fn draw_field(&mut self, field: &FieldGrid, distances: &[f64]) {
        self.draw_flows([field.width(), field.height()], |cell| field.sample(cell).flow, distances);
    }

    #[doc(hidden)]
    pub fn draw_flows(
        &mut self,
        [width, height]: [u32; 2],
        flow_at: impl Fn(Cell) -> Flow,
        distances: &[f64],
    ) {
        let distances =
            cells(width, height).zip(distances).filter(|(_, distance)| distance.is_finite());
        let farthest =
            distances.clone().fold(f64::MIN_POSITIVE, |most, (_, &distance)| most.max(distance));
        for (cell, distance) in distances {
            let along = (distance / farthest) as f32 * (HEAT.len() - 1) as f32;
            let stop = (along as usize).min(HEAT.len() - 2);
            let colour = blend(HEAT[stop], HEAT[stop + 1], along - stop as f32);
            self.fill_cell(cell, colour);
        }
        let every = (ARROW_SPACING + self.scale - 1) / self.scale;
        for cell in cells(width, height) {
            match flow_at(cell) {
                Flow::Toward(next) if cell.squared_gap(next) > 2 => {
                    self.dot(self.centre(cell), (self.scale / 2).max(5), LINK);
                }
                Flow::Toward(next)
                    if cell.x % every == every / 2 && cell.y % every == every / 2 =>
                {
                    self.arrow(cell, next);
                }
                Flow::Arrived => self.dot(self.centre(cell), (self.scale / 2).max(9), GOAL),
                Flow::Toward(_) | Flow::Unreached => {}
            }
        }
    }

    /// Writes the picture as a PNG file, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), FileError> {
        write_whole(path.as_ref(), |file| {
            Ok(self.image.write_with_encoder(PngEncoder::new(file))?)
        })
    }

    #[doc(hidden)]
    pub fn image(&self) -> &RgbImage {
        &self.image
    }

    #[doc(hidden)]
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.image.write_with_encoder(PngEncoder::new(&mut bytes)).expect("memory takes any write");
        bytes
    }

    /// Those of a hexagon.
    fn pixels_of(&self, cell: Cell) -> impl Iterator<Item = (i32, i32)> + use<> {
        let ((x, y), reach) = (self.centre(cell), 2 * self.scale / 3);
        let (hex, scale) = (self.hex, self.scale);
        let around =
            (y - reach..=y + reach).flat_map(move |y| (x - reach..=x + reach).map(move |x| (x, y)));
        around.filter(move |&pixel| cell_at(hex, scale, pixel) == cell)
    }

    /// A hexagon has a rim, if it is large enough.
    fn fill_cell(&mut self, cell: Cell, colour: Rgb<u8>) {
        if self.hex.is_none() {
            return self.fill(self.corner(cell), (self.scale, self.scale), colour);
        }
        for (x, y) in self.pixels_of(cell) {
            let is_beside = |pixel| cell_at(self.hex, self.scale, pixel) != cell;
            let is_rim = self.scale >= 8 && (is_beside((x + 1, y)) || is_beside((x, y + 1)));
            self.dot((x, y), 1, if is_rim { blend(colour.0, WALL.0, 0.2) } else { colour });
        }
    }

    fn draw_closed_side(&mut self, cell: Cell, neighbour: Cell) {
        let (corner, thickness) = (self.corner(cell), (self.scale / 8).max(1));
        if self.hex.is_some() {
            let (dx, dy) = self.heading(cell, neighbour, thickness.into());
            for (x, y) in self.pixels_of(cell) {
                if cell_at(self.hex, self.scale, (x + dx, y + dy)) == neighbour {
                    self.dot((x, y), 1, CLOSED_SIDE);
                }
            }
            return;
        }
        let along_axis = |offset: i32, start: i32| match offset {
            0 => (start, self.scale),
            1 => (start + self.scale - thickness, thickness),
            _ => (start, thickness),
        };
        let (dx, dy) = (neighbour.x - cell.x, neighbour.y - cell.y);
        let ((left, width), (top, height)) = (along_axis(dx, corner.0), along_axis(dy, corner.1));
        self.fill((left, top), (width, height), CLOSED_SIDE);
    }

    fn corner(&self, cell: Cell) -> (i32, i32) {
        (cell.x * self.scale, cell.y * self.scale)
    }

    fn centre(&self, cell: Cell) -> (i32, i32) {
        let (left, top) = self.corner(cell);
        let of_hexagon =
            self.hex.map(|it| it.centre(cell).map(|at| (at * self.zoom) as i32).into());
        of_hexagon.unwrap_or((left + self.scale / 2, top + self.scale / 2))
    }

    /// So many pixels from `cell` towards a `neighbour`, or among squares so many along each axis.
    fn heading(&self, cell: Cell, neighbour: Cell, length: f64) -> (i32, i32) {
        let centre =
            |it: Cell| self.hex.map_or([it.x, it.y].map(f64::from), |layout| layout.centre(it));
        [0, 1]
            .map(|axis| ((centre(neighbour)[axis] - centre(cell)[axis]) * length).round() as i32)
            .into()
    }

    /// A path of another mesh may lie anywhere, and must not take long to draw.
    fn pixel(&self, point: MeshPoint) -> (i32, i32) {
        let [x, y] = [0, 1].map(|axis| {
            ((point.plan()[axis] - self.origin[axis]) * self.zoom).round().clamp(-1e4, 2e4) as i32
        });
        (x, y)
    }

    fn fill_triangle(&mut self, mut corners: [(i32, i32); 3], colour: Rgb<u8>) {
        corners.sort_by_key(|it| it.1);
        let [top, middle, bottom] = corners;
        for y in top.1..=bottom.1 {
            let x_on = |from: (i32, i32), to: (i32, i32)| {
                from.0 + (to.0 - from.0) * (y - from.1) / (to.1 - from.1).max(1)
            };
            let (one, other) = (
                x_on(top, bottom),
                if y < middle.1 { x_on(top, middle) } else { x_on(middle, bottom) },
            );
            self.fill((one.min(other), y), ((one - other).abs() + 1, 1), colour);
        }
    }

    fn arrow(&mut self, cell: Cell, next: Cell) {
        let is_diagonal = self.hex.is_none() && cell.x != next.x && cell.y != next.y;
        let half = if is_diagonal { 4.0 } else { 6.0 };
        let [(dx, dy), (across, down)] = [half, half / 2.0].map(|it| self.heading(cell, next, it));
        let (x, y) = self.centre(cell);
        let tip = (x + dx, y + dy);
        self.line(tip, (x - dx, y - dy), 1, ARROW);
        for side in [1, -1] {
            self.line(
                tip,
                (tip.0 - (across + side * down), tip.1 - (down - side * across)),
                1,
                ARROW,
            );
        }
    }

    fn line(&mut self, from: (i32, i32), to: (i32, i32), thickness: i32, colour: Rgb<u8>) {
        pixels_along(from, to).for_each(|pixel| self.dot(pixel, thickness, colour));
    }

    fn dashed_line(&mut self, [from, to]: [(i32, i32); 2], thickness: i32, colour: Rgb<u8>) {
        let dash = 2 + 2 * thickness;
        for (pixel, _) in pixels_along(from, to).zip(0..).filter(|(_, step)| step / dash % 2 == 0) {
            self.dot(pixel, thickness, colour);
        }
    }

    fn dot(&mut self, (x, y): (i32, i32), size: i32, colour: Rgb<u8>) {
        self.fill((x - size / 2, y - size / 2), (size, size), colour);
    }

    fn fill(&mut self, (left, top): (i32, i32), (width, height): (i32, i32), colour: Rgb<u8>) {
        for y in top..top + height {
            for x in left..left + width {
                if let Some(pixel) = self.image.get_pixel_mut_checked(x as u32, y as u32) {
                    *pixel = colour;
                }
            }
        }
    }
}

fn pixels_along(from: (i32, i32), to: (i32, i32)) -> impl Iterator<Item = (i32, i32)> {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.abs().max(dy.abs()).max(1);
    (0..=length).map(move |step| (from.0 + dx * step / length, from.1 + dy * step / length))
}

fn cell_at(hex: Option<HexLayout>, scale: i32, (x, y): (i32, i32)) -> Cell {
    let middle = [x, y].map(|at| (f64::from(at) + 0.5) / f64::from(scale));
    hex.map_or(Cell::new(x / scale, y / scale), |layout| layout.cell_at(middle))
}

/// A layer whose weights are those of the inflation of `profile` alone.
fn inflated(map: &Map, profile: &Profile, is_open: impl Fn(Cell) -> bool) -> Layer {
    let walls = Map::from_fn(map.width(), map.height(), |cell| Terrain(is_open(cell).into()));
    let unit = Profile::default().with_radius(profile.radius()).with_inflation(profile.inflation());
    Layer::new(&walls.expect("it has the size of a map"), unit)
}

/// Shades by the logarithm, so that a few very costly cells do not wash out the rest.
fn ground(weight: f64, costliest: f64) -> Rgb<u8> {
    let log = |it: f64| (it as f32).min(f32::MAX).ln();
    let share = log(weight) / log(costliest.max(9.0));
    blend(CHEAPEST_GROUND, COSTLIEST_GROUND, share)
}

fn blend(from: [u8; 3], to: [u8; 3], share: f32) -> Rgb<u8> {
    Rgb(std::array::from_fn(|channel| {
        let (from, to) = (f32::from(from[channel]), f32::from(to[channel]));
        (from + (to - from) * share) as u8
    }))
}

/// Each cell of a grid, in reading order.
pub(crate) fn cells(width: u32, height: u32) -> impl Iterator<Item = Cell> + Clone {
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| Cell::new(x, y)))
}
