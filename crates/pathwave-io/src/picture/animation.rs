//! A crowd in motion.

use std::collections::HashMap;
use std::error::Error;
use std::io::Write;
use std::path::Path;

use image::Rgb;
use pathwave_model::crowd::{AgentId, AgentState, AgentStatus};

use super::{PATHS, Picture, blend};
use crate::FileError;
use crate::output::write_whole;

/// In hundredths of a second.
const FRAME_TIME: u16 = 4;
/// In a GIF, the index of a pixel that is as in the frame before.
const UNCHANGED: u8 = 255;
const AT_REST: Rgb<u8> = Rgb([140, 140, 148]);
const IN_TROUBLE: Rgb<u8> = Rgb([200, 0, 0]);

/// Agents as discs on the picture of their map, frame by frame.
///
/// Each has the colour of the way that it first went. One at rest is paler, and one that is stuck or has no path is red.
#[derive(Clone, Debug)]
pub struct Animation {
    background: Picture,
    colours: HashMap<AgentId, Rgb<u8>>,
    frames: Vec<Vec<Disc>>,
}

/// In pixels.
#[derive(Clone, Copy, Debug)]
struct Disc {
    centre: [f32; 2],
    radius: f32,
    colour: Rgb<u8>,
}

/// Its colours come before [`UNCHANGED`].
#[derive(Default)]
struct Palette(Vec<[u8; 3]>);

impl Palette {
    /// For a new colour. Once it is full, that of the nearest.
    fn index(&mut self, colour: [u8; 3]) -> u8 {
        if self.0.len() < UNCHANGED.into() {
            self.0.push(colour);
        }
        let gap = |other: &[u8; 3]| {
            (0..3).map(|ix| u32::from(other[ix].abs_diff(colour[ix]))).sum::<u32>()
        };
        (0..=u8::MAX).zip(&self.0).min_by_key(|it| gap(it.1)).map_or(0, |it| it.0)
    }
}

impl Animation {
    /// One without frames.
    pub fn new(background: Picture) -> Self {
        Self { background, colours: HashMap::new(), frames: Vec::new() }
    }

    /// Adds a frame. There are 25 to a second.
    pub fn add_frame(&mut self, agents: &[AgentState]) {
        let zoom = self.background.zoom;
        let disc = |agent: &AgentState| {
            let [x, y] = agent.velocity;
            if agent.status == AgentStatus::Moving && agent.velocity != [0.0; 2] {
                let quarter = if x.abs() >= y.abs() {
                    usize::from(x < 0.0)
                } else {
                    2 + usize::from(y < 0.0)
                };
                self.colours.entry(agent.id).or_insert(PATHS[quarter]);
            }
            let own = self.colours.get(&agent.id).copied().unwrap_or(AT_REST);
            let colour = match agent.status {
                AgentStatus::Moving => own,
                AgentStatus::Stuck | AgentStatus::NoPath => IN_TROUBLE,
                _ => blend(own.0, AT_REST.0, 0.6),
            };
            let (centre, radius) =
                (agent.position.map(|it| (it * zoom) as f32), (agent.radius * zoom) as f32);
            Disc { centre, radius: radius.max(0.71), colour }
        };
        self.frames.push(agents.iter().map(disc).collect());
    }

    /// Writes it whole or not at all: as a GIF if `path` ends in `.gif`, and otherwise as an animated PNG.
    ///
    /// # Errors
    /// If it has no frames, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (path, image) = (path.as_ref(), &self.background.image);
        let (mut palette, mut known) = (Palette::default(), HashMap::new());
        let mut index =
            |colour: Rgb<u8>| *known.entry(colour).or_insert_with(|| palette.index(colour.0));
        self.frames.iter().flatten().for_each(|disc| _ = index(disc.colour));
        let background = Vec::from_iter(image.pixels().map(|&it| index(it)));
        let frames = self.frames.iter().map(|discs| {
            let mut pixels = background.clone();
            discs.iter().for_each(|disc| {
                disc.draw(&mut pixels, image.width() as usize, known[&disc.colour])
            });
            pixels
        });
        let (size, palette) = ([image.width(), image.height()], palette.0.as_flattened());
        write_whole(path, |file| match path.extension() {
            _ if self.frames.is_empty() => Err("it has no frames".into()),
            Some(it) if it.eq_ignore_ascii_case("gif") => write_gif(file, size, palette, frames),
            _ => write_png(file, size, palette, frames),
        })
    }
}

impl Disc {
    fn draw(self, pixels: &mut [u8], width: usize, index: u8) {
        let Self { centre: [x, y], radius, .. } = self;
        let rows = pixels.chunks_mut(width).enumerate().skip((y - radius) as usize);
        for (top, row) in rows.take_while(|it| it.0 as f32 <= y + radius) {
            let half = (radius.powi(2) - (top as f32 + 0.5 - y).powi(2)).max(0.0).sqrt();
            let [left, right] = [x - half, x + half].map(|it| (it.round() as usize).min(width));
            row[left..right].fill(index);
        }
    }
}

fn write_gif(
    file: impl Write,
    [width, height]: [u32; 2],
    palette: &[u8],
    frames: impl Iterator<Item = Vec<u8>>,
) -> Result<(), Box<dyn Error>> {
    let (width, height) = (width.try_into()?, height.try_into()?);
    let mut encoder = gif::Encoder::new(
        file,
        width,
        height,
        &[palette, &[0; 3 * 256][palette.len()..]].concat(),
    )?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
    for pixels in frames {
        let changes =
            pixels.iter().zip(&shown).map(|(&new, &old)| if new == old { UNCHANGED } else { new });
        let (buffer, transparent) = (changes.collect(), Some(UNCHANGED));
        encoder.write_frame(&gif::Frame {
            width,
            height,
            buffer,
            transparent,
            delay: FRAME_TIME,
            ..Default::default()
        })?;
        shown = pixels;
    }
    Ok(encoder.into_inner().map(drop)?)
}

fn write_png(
    file: impl Write,
    [width, height]: [u32; 2],
    palette: &[u8],
    mut frames: impl ExactSizeIterator<Item = Vec<u8>>,
) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_animated(frames.len().try_into()?, 0)?;
    encoder.set_frame_delay(FRAME_TIME, 100)?;
    let mut writer = encoder.write_header()?;
    frames.try_for_each(|pixels| writer.write_image_data(&pixels))?;
    Ok(writer.finish()?)
}
