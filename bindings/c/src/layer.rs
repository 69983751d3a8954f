//! Layers and overlays.

use std::mem::MaybeUninit;
use std::sync::Arc;

use bytemuck::CheckedBitPattern;
use pathwave::{
    CostScale, DiagonalRule, Inflation, LayerId, Length, LinkKind, ModelError, OverlayEdit,
    Profile, Terrain, Weight,
};

use crate::engine::PathwaveEngine;
use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::map::{MAX_EDITS, PathwaveEdit, PathwaveMap, SharedMap};
use crate::pointers::{array, at_most, choice, free, give, required, settings};

/// A map as one kind of unit sees it. Keep it, since it holds that unit's indexes.
pub struct PathwaveLayer {
    pub(crate) shared: Arc<SharedLayer>,
}

pub(crate) struct SharedLayer {
    pub map: Arc<SharedMap>,
    pub id: LayerId,
    pub scale: CostScale,
    /// What an overlay lies on, and would be removed with.
    base: Option<Arc<SharedLayer>>,
}

impl SharedLayer {
    pub fn engine(&self) -> &PathwaveEngine {
        &self.map.engine
    }
}

impl Drop for SharedLayer {
    fn drop(&mut self) {
        let id = self.id;
        _ = self.engine().scheduler.run(move |engine| engine.remove_layer(id));
    }
}

/// When a diagonal step is allowed, judged by the two cells beside it.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveDiagonal {
    /// No corner is cut.
    BothFree = 0,
    /// Corners are cut, but no gap between two is passed.
    OneFree = 1,
    /// Whatever is beside it.
    Always = 2,
    /// There are four directions.
    Never = 3,
}

/// One kind of unit. Distances are in cells.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PathwaveProfile {
    /// `sizeof(PathwaveProfile)`.
    pub size: usize,
    /// The weight of each terrain from 0 on, where 0 blocks. Further terrains keep their weights.
    pub weights: *const u8,
    /// Up to 256.
    pub n_weights: usize,
    /// A `PathwaveDiagonal`.
    pub diagonal: u32,
    /// The unit covers a square of so many cells a side. The default is 1.
    pub unit_size: u32,
    /// Or it is round, with this radius.
    pub radius: f64,
    /// Weights rise within this distance of a wall, as in Nav2.
    pub inflation_radius: f64,
    /// How fast that rise decays, for each cell.
    pub inflation_scaling: f64,
    /// The kinds of link that the unit may not take.
    pub barred_links: *const u8,
    /// Their number.
    pub n_barred_links: usize,
}

impl PathwaveProfile {
    fn with_weights(&self, weights: &[u8]) -> Result<Profile> {
        if weights.len() > 256 {
            return Err(invalid(format!("there are 256 terrains, not {}", weights.len())));
        } else if self.unit_size > 1 && self.radius != 0.0 {
            return Err(invalid("a unit has either a unit_size or a radius"));
        }
        let mut profile = Profile::default();
        for (terrain, &weight) in (0..=u8::MAX).zip(weights) {
            profile = profile.with_weight(Terrain(terrain), Weight::new(weight));
        }
        profile = profile.with_unit_size(self.unit_size.max(1))?;
        if self.radius != 0.0 {
            profile = profile.with_radius(Length::from_cells(self.radius)?);
        }
        if self.inflation_radius != 0.0 {
            let radius = Length::from_cells(self.inflation_radius)?;
            profile = profile.with_inflation(Inflation::new(radius, self.inflation_scaling)?);
        }
        Ok(profile.with_diagonal_rule(match choice(self.diagonal, "PathwaveDiagonal")? {
            PathwaveDiagonal::BothFree => DiagonalRule::BothFree,
            PathwaveDiagonal::OneFree => DiagonalRule::OneFree,
            PathwaveDiagonal::Always => DiagonalRule::Always,
            PathwaveDiagonal::Never => DiagonalRule::Never,
        }))
    }
}

/// Compiles `map` for one kind of unit. `profile` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_layer_new(
    map: Option<&PathwaveMap>,
    profile: *const PathwaveProfile,
    out: Option<&mut MaybeUninit<*mut PathwaveLayer>>,
) -> PathwaveResult {
    give(out, || {
        let map = required(map, "map")?.shared.clone();
        // SAFETY: The header asks this of every struct of settings.
        let given = unsafe { settings(profile, "profile") }?;
        // SAFETY: The header asks this of every array.
        let weights = unsafe { array(given.weights, given.n_weights, "profile->weights") }?;
        // SAFETY: The header asks this of every array.
        let barred =
            unsafe { array(given.barred_links, given.n_barred_links, "profile->barred_links") }?;
        let kinds = (0..=u8::MAX).filter(|kind| !barred.contains(kind)).map(LinkKind);
        let profile = given.with_weights(weights)?.with_link_kinds(kinds);
        let (scale, map_id) = (map.lock().scale_for(&profile), map.id);
        let id = map.engine.call(move |engine| engine.add_layer(map_id, profile))?;
        Ok(PathwaveLayer { shared: Arc::new(SharedLayer { map, id, scale, base: None }) })
    })
}

/// A layer that is like `base` until it is edited, and follows the map's edits: one player's view.
///
/// It shares the indexes of its base, which must not be an overlay itself.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_overlay_new(
    base: Option<&PathwaveLayer>,
    out: Option<&mut MaybeUninit<*mut PathwaveLayer>>,
) -> PathwaveResult {
    give(out, || {
        let base = required(base, "base")?.shared.clone();
        let (map, base_id, scale) = (base.map.clone(), base.id, base.scale);
        let id = map.engine.call(move |engine| engine.add_overlay(base_id))?;
        Ok(PathwaveLayer { shared: Arc::new(SharedLayer { map, id, scale, base: Some(base) }) })
    })
}

/// Adds each value to the weights of its rectangle, in one overlay. `INFINITY` blocks, and 0 removes
/// all that was added or blocked there. Otherwise it is like `pathwave_map_edit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_overlay_edit(
    overlay: Option<&PathwaveLayer>,
    edits: *const PathwaveEdit,
    n_edits: usize,
) -> PathwaveResult {
    guard(|| {
        let overlay = &required(overlay, "overlay")?.shared;
        overlay.base.as_ref().ok_or_else(|| invalid("this layer is no overlay"))?;
        // SAFETY: The header asks this of every array.
        let edits = unsafe { array(edits, n_edits, "edits") }?;
        at_most(n_edits, MAX_EDITS, "edits")?;
        let map = overlay.map.lock();
        let convert = |&PathwaveEdit { first, last, value }| {
            if let Some(cell) = [first, last].into_iter().find(|&it| map.terrain(it).is_none()) {
                let (cell, width, height) = (cell.into(), map.width(), map.height());
                return Err(ModelError::OffMap { cell, width, height });
            }
            let edit = match value {
                0.0 => OverlayEdit::clear(first),
                f64::INFINITY => OverlayEdit::block(first),
                0.0.. => OverlayEdit::add(first, value),
                _ => return Err(ModelError::Negative("the weight that an overlay adds")),
            };
            Ok(edit.through(last))
        };
        let edits = edits.iter().map(convert).collect::<Result<Vec<_>, _>>()?;
        Ok(overlay.engine().scheduler.edit_overlay(overlay.id, edits).map(drop)?)
    })
}

/// The layer leaves its engine once its tickets and overlays are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_layer_free(layer: Option<Box<PathwaveLayer>>) {
    free(layer);
}
