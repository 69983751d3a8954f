//! Works out a layer's landmarks: a distance field for each, packed into marks.

use pathwave_model::Layer;
use pathwave_model::landmarks::{self, N_LANDMARKS, Scale};
use pathwave_model::tiling::TILE_SIDE;

use crate::device::{Buffer, Dispatch, Role};
use crate::memory::uniform_bytes;
use crate::shaders::{self, landmarks::pack::Params};
use crate::{Gpu, GpuError, ResidentField, ResidentLayer};

/// The cost from each cell to each landmark. An edit makes them stale.
#[derive(Debug)]
pub struct ResidentLandmarks {
    pub(crate) marks: Buffer,
}

fn marks_bytes(layer: &Layer) -> u64 {
    N_LANDMARKS as u64 * ResidentLayer::bytes_for(layer.extent())
}

impl Gpu {
    /// Whether landmarks would leave most of the free memory to the searches that use them.
    pub fn has_room_for_landmarks(&self, layer: &Layer) -> bool {
        3 * marks_bytes(layer) <= self.room()
            && marks_bytes(layer) <= self.device.max_binding_bytes()
    }

    /// Works out the landmarks of `layer`.
    pub fn build_landmarks(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
    ) -> Result<ResidentLandmarks, GpuError> {
        let (plans, shift) = (landmarks::plans(layer), Scale::of(layer).shift);
        let marks = self.allocate("the landmarks", Role::Overwritten, marks_bytes(layer))?;
        let uniform =
            self.allocate("the landmarks' scale", Role::Uniform, uniform_bytes::<Params>())?;
        let n_at_once =
            if Self::bytes_for_fields(layer, &plans) <= self.room() { N_LANDMARKS } else { 2 };
        let mut word_ixs = 0..;
        for plans in plans.chunks(n_at_once) {
            let fields = self.build_fields(layer, resident, plans)?;
            for (pair, word_ix) in fields.chunks(2).zip(&mut word_ixs) {
                let params =
                    Params { costs_base: pair[0].layout.costs_base as u32, shift, word_ix };
                self.pack_marks(pair, (&uniform, params), &marks)?;
            }
        }
        Ok(ResidentLandmarks { marks })
    }

    fn pack_marks(
        &mut self,
        pair: &[ResidentField],
        (uniform, params): (&Buffer, Params),
        marks: &Buffer,
    ) -> Result<(), GpuError> {
        let device = &self.device;
        let kernel = self.kernels.get(device, shaders::landmarks::PACK)?;
        let bindings = device.bind(&kernel, &[uniform, &pair[0].words, &pair[1].words, marks])?;
        device.checked(|| {
            device.write(uniform, 0, &[params]);
            let mut commands = device.commands();
            commands.run(
                &bindings,
                [Dispatch::over(&kernel, pair[0].layout.extent.in_tiles(TILE_SIDE))],
            );
            device.submit(commands);
        })
    }
}
