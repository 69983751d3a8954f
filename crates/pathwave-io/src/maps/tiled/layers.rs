//! Which layers of a map count, and for what.

use pathwave_model::Terrain;

use super::element::Element;
use super::settings::Settings;
use super::tilesets::Traits;
use crate::FileError;

/// A layer, with what it inherits from its groups.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub element: &'a Element,
    /// All that is on it is a wall.
    pub is_solid: bool,
    /// The properties of what is on it count.
    pub is_chosen: bool,
    pub weight: Option<Terrain>,
    pub offset: [f64; 2],
}

impl<'a> Layer<'a> {
    /// From the bottom up.
    pub fn all(map: &'a Element, settings: &Settings) -> Result<Vec<Self>, FileError> {
        let mut layers = Vec::new();
        let root = Self {
            element: map,
            is_solid: false,
            is_chosen: settings.layers.is_empty(),
            weight: None,
            offset: [0.0; 2],
        };
        root.gather(settings, &mut layers).map(|()| layers)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.element.name().trim().to_lowercase() == name.trim().to_lowercase()
    }

    fn gather(self, settings: &Settings, layers: &mut Vec<Self>) -> Result<(), FileError> {
        let is_layer = |child: &&Element| {
            matches!(&*child.tag, "layer" | "objectgroup" | "imagelayer" | "group")
        };
        for element in self.element.children.iter().filter(is_layer) {
            let offset = [
                self.offset[0] + element.real("offsetx")?,
                self.offset[1] + element.real("offsety")?,
            ];
            let weight = Traits::of(element, settings.weight_property())?.weight.or(self.weight);
            let mut layer = Layer { element, offset, weight, ..self };
            layer.is_chosen |= settings.layers.iter().any(|name| layer.is_named(name));
            // A layer that the user has named is not to be joined by others that only sound alike.
            let may_be_marked = layer.is_chosen
                && (settings.collision_layer.is_none() || element.tag == "objectgroup");
            layer.is_solid |= layer.is_named(settings.collision_layer())
                || may_be_marked && is_marked_solid(element)?;
            layers.push(layer);
            layer.gather(settings, layers)?;
        }
        Ok(())
    }
}

/// By its `collides` property, or else by its class, or for a layer its name.
pub(super) fn is_marked_solid(element: &Element) -> Result<bool, FileError> {
    let marks = [if element.tag == "object" { "type" } else { "name" }, "class"];
    let is_solid = |mark: &str| {
        ["collision", "collider"].iter().any(|word| mark.trim().to_lowercase().starts_with(word))
    };
    let is_marked = marks.iter().filter_map(|mark| element.attribute(mark)).any(is_solid);
    Ok(Traits::of(element, "")?.collides.unwrap_or(is_marked))
}
