use std::convert::identity;

use pathwave_model::{Layer, Rect};

use crate::device::{Buffer, Role};
use crate::layer::write_tiles;
use crate::transfer::array_bytes;
use crate::{Gpu, ResidentLayer, Result};

/// Which cells of a layer are connected, for triage on the GPU.
#[derive(Debug)]
pub(super) struct ResidentRegions {
    /// Each cell's [component](Layer::component_labels), which only an edit in its tile changes.
    pub components: Buffer,
    /// The layer's [table](Layer::region_table), if it has one.
    pub table: Option<Buffer>,
}

impl ResidentRegions {
    /// About the size of those of `layer`.
    pub fn bytes_for(layer: &Layer) -> u64 {
        ResidentLayer::bytes_for(layer) / 16 * 17
    }

    /// Those of `layer`, which has changed inside `changed` since any `old` ones were made.
    pub async fn refreshed(
        old: Option<Self>,
        gpu: &mut Gpu,
        layer: &Layer,
        changed: &[Rect],
    ) -> Result<Self> {
        let (bytes, whole) = (ResidentLayer::bytes_for(layer), [layer.extent().rect()]);
        let (old_components, old_table) = old.map(|old| (old.components, old.table)).unzip();
        let (components, changed) = match old_components {
            Some(components) => (components, changed),
            None => (gpu.allocate("the components", Role::Overwritten, bytes).await?, &whole[..]),
        };
        write_tiles(
            gpu,
            (&components, 0),
            layer.extent(),
            changed,
            layer.component_labels(),
            identity,
        )
        .await?;
        let Some(table) = layer.region_table() else { return Ok(Self { components, table: None }) };
        let needed = array_bytes::<u32>(table.len());
        let buffer = match old_table.flatten().filter(|old| old.bytes() >= needed) {
            Some(buffer) => buffer,
            // Nearly every edit changes its length, so it gets room to grow.
            None => {
                let bytes = (needed + needed / 16 * 4).min(gpu.device.max_binding_bytes());
                gpu.allocate("the regions", Role::Overwritten, bytes.max(needed)).await?
            }
        };
        gpu.write(&buffer, 0, &table).await?;
        Ok(Self { components, table: Some(buffer) })
    }
}
