//! Turns layers into walls and weights.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use kurbo::{Affine, Rect};
use pathwave_model::Cell;

use super::canvas::{Canvas, Paint};
use super::cells;
use super::cover::Span;
use super::element::Element;
use super::grid::{Block, Grid};
use super::layers::Layer;
use super::properties::Properties;
use super::settings::Settings;
use super::shape::{Object, Shape};
use super::tile::{GlobalId, Tile};
use super::tilesets::{Library, Template, Tilesets};
use crate::FileError;
use crate::files::Files;

/// A step along an outline takes as long as painting this many cells.
const CELLS_PER_STEP: usize = 4;

/// What says which tiles are walls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WallsBy {
    /// The collision layer alone.
    Layer,
    /// Their numbers, and their properties and shapes as far as the tilesets are there.
    Numbers,
    Properties,
}

/// What a tile does to the cell that it stands in, and with its shapes to any.
#[derive(Clone)]
struct Coverage {
    paint: Paint,
    shapes: Option<Rc<[Span]>>,
}

/// The tile that an object shows.
struct ObjectTile {
    id: GlobalId,
    tile: Rc<Tile>,
    /// In the map. A template has numbers of its own.
    number: Option<u32>,
    is_known: bool,
}

pub(super) struct Painter<'a> {
    settings: &'a Settings,
    grid: Grid,
    walls: WallsBy,
    tilesets: Tilesets,
    /// Those of the tiles that have shapes.
    coverages: HashMap<GlobalId, Coverage>,
    /// By the names that objects give them, so that each is looked for on the disk once.
    templates: HashMap<String, Rc<Template>>,
    pub library: Library<'a>,
    pub canvas: Canvas,
    /// Whether a tile that collides, or has shapes, was passed over for the collision layer.
    pub has_overruled_tiles: bool,
    /// Whether any tile had one of the numbers that the user gave.
    pub has_collision_tiles: bool,
    /// By their causes, each for the first object that has it.
    pub warnings: BTreeMap<&'static str, FileError>,
}

impl<'a> Painter<'a> {
    pub fn new(
        files: &'a Files,
        map: &Element,
        grid: Grid,
        walls: WallsBy,
        settings: &'a Settings,
    ) -> Result<Self, FileError> {
        let mut library = Library::new(files, map, settings);
        let painter = Self {
            settings,
            grid,
            walls,
            tilesets: library.tilesets_of(map)?,
            coverages: HashMap::new(),
            templates: HashMap::new(),
            library,
            canvas: Canvas::new(grid.cells),
            has_overruled_tiles: false,
            has_collision_tiles: false,
            warnings: BTreeMap::new(),
        };
        match &painter.tilesets.missing {
            Some(error) if painter.needs_all_files() => return Err(error.clone()),
            Some(error) if walls == WallsBy::Numbers => {
                log::warn!("{error}; only its tiles' numbers count")
            }
            Some(error) => log::info!("{error}; its tiles have no weights"),
            None => {}
        }
        Ok(painter)
    }

    pub fn paint(&mut self, layers: &[Layer<'_>]) -> Result<(), FileError> {
        let layers = layers.iter().filter(|layer| layer.is_solid || layer.is_chosen);
        for layer in layers.clone().filter(|layer| layer.element.tag == "layer") {
            for (block, _) in cells::blocks(layer, &self.grid)? {
                self.canvas.count(layer.element, block.area())?;
            }
        }
        layers.copied().try_for_each(|layer| match &*layer.element.tag {
            "layer" => self.paint_tiles(layer),
            "objectgroup" => {
                layer.element.all("object").try_for_each(|object| self.paint_object(layer, object))
            }
            "imagelayer" if layer.is_solid => {
                Err(layer.element.error("an image layer cannot hold the walls"))
            }
            _ => Ok(()),
        })
    }

    fn needs_all_files(&self) -> bool {
        self.walls == WallsBy::Properties || self.settings.weight_property.is_some()
    }

    fn paint_tiles(&mut self, layer: Layer<'_>) -> Result<(), FileError> {
        let (Layer { element, is_solid, offset, .. }, Grid { cells: all, cell_size, .. }) =
            (layer, self.grid);
        // Drawing a layer a few pixels off is common, and does not change its cells.
        let is_shifted = [(offset.x, cell_size.width), (offset.y, cell_size.height)]
            .iter()
            .any(|&(offset, side)| offset != 0.0 && offset.abs() >= side / 2.0);
        // Neighbours mostly have the same tile.
        let (mut last_id, mut coverage) =
            (GlobalId::default(), Coverage { paint: Paint::WALL, shapes: None });
        for (block @ Block { left, top, .. }, holder) in cells::blocks(&layer, &self.grid)? {
            cells::for_each_tile(element, holder, block, |Cell { x, y }, id| {
                if !is_solid && id != last_id {
                    (last_id, coverage) = (id, self.coverage(element, id)?);
                }
                let paint =
                    Paint { weight: coverage.paint.weight.or(layer.weight), ..coverage.paint };
                if is_shifted && (paint != Paint::NONE || coverage.shapes.is_some()) {
                    return Err(element
                        .error("layers that are offset by half a tile or more are not supported"));
                }
                let cell = Cell::new(left - all.left + x, top - all.top + y);
                self.canvas.set(cell, paint);
                coverage
                    .shapes
                    .iter()
                    .try_for_each(|it| self.canvas.fill(element, it, cell, Paint::WALL))
            })?;
        }
        Ok(())
    }

    fn coverage(&mut self, layer: &Element, id: GlobalId) -> Result<Coverage, FileError> {
        if let Some(coverage) = self.coverages.get(&id) {
            return Ok(coverage.clone());
        }
        let tile = self.known(layer, id, self.tilesets.tile(id.number())?)?;
        let (is_wall, is_shaped) = self.solidity(&tile, Some(id.number()));
        let mut coverage =
            Coverage { paint: Paint { is_wall, weight: tile.properties.weight }, shapes: None };
        if is_shaped {
            let (to_cells, mut spans) =
                (self.grid.scale(layer)? * tile.in_cell(id, self.grid.cell_size), Vec::new());
            // It may stand anywhere on the map.
            let bounds = self.bounds().union(self.bounds().scale_from_origin(-1.0).abs());
            for shape in tile.shapes.as_ref().map_err(FileError::clone)? {
                spans.extend(self.cover(layer, shape, to_cells, bounds)?);
            }
            coverage.shapes = Some(spans.into());
            self.coverages.insert(id, coverage.clone());
        }
        Ok(coverage)
    }

    fn known(
        &self,
        user: &Element,
        id: GlobalId,
        tile: Option<Rc<Tile>>,
    ) -> Result<Rc<Tile>, FileError> {
        let stand_in = || (self.walls != WallsBy::Properties).then(|| Rc::new(Tile::unknown()));
        let fault = || user.error(format_args!("tile {} is in no tileset", id.number()));
        tile.or_else(stand_in).ok_or_else(fault)
    }

    /// Whether all of `tile` is a wall, and whether its shapes are. The map gives it `number`.
    fn solidity(&mut self, tile: &Tile, number: Option<u32>) -> (bool, bool) {
        let (collides, is_shaped) = (tile.properties.collides == Some(true), tile.is_shaped());
        if self.walls == WallsBy::Layer {
            self.has_overruled_tiles |= collides || is_shaped;
            return (false, false);
        }
        let is_listed = number.is_some_and(|it| self.settings.is_collision_tile(it));
        self.has_collision_tiles |= is_listed;
        let is_wall = collides || is_listed;
        (is_wall, is_shaped && !is_wall)
    }

    fn paint_object(&mut self, layer: Layer<'_>, own: &Element) -> Result<(), FileError> {
        let template = self.template_of(layer, own)?;
        let object = Object { own, template: template.as_ref().map(|it| &it.object) };
        let inherited = template.as_ref().map(|it| it.properties);
        let properties = Properties::of(own, self.settings)?.or(inherited.unwrap_or_default());
        let is_solid = properties.collides.unwrap_or(layer.is_solid || properties.is_solid());
        let Some(ObjectTile { id, tile, number, is_known }) =
            self.tile_of(layer, own, template.as_deref())?
        else {
            let paint = Paint { is_wall: is_solid, weight: properties.weight.or(layer.weight) };
            return match if paint == Paint::NONE { None } else { object.shape()? } {
                Some(shape) => self.draw(layer, own, &shape, Affine::IDENTITY, paint),
                None if is_solid => {
                    self.warn(own, "a point or a text covers no ground, so it is no wall");
                    Ok(())
                }
                None => Ok(()),
            };
        };

        // The tile counts only where the object and its layer say nothing, and its class only after all else.
        let (mut is_wall, mut is_shaped) = (is_solid, false);
        if properties.collides.is_none() && !is_solid {
            (is_wall, is_shaped) = self.solidity(&tile, number);
            let has_say =
                properties.has_solid_class.or(tile.properties.collides).is_some() || is_shaped;
            is_wall |= !has_say && tile.properties.is_solid();
        }
        let paint = Paint {
            is_wall,
            weight: properties.weight.or(tile.properties.weight).or(layer.weight),
        };
        if paint == Paint::NONE && !is_shaped {
            return Ok(());
        }
        if !is_known {
            self.warn(
                own,
                "its tileset is missing, so it is taken to stand on its lower left corner",
            );
        }
        // Old files leave the size to the tile.
        let size = Some(object.size()?)
            .filter(|it| it.min_side() > 0.0)
            .unwrap_or(tile.size_or(self.grid.cell_size));
        let placement = object.placement()? * tile.in_object(id, size);
        if paint != Paint::NONE {
            self.draw(layer, own, &Shape::rectangle(tile.size_or(size)), placement, paint)?;
        }
        let shapes =
            if is_shaped { tile.shapes.as_deref().map_err(FileError::clone)? } else { &[] };
        shapes.iter().try_for_each(|shape| self.draw(layer, own, shape, placement, Paint::WALL))
    }

    fn template_of(
        &mut self,
        layer: Layer<'_>,
        object: &Element,
    ) -> Result<Option<Rc<Template>>, FileError> {
        let is_needed =
            self.walls == WallsBy::Properties || layer.is_solid || layer.weight.is_some();
        let Some(name) = object.attribute("template") else { return Ok(None) };
        if !self.templates.contains_key(name) {
            match self.library.file_named(object, name) {
                Ok(file) => _ = self.templates.insert(name.into(), self.library.template(file)?),
                Err(cause) if is_needed || Properties::of(object, self.settings)?.is_solid() => {
                    return Err(object.error(format_args!("its template is missing: {cause}")));
                }
                Err(_) => {
                    self.warn(object, "its template is missing, so it is no wall and has no weight")
                }
            }
        }
        Ok(self.templates.get(name).cloned())
    }

    fn warn(&mut self, object: &Element, cause: &'static str) {
        self.warnings.entry(cause).or_insert_with(|| object.error(cause));
    }

    fn tile_of(
        &self,
        layer: Layer<'_>,
        own: &Element,
        template: Option<&Template>,
    ) -> Result<Option<ObjectTile>, FileError> {
        let template = template.filter(|_| own.attribute("gid").is_none());
        let (user, tilesets) =
            template.map_or((own, &self.tilesets), |it| (&it.object, &it.tilesets));
        let id = user.attribute("gid").map_or(Ok(GlobalId::default()), str::parse::<GlobalId>);
        let id = id.map_err(|cause| user.error(cause))?;
        if id.number() == 0 {
            return Ok(None);
        }
        let found = tilesets.tile(id.number());
        let is_known = !matches!(found, Ok(None));
        let tile = match (found, &tilesets.missing) {
            (Ok(None) | Err(_), _) if layer.is_solid => Rc::new(Tile::unknown()),
            (Ok(None), Some(error)) if self.needs_all_files() => return Err(error.clone()),
            (tile, _) => self.known(user, id, tile?)?,
        };
        let number =
            template.map_or(Some(id.number()), |_| self.tilesets.renumbered(tilesets, id.number()));
        Ok(Some(ObjectTile { id, tile, number, is_known }))
    }

    /// Paints a `shape` of `object`, whose `placement` on its layer is in pixels.
    fn draw(
        &mut self,
        layer: Layer<'_>,
        object: &Element,
        shape: &Shape,
        placement: Affine,
        paint: Paint,
    ) -> Result<(), FileError> {
        let to_cells = self.grid.scale(object)? * placement.then_translate(layer.offset);
        let spans =
            self.cover(object, shape, to_cells.then_translate(-self.grid.origin()), self.bounds())?;
        self.canvas.fill(object, &spans, Cell::new(0, 0), paint)
    }

    fn cover(
        &mut self,
        user: &Element,
        shape: &Shape,
        to_cells: Affine,
        bounds: Rect,
    ) -> Result<Vec<Span>, FileError> {
        let too_large = || user.error("a shape is far too large, or has too many long sides");
        let outline = shape.outline(to_cells).ok_or_else(too_large)?;
        self.canvas.count(user, CELLS_PER_STEP * outline.n_steps(bounds).ok_or_else(too_large)?)?;
        Ok(outline.cover(bounds))
    }

    fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.grid.cells.width.into(), self.grid.cells.height.into())
    }
}
