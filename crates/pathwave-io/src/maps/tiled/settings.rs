//! What the user may say about a Tiled map.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    pub collision_layer: Option<String>,
    pub layers: Vec<String>,
    pub weight_property: Option<String>,
}

impl Settings {
    pub fn collision_layer(&self) -> &str {
        self.collision_layer.as_deref().unwrap_or("collision")
    }

    pub fn weight_property(&self) -> &str {
        self.weight_property.as_deref().unwrap_or("weight")
    }
}
