use image::codecs::png::PngEncoder;
use image::{Rgb, RgbImage};
use pathwave_model::mesh::{MeshPath, MeshPoint, NavMesh};
use pathwave_model::{
    Cell, Direction, Explanation, FieldGrid, Flow, Layer, Map, Path, Profile, RegionMap, Request,
    Side, Status, Terrain,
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
/// The pixels round a mesh.
const MARGIN: f64 = 8.0;
const CLOSED_SIDE: Rgb<u8> = Rgb([110, 60, 50]);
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
    n_paths: usize,
}

impl Picture {
    /// Draws `map` with its wide weights or those of `profile`, raised by inflation and speed limits, and a bar on each closed side of a cell.
    pub fn new(map: &Map, profile: &Profile) -> Self {
        let scale = (TARGET_SIDE / map.width().max(map.height())).clamp(1, MAX_SCALE);
        let cells = cells(map.width(), map.height());
        let factor_at = |cell| profile.weight(map.terrain(cell)?).factor();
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

        let image = RgbImage::new(map.width() * scale, map.height() * scale);
        let mut picture =
            Self { image, scale: scale as i32, origin: [0.0; 2], zoom: scale.into(), n_paths: 0 };
        for cell in cells {
            let colour = weight_at(cell).map_or(WALL, |weight| ground(weight / unit, costliest));
            picture.fill(picture.corner(cell), (picture.scale, picture.scale), colour);
            for side in [Side::East, Side::South, Side::West, Side::North] {
                if map.is_closed(cell, side) {
                    picture.draw_closed_side(cell, side);
                }
            }
        }
        picture
    }

    /// Draws `mesh` from above, with z downwards. Higher ground is bluer, and hides the floors below.
    pub fn of_mesh(mesh: &NavMesh) -> Self {
        let [low, high] = mesh.bounds();
        let zoom = f64::from(TARGET_SIDE) / (high[0] - low[0]).max(high[1] - low[1]).max(1e-9);
        let [width, height] =
            [0, 1].map(|axis| ((high[axis] - low[axis]) * zoom + 2.0 * MARGIN) as u32);
        let (image, origin) =
            (RgbImage::from_pixel(width, height, WALL), low.map(|it| it - MARGIN / zoom));
        let mut picture = Self { image, scale: 8, origin, zoom, n_paths: 0 };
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

    /// Draws `path` as a line from a small mark to a large one. A partial path is grey.
    pub fn draw(&mut self, path: Path<'_>) {
        self.draw_line(
            &Vec::from_iter(path.turning_points().map(|it| self.centre(it))),
            path.status(),
        );
    }

    /// The same for an any-angle path, on the picture of its mesh or its map.
    pub fn draw_mesh_path(&mut self, path: MeshPath<'_>) {
        self.draw_line(&Vec::from_iter(path.points().map(|it| self.pixel(it))), path.status());
    }

    fn draw_line(&mut self, points: &[(i32, i32)], status: Status) {
        let colour = if status == Status::Partial {
            PARTIAL_PATH
        } else {
            PATHS[self.n_paths % PATHS.len()]
        };
        self.n_paths += 1;
        let thickness = (self.scale + 3) / 4;
        points.windows(2).for_each(|ends| self.line(ends[0], ends[1], thickness, colour));
        for (end, size) in [(points.first(), 2), (points.last(), 3)] {
            if let Some(&end) = end {
                self.dot(end, size * thickness + 2, colour);
            }
        }
    }

    /// Marks the ends of a request that has no path: the start in blue, and the goals in orange.
    pub fn draw_ends(&mut self, request: &Request) {
        let goals = request.goals().iter().map(|&goal| (goal, GOAL_REGION));
        let [width, height] =
            [self.image.width(), self.image.height()].map(|it| it as i32 / self.scale);
        for (cell, colour) in goals.chain([(request.start(), START_REGION)]) {
            if (0..width).contains(&cell.x) && (0..height).contains(&cell.y) {
                self.dot(self.centre(cell), (self.scale / 2).max(9), Rgb(colour));
            }
        }
    }

    /// Tints the region of a request's start blue, and that of its goal orange.
    pub fn draw_regions(&mut self, regions: &RegionMap, why: Explanation) {
        let tints = [(why.start_region, START_REGION), (why.goal_region, GOAL_REGION)];
        for (x, y, pixel) in self.image.enumerate_pixels_mut() {
            let region = regions.region((x as i32 / self.scale, y as i32 / self.scale));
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
        for line in (0..width.max(height) / self.scale).step_by(pitch.max(1) as usize).skip(1) {
            let (at, _) = self.centre(Cell::new(line, 0));
            self.fill((at, 0), (1, height), CLUSTER_EDGE);
            self.fill((0, at), (width, 1), CLUSTER_EDGE);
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
            self.fill(self.corner(cell), (self.scale, self.scale), colour);
        }
        let every = (ARROW_SPACING + self.scale - 1) / self.scale;
        for cell in cells(width, height) {
            match flow_at(cell) {
                Flow::Toward(next)
                    if cell.x % every == every / 2 && cell.y % every == every / 2 =>
                {
                    self.arrow(self.centre(cell), (next.x - cell.x, next.y - cell.y));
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

    fn draw_closed_side(&mut self, cell: Cell, side: Side) {
        let (corner, thickness) = (self.corner(cell), (self.scale / 8).max(1));
        let along_axis = |offset: i32, start: i32| match offset {
            0 => (start, self.scale),
            1 => (start + self.scale - thickness, thickness),
            _ => (start, thickness),
        };
        let (dx, dy) = Direction::from(side).offset();
        let ((left, width), (top, height)) = (along_axis(dx, corner.0), along_axis(dy, corner.1));
        self.fill((left, top), (width, height), CLOSED_SIDE);
    }

    fn corner(&self, cell: Cell) -> (i32, i32) {
        (cell.x * self.scale, cell.y * self.scale)
    }

    fn centre(&self, cell: Cell) -> (i32, i32) {
        let (left, top) = self.corner(cell);
        (left + self.scale / 2, top + self.scale / 2)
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

    fn arrow(&mut self, (x, y): (i32, i32), (dx, dy): (i32, i32)) {
        let (half, barb) = if dx != 0 && dy != 0 { (4, 2) } else { (6, 3) };
        let tip = (x + half * dx, y + half * dy);
        self.line(tip, (x - half * dx, y - half * dy), 1, ARROW);
        for side in [1, -1] {
            self.line(
                tip,
                (tip.0 - barb * (dx + side * dy), tip.1 - barb * (dy - side * dx)),
                1,
                ARROW,
            );
        }
    }

    fn line(&mut self, from: (i32, i32), to: (i32, i32), thickness: i32, colour: Rgb<u8>) {
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let length = dx.abs().max(dy.abs()).max(1);
        for step in 0..=length {
            self.dot((from.0 + dx * step / length, from.1 + dy * step / length), thickness, colour);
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
