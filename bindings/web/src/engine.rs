//! The engine, and the spaces that it takes.

use js_sys::{Array, Promise};
use pathwave::{Backend, CostScale, HexLayout, Map, Terrain, WeightOptions, internals};
use wasm_bindgen::prelude::*;

use crate::answers::device;
use crate::fault::Result;
use crate::graph::Graph;
use crate::layer::Layer;
use crate::mesh::Mesh;
use crate::settings::Settings;
use crate::shared::Shared;

#[wasm_bindgen]
pub async fn gpus() -> Array {
    pathwave::gpus_async().await.iter().map(device).collect()
}

#[wasm_bindgen]
pub struct Engine(Shared);

#[wasm_bindgen]
impl Engine {
    pub async fn create(options: String) -> Result<Self> {
        let builder = Settings::read(&options, |given| {
            let backends =
                internals::BACKENDS.into_iter().chain([("prefer-gpu", Backend::PreferGpu)]);
            let backend = given.choice("backend", backends)?.unwrap_or_default();
            let builder = pathwave::Engine::builder().backend(backend);
            let builder =
                given.take("gpuMemory")?.into_iter().fold(builder, |it, n| it.gpu_memory(n));
            Ok(given.take("hostMemory")?.into_iter().fold(builder, |it, n| it.host_memory(n)))
        })?;
        match builder.build_async().await {
            Err(pathwave::Error::NoGpu) => Err("there is no WebGPU here, or it has no suitable \
                adapter. It needs a page from HTTPS or localhost; the backends `auto` and \
                `prefer-gpu` take the CPU instead"
                .into()),
            engine => Ok(Self(Shared::new(engine?))),
        }
    }

    #[wasm_bindgen(js_name = addByteGrid)]
    pub fn add_byte_grid(&self, shape: &str, weights: &[u8], profile: &str) -> Result<Promise> {
        self.add_map(shape, weights, profile)
    }

    #[wasm_bindgen(js_name = addGrid)]
    pub fn add_grid(&self, shape: &str, weights: &[f64], profile: &str) -> Result<Promise> {
        self.add_map(shape, weights, profile)
    }

    #[wasm_bindgen(js_name = addGraph)]
    pub fn add_graph(
        &self,
        n_nodes: u32,
        sources: &[u32],
        targets: &[u32],
        costs: &[u32],
    ) -> Result<Promise> {
        Graph::add(&self.0, n_nodes, sources, targets, costs)
    }

    #[wasm_bindgen(js_name = addMesh)]
    pub fn add_mesh(&self, vertices: &[f64], triangles: &[u32]) -> Result<Promise> {
        Mesh::add(&self.0, vertices, triangles)
    }
}

impl Engine {
    fn add_map<T: Copy + Into<f64>>(
        &self,
        shape: &str,
        weights: &[T],
        profile: &str,
    ) -> Result<Promise> {
        let profile = Settings::read(profile, Settings::profile)?;
        let map = Settings::read(shape, |given| {
            let (width, height) = (given.require("width")?, given.require("height")?);
            let (hex, least) = (given.choice("hex", HexLayout::NAMED)?, given.amount("minWeight")?);
            let terrains: Option<Vec<_>> =
                weights.iter().map(|&it| Terrain::of_weight(it.into())).collect();
            let map = match (terrains, least) {
                (Some(terrains), None) => Map::new(width, height, &terrains),
                (None, None) => Map::from_weights(width, height, weights),
                (_, Some(least)) => {
                    let options = WeightOptions::default().scale(scale_from(least, weights)?);
                    Map::from_weights_with(width, height, weights, options)
                }
            };
            Ok(hex.into_iter().fold(map?, Map::with_hexagons))
        })?;
        Ok(Layer::add(&self.0, map, profile))
    }
}

/// The scale that leaves the most room above `least` and `weights`.
fn scale_from<T: Copy + Into<f64>>(least: f64, weights: &[T]) -> Result<Option<CostScale>> {
    if least == 0.0 {
        return Err("minWeight must be positive".into());
    }
    let least = weights.iter().map(|&it| it.into()).filter(|&it| it > 0.0).fold(least, f64::min);
    Ok(Map::from_weights_with(1, 1, &[least], WeightOptions::default().headroom(true))?.scale())
}
