//! Layers that lie on another, and add to its weights.

use std::sync::Arc;

use pathwave_model::{Overlay, OverlayEdit, Surface};

use super::engine::Engine;
use crate::runtime::Live;
use crate::types::{Error, LayerId, MapVersion, Result, SpaceId};

impl Engine {
    /// Makes a layer that is like `base` until it is [edited](Self::edit_overlay), and that follows the
    /// edits of its map. It can be used wherever a layer can.
    ///
    /// An overlay only raises costs, so all those on one base share its landmarks.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// let map = engine.add_map(Map::from_fn(8, 1, |_| Terrain::OPEN)?);
    /// let walker = engine.add_layer(map, Profile::default())?;
    /// let enemy = engine.add_overlay(walker)?;
    /// engine.edit_overlay(enemy, &[OverlayEdit::block((4, 0))])?;
    /// assert!(engine.connected(walker, (0, 0), (7, 0))?);
    /// assert!(!engine.connected(enemy, (0, 0), (7, 0))?);
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this engine has no such layer, or it is an overlay itself.
    pub fn add_overlay(&mut self, base: LayerId) -> Result<LayerId> {
        let &(map, ref under) = self.world.layers.get(&base).ok_or(Error::UnknownLayer(base))?;
        if under.base.is_some() {
            return Err(Error::IsOverlay(base));
        }
        let (id, overlay) = (LayerId(SpaceId::unique()), Overlay::new(&self.world.map(map)?.0));
        let mut live = Live::new(id.0, (*under.space).clone(), 0);
        live.base = Some(Arc::new(under.clone()));
        self.world.layers.insert(id, (map, live));
        self.world.overlays.insert(id, (base, overlay));
        Ok(id)
    }

    /// Changes an overlay, around the edits only, and returns its new version. The unit's footprint and
    /// any inflation apply afterwards, so it keeps clear of a blocked cell as of a wall.
    ///
    /// # Errors
    /// If this engine has no such overlay, or an edit names a cell off the map or adds a negative weight.
    /// Nothing is then changed.
    pub fn edit_overlay(&mut self, id: LayerId, edits: &[OverlayEdit]) -> Result<MapVersion> {
        let (map, live) = self.world.layers.get_mut(&id).ok_or(Error::UnknownLayer(id))?;
        let (_, overlay) = self.world.overlays.get_mut(&id).ok_or(Error::NotOverlay(id))?;
        let edited = overlay.apply(edits)?;
        let surface = Surface { map: &self.world.maps[map].0, overlay: Some(overlay) };
        live.edit(|layer| layer.refresh_on(&self.runtime.cpu.threads, surface, &edited));
        self.runtime.catch_up(live);
        self.world.version_of(id)
    }
}
