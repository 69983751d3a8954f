//! Works out jumps: all of a layer's, or those along the lines that an edit has touched.

use std::collections::BTreeSet;

use pathwave_model::jps::MAX_REACH;
use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Extent, Layer, Rect};

use super::ResidentJumps;
use crate::device::{Dispatch, Load, Role};
use crate::memory::uniform_bytes;
use crate::shaders::jps::{self, build_bindings::Params as BuildParams};
use crate::{Gpu, GpuError, ResidentLayer};

/// This keeps a submission to a fraction of a second on a slow GPU.
const ORDERS_PER_SUBMISSION: usize = 2048;
const ORDER_BYTES: u64 = 4 * ORDERS_PER_SUBMISSION as u64;

fn table_bytes(extent: Extent) -> u64 {
    8 + 4 * ResidentLayer::bytes_for(extent)
}

impl Gpu {
    /// The least memory in which jumps are built and searched, beside the layer.
    pub fn bytes_for_jumps(extent: Extent) -> u64 {
        table_bytes(extent) + ORDER_BYTES + super::search::least_bytes()
    }

    /// Whether jumps would leave a fair part of the free memory to their searches.
    pub fn has_room_for_jumps(&self, extent: Extent) -> bool {
        3 * Self::bytes_for_jumps(extent) <= 2 * self.room()
            && table_bytes(extent) <= self.device.max_binding_bytes()
    }

    /// Starts to work out the jumps of `layer`. Work that is submitted later sees them whole.
    pub fn build_jumps(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
    ) -> Result<ResidentJumps, GpuError> {
        self.make_room(Self::bytes_for_jumps(layer.extent()))?;
        let table = self.allocate("the jumps", Role::Storage, table_bytes(layer.extent()))?;
        let mut jumps = ResidentJumps { table, tally: 0, outgrown_capacity: 0 };
        self.refresh_jumps(layer, resident, &mut jumps, &[layer.extent().rect()])?;
        Ok(jumps)
    }

    /// Starts to bring `jumps` up to date with a layer that has changed inside `changed`.
    pub fn refresh_jumps(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        jumps: &mut ResidentJumps,
        changed: &[Rect],
    ) -> Result<(), GpuError> {
        let extent = layer.extent();
        let lines_of =
            |rect: &Rect| rect.rows().map(|y| 2 * y).chain(rect.columns().map(|x| 2 * x + 1));
        let tiles_of = |rect: &Rect| {
            rect.grown(MAX_REACH, extent).in_tiles(TILE_SIDE).points().map(bytemuck::cast)
        };
        let lines: BTreeSet<u32> = changed.iter().flat_map(lines_of).collect();
        let tiles: BTreeSet<u32> = changed.iter().flat_map(tiles_of).collect();

        let uniform =
            self.allocate("the jumps' parameters", Role::Uniform, uniform_bytes::<BuildParams>())?;
        let order_buffer = self.allocate("the jumps to build", Role::Overwritten, ORDER_BYTES)?;
        let Self { device, kernels, usage, .. } = self;
        let params = BuildParams {
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
        };
        for (recipe, orders) in [(jps::LINES, lines), (jps::DIAGONALS, tiles)] {
            let kernel = kernels.get(device, recipe)?;
            let bindings =
                device.bind(&kernel, &[&uniform, &resident.nodes, &order_buffer, &jumps.table])?;
            jumps.tally = jumps.tally.wrapping_add(orders.len() as u32);
            device.checked(|| {
                device.write(&uniform, 0, &[params]);
                let orders = Vec::from_iter(orders);
                for (orders, ration) in
                    device.rations(Load::Tables, (&orders, ORDERS_PER_SUBMISSION), 0.1)
                {
                    device.write(&order_buffer, 0, orders);
                    let mut commands = device.commands_for(ration);
                    commands.run(&bindings, [Dispatch::new(&kernel, orders.len() as u32)]);
                    device.submit(commands);
                    usage.launches += 1;
                }
            })?;
        }
        Ok(())
    }
}
