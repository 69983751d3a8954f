use pathwave_model::{
    Cell, Cost, DiffusionPlan, DiffusionRun, FieldLayout, FieldSpec, FieldWords, ModelError, Scent,
};

use super::engine::Engine;
use super::field::{Field, Storage};
use crate::runtime::Side;
use crate::runtime::gpu::{ResidentScents, block_on, on_gpu};
use crate::solvers::{self, DIFFUSING};
use crate::types::{Error, LayerId, Result};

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
    pub fn diffusion(&mut self, layer: LayerId) -> Result<Diffusion> {
        block_on(self.diffusion_async(layer))
    }

    /// The [`async`](crate#async) form of [`diffusion`](Self::diffusion).
    pub async fn diffusion_async(&mut self, layer: LayerId) -> Result<Diffusion> {
        let (live, version) = (self.world.layer(layer)?, self.world.version_of(layer)?);
        let (space, extent) = (&*live.space, live.space.extent());
        solvers::diffusion::check(space)?;
        let side = self
            .runtime
            .side_for(live, (&DIFFUSING, solvers::diffusion::settling(space, 1.0)))
            .await?;
        let mut made = None;
        if (side == Side::Gpu || self.has_lent_device)
            && let Ok(mut cx) = self.runtime.on_gpu(live)
        {
            let outcome: Result<(_, _), _> = on_gpu!({
                let _nodes =
                    solvers::astar::gpu::layer_for(&mut cx, ResidentScents::least_bytes(space, 0))
                        .await?;
                ResidentScents::new(cx.backend, space).await?
            });
            match outcome {
                Ok((scents, flows)) => made = Some((Scents::Gpu(scents), Storage::Gpu(flows))),
                Err(error) => self.runtime.recover(error).await?,
            }
        }
        let (scents, storage) = made.unwrap_or_else(|| {
            let blank = FieldWords::blank(FieldLayout::directions(extent), Cost::MAX);
            (Scents::Host(vec![Scent::NONE; extent.area()]), Storage::Host(blank))
        });
        let spec = FieldSpec::to_any(None::<Cell>);
        let field = Field { engine: self.id, layer, version, spec, storage, has_links: false };
        Ok(Diffusion { scents, field })
    }

    /// Runs `diffusion` on its map as that is now, and returns the number of steps taken.
    ///
    /// # Errors
    /// If this engine does not have its layer, a goal is off the map, the memory budget is
    /// spent, or the GPU fails.
    pub fn diffuse(&mut self, diffusion: &mut Diffusion, run: &DiffusionRun) -> Result<u32> {
        block_on(self.diffuse_async(diffusion, run))
    }

    /// The [`async`](crate#async) form of [`diffuse`](Self::diffuse).
    pub async fn diffuse_async(
        &mut self,
        diffusion: &mut Diffusion,
        run: &DiffusionRun,
    ) -> Result<u32> {
        let Diffusion { scents, field } = diffusion;
        let live = self.world.layer(field.layer)?;
        solvers::diffusion::check(&live.space)?;
        let (layer, plan) = (&*live.space, DiffusionPlan::new(&live.space, run)?);
        let n_steps = match (scents, std::mem::replace(&mut field.storage, Storage::Lost)) {
            (Scents::Host(scents), _) => {
                let run = || pathwave_cpu::diffusion::run(layer, &plan, scents);
                let (words, n_steps) = self.runtime.cpu.threads.install(run);
                field.storage = Storage::Host(words);
                n_steps
            }
            (Scents::Gpu(scents), Storage::Gpu(flows)) => {
                let outcome = on_gpu!({
                    let mut cx = self.runtime.on_gpu(live)?;
                    let nodes = cx.index().await?;
                    scents.diffuse(cx.backend, layer, &nodes, &plan, &flows).await?
                });
                field.storage = Storage::Gpu(flows);
                self.runtime.unless_lost(outcome).await?
            }
            (Scents::Gpu(_), Storage::Host(_) | Storage::Lost) => return Err(Error::Lost),
        };
        field.version.number = live.version;
        Ok(n_steps)
    }

    /// The value of each cell, row by row. This is the whole state of a diffusion.
    ///
    /// # Errors
    /// If this engine does not have its layer, the memory budget is spent, or the GPU fails.
    pub fn export_diffusion(&mut self, diffusion: &Diffusion) -> Result<Vec<Scent>> {
        block_on(self.export_diffusion_async(diffusion))
    }

    /// The [`async`](crate#async) form of [`export_diffusion`](Self::export_diffusion).
    pub async fn export_diffusion_async(&mut self, diffusion: &Diffusion) -> Result<Vec<Scent>> {
        let live = self.world.layer(diffusion.field.layer)?;
        let outcome = match &diffusion.scents {
            Scents::Host(scents) => Ok(scents.clone()),
            Scents::Gpu(scents) => on_gpu!(scents.read(self.runtime.on_gpu(live)?.backend).await?),
        };
        self.runtime.unless_lost(outcome).await
    }

    /// Replaces the values with exported ones, from any backend. The directions follow in the next
    /// run, which may be of no steps.
    ///
    /// # Errors
    /// If this engine does not have its layer, there is not one value for each cell, or the GPU
    /// fails.
    pub fn restore_diffusion(&mut self, diffusion: &mut Diffusion, values: &[Scent]) -> Result<()> {
        block_on(self.restore_diffusion_async(diffusion, values))
    }

    /// The [`async`](crate#async) form of [`restore_diffusion`](Self::restore_diffusion).
    pub async fn restore_diffusion_async(
        &mut self,
        diffusion: &mut Diffusion,
        values: &[Scent],
    ) -> Result<()> {
        let live = self.world.layer(diffusion.field.layer)?;
        let expected = live.space.extent().area();
        if values.len() != expected {
            return Err(ModelError::ScentCount { expected, given: values.len() }.into());
        }
        let outcome = match &mut diffusion.scents {
            Scents::Host(scents) => {
                scents.copy_from_slice(values);
                Ok(())
            }
            Scents::Gpu(scents) => {
                on_gpu!(scents.write(self.runtime.on_gpu(live)?.backend, values).await?)
            }
        };
        self.runtime.unless_lost(outcome).await
    }
}
