use pathwave_model::{Cost, DiffusionPlan, FieldLayout, FieldWords};

use crate::field::Storage;
use crate::gpu::ResidentScents;
use crate::{
    Cell, DiffusionRun, Engine, Error, Field, FieldSpec, LayerId, ModelError, Scent, routing,
};

/// Collaborative diffusion: goals give off a scent that spreads a cell each step, and agents climb
/// it. Its paths are not the cheapest, but goals can move, and agents can keep apart.
///
/// ```
/// use pathwave::{Cell, DiffusionRun, Engine, Flow, Map, Profile, Terrain};
///
/// let mut engine = Engine::new()?;
/// let map = engine.add_map(Map::from_fn(8, 1, |_| Terrain::OPEN)?);
/// let walker = engine.add_layer(map, Profile::default())?;
/// let mut scent = engine.diffusion(walker)?;
/// engine.diffuse(&mut scent, &DiffusionRun::steps(10).with_goal((7, 0), 1000))?;
/// let flow = engine.sample_field(scent.field(), &[Cell::new(0, 0)])?[0].flow;
/// assert_eq!(flow, Flow::Toward(Cell::new(1, 0)));
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Debug)]
pub struct Diffusion {
    scents: Scents,
    field: Field,
}

#[derive(Debug)]
enum Scents {
    Host(Vec<Scent>),
    Gpu(ResidentScents),
}

impl Diffusion {
    /// The move from each cell to its strongest neighbour, as of the last run.
    pub fn field(&self) -> &Field {
        &self.field
    }
}

impl Engine {
    /// A diffusion on `layer`, with no values yet. On the GPU it takes 16.5 bytes a cell.
    ///
    /// # Errors
    /// As for [`fields`](Self::fields).
    pub fn diffusion(&mut self, layer: LayerId) -> Result<Diffusion, Error> {
        let live = self.world.live(layer)?;
        let extent = live.layer.extent();
        let side = self
            .selector
            .side_for_field(|| routing::gpu_saving_on_diffusion(&live.layer, self.cpu.n_threads()));
        let on_gpu = self.selector.try_on(side, |gpu| gpu.new_diffusion(layer, &live.layer))?;
        let (scents, storage) = match on_gpu {
            Some((scents, field)) => (Scents::Gpu(scents), Storage::Gpu(field)),
            None => {
                let blank = FieldWords::blank(FieldLayout::directions(extent), Cost::MAX);
                (Scents::Host(vec![Scent::NONE; extent.area()]), Storage::Host(blank))
            }
        };
        let spec = FieldSpec::to_any(None::<Cell>);
        Ok(Diffusion { scents, field: Field { layer, version: live.version, spec, storage } })
    }

    /// Runs `diffusion` on its map as that is now, and returns the number of steps taken.
    ///
    /// # Errors
    /// If this engine does not have its layer, a goal is off the map, the memory budget is
    /// spent, or the GPU fails.
    pub fn diffuse(&mut self, diffusion: &mut Diffusion, run: &DiffusionRun) -> Result<u32, Error> {
        let Diffusion { scents, field } = diffusion;
        let live = self.world.live(field.layer)?;
        let plan = DiffusionPlan::new(&live.layer, run)?;
        let n_steps = match (scents, &mut field.storage) {
            (Scents::Host(scents), storage) => {
                let (words, n_steps) = self.cpu.diffuse(&live.layer, &plan, scents);
                *storage = Storage::Host(words);
                n_steps
            }
            (Scents::Gpu(scents), Storage::Gpu(directions)) => {
                self.selector.on_resident(|gpu| {
                    gpu.diffuse(field.layer, &live.layer, &plan, scents, directions)
                })?
            }
            _ => return Err(Error::Lost),
        };
        field.version = live.version;
        Ok(n_steps)
    }

    /// The value of each cell, row by row. This is the whole state of a diffusion.
    ///
    /// # Errors
    /// If this engine does not have its layer, the memory budget is spent, or the GPU fails.
    pub fn export_diffusion(&mut self, diffusion: &Diffusion) -> Result<Vec<Scent>, Error> {
        self.world.live(diffusion.field.layer)?;
        match &diffusion.scents {
            Scents::Host(scents) => Ok(scents.clone()),
            Scents::Gpu(scents) => self.selector.on_resident(|gpu| gpu.read_scents(scents)),
        }
    }

    /// Replaces the values with exported ones, from any backend. The directions follow in the next
    /// run, which may be of no steps.
    ///
    /// # Errors
    /// If this engine does not have its layer, there is not one value for each cell, or the GPU
    /// fails.
    pub fn restore_diffusion(
        &mut self,
        diffusion: &mut Diffusion,
        values: &[Scent],
    ) -> Result<(), Error> {
        let expected = self.world.layer(diffusion.field.layer)?.extent().area();
        if values.len() != expected {
            return Err(ModelError::ScentCount { expected, given: values.len() }.into());
        }
        match &mut diffusion.scents {
            Scents::Host(scents) => scents.copy_from_slice(values),
            Scents::Gpu(scents) => {
                self.selector.on_resident(|gpu| gpu.write_scents(scents, values))?
            }
        }
        Ok(())
    }
}
