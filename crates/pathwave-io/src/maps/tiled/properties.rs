//! What a tile, an object or a layer says of itself.

use pathwave_model::Terrain;

use super::element::Element;
use super::settings::Settings;
use crate::FileError;
use crate::lines::excerpt;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Properties {
    pub collides: Option<bool>,
    pub weight: Option<Terrain>,
    /// Whether its class marks it as solid, if it has one. A layer's name counts as a class.
    pub has_solid_class: Option<bool>,
}

impl Properties {
    pub fn of(element: &Element, settings: &Settings) -> Result<Self, FileError> {
        let name = settings.collision_property();
        let collides = element.property(name).map(|value| match value.to_lowercase().as_str() {
            "true" | "1" | "yes" => Ok(true),
            "false" | "0" | "no" => Ok(false),
            _ => Err(element
                .error(format_args!("`{name}` must be true or false, not `{}`", excerpt(value)))),
        });
        let weight = element.property(settings.weight_property()).map(|value| {
            value.parse().ok().and_then(terrain_of).ok_or_else(|| {
                element.error(format_args!(
                    "a weight must be a whole number from 1 to 255, or 0 for a wall, not `{}`",
                    excerpt(value)
                ))
            })
        });
        let is_layer = !matches!(&*element.tag, "object" | "tile");
        let classes = [if is_layer { "name" } else { "type" }, "class"]
            .into_iter()
            .filter_map(|key| Some(element.attribute(key)?.trim().to_lowercase()))
            .filter(|class| !class.is_empty());
        let is_solid =
            |class: String| ["collision", "collider"].iter().any(|it| class.starts_with(it));
        Ok(Self {
            collides: collides.transpose()?,
            weight: weight.transpose()?,
            has_solid_class: classes.map(is_solid).reduce(|a, b| a | b),
        })
    }

    /// Takes from `base` whatever it does not say itself.
    pub fn or(self, base: Self) -> Self {
        Self {
            collides: self.collides.or(base.collides),
            weight: self.weight.or(base.weight),
            has_solid_class: self.has_solid_class.or(base.has_solid_class),
        }
    }

    pub fn is_solid(self) -> bool {
        self.collides.or(self.has_solid_class) == Some(true)
    }
}

/// Infinity is a wall too.
fn terrain_of(weight: f64) -> Option<Terrain> {
    let is_byte = f64::from(weight as u8) == weight;
    if weight == f64::INFINITY {
        Some(Terrain::WALL)
    } else {
        is_byte.then_some(Terrain(weight as u8))
    }
}
