//! The size of a map, and where its cells lie.

use kurbo::{Affine, Size, Vec2};
use pathwave_model::{HexLayout, Map, Placement};

use super::element::Element;
use super::layers::Layer;
use crate::FileError;
use crate::lines::excerpt;

/// A rectangle of cells, in Tiled's coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub left: i32,
    pub top: i32,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub cells: Block,
    /// In pixels.
    pub cell_size: Size,
    is_isometric: bool,
    /// As the map's own cell 0,0 has it.
    pub hex: Option<HexLayout>,
    pub is_infinite: bool,
}

impl Block {
    fn of(element: &Element, [left, top]: [i32; 2]) -> Result<Self, FileError> {
        let (width, height) = (element.whole("width")?, element.whole("height")?);
        Self { left, top, width, height }.checked(element)
    }

    pub fn of_chunk(chunk: &Element) -> Result<Self, FileError> {
        Self::of(chunk, [chunk.signed("x")?, chunk.signed("y")?])
    }

    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    fn checked(self, element: &Element) -> Result<Self, FileError> {
        Map::check_size(self.width, self.height)
            .map(|()| self)
            .map_err(|error| element.error(error))
    }

    fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let [own, others] = [self, other].map(|it| {
            let width = it.left.abs_diff(left).saturating_add(it.width);
            (width, it.top.abs_diff(top).saturating_add(it.height))
        });
        Self { left, top, width: own.0.max(others.0), height: own.1.max(others.1) }
    }
}

impl Grid {
    pub fn of(map: &Element, layers: &[Layer<'_>]) -> Result<Self, FileError> {
        let orientation = map.attribute("orientation").unwrap_or("orthogonal");
        let is_isometric = match orientation {
            "orthogonal" | "hexagonal" => false,
            "isometric" => true,
            other => {
                return Err(map.error(format_args!(
                    "{} maps are not supported, only orthogonal, isometric and hexagonal ones",
                    excerpt(other)
                )));
            }
        };
        let (is_infinite, mut of_chunks) =
            (matches!(map.attribute("infinite"), Some("1" | "true")), None);
        for chunk in layers.iter().filter(|_| is_infinite).flat_map(Layer::chunks) {
            let block = Block::of_chunk(chunk)?;
            of_chunks = Some(block.union(of_chunks.unwrap_or(block)).checked(chunk)?);
        }
        let cells = of_chunks.map_or_else(|| Block::of(map, [0, 0]), Ok)?;
        let cell_size = map.pair("tilewidth", "tileheight")?.to_size();
        let hex = (orientation == "hexagonal").then(|| layout_of(map, cells)).transpose()?;
        Ok(Self { cells, cell_size, is_isometric, hex, is_infinite })
    }

    /// From a length in pixels to one in cells, for what `user` draws.
    pub fn scale(&self, user: &Element) -> Result<Affine, FileError> {
        let Size { width, height } = self.cell_size;
        match () {
            () if self.is_isometric || self.hex.is_some() => Err(user.error(format_args!(
                "on {} map, objects and collision shapes cannot be walls or have weights; choose other layers",
                if self.is_isometric { "an isometric" } else { "a hexagonal" }
            ))),
            () if width.min(height) <= 0.0 => Err(user.error("the map has no tilewidth or tileheight")),
            () => Ok(Affine::scale_non_uniform(1.0 / width, 1.0 / height)),
        }
    }

    /// The first cell, in Tiled's coordinates.
    pub fn origin(&self) -> Vec2 {
        Vec2::new(self.cells.left.into(), self.cells.top.into())
    }

    /// Only an infinite map's cells can have other coordinates in Tiled.
    pub fn placement(&self) -> Option<Placement> {
        self.is_infinite.then(|| Placement::new_f64([self.origin().x, self.origin().y], 1.0))
    }
}

/// Tiled's defaults are the axis y and the index odd. An infinite map may begin at an odd line.
fn layout_of(map: &Element, cells: Block) -> Result<HexLayout, FileError> {
    let is_usual = |name, [usual, other]: [&str; 2]| match map.attribute(name).unwrap_or(usual) {
        value if value == usual || value == other => Ok(value == usual),
        value => {
            Err(map
                .error(format_args!("{name} must be {usual} or {other}, not `{}`", excerpt(value))))
        }
    };
    let (has_rows, is_odd) =
        (is_usual("staggeraxis", ["y", "x"])?, is_usual("staggerindex", ["odd", "even"])?);
    let first_line = if has_rows { cells.top } else { cells.left };
    Ok(match (has_rows, is_odd == (first_line % 2 == 0)) {
        (true, true) => HexLayout::OddR,
        (true, false) => HexLayout::EvenR,
        (false, true) => HexLayout::OddQ,
        (false, false) => HexLayout::EvenQ,
    })
}
