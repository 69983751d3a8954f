use pathwave_model::{Agent, ModelError};

use super::engine::Engine;
use super::field::{Field, Storage};
use crate::runtime::gpu::{ResidentCrowd, block_on, on_gpu};
use crate::types::{EngineId, Error, Result};

/// Agents that walk along fields. They move to wherever the field is, the GPU or host memory, and
/// stay there.
///
/// ```
/// use pathwave::{Agent, Cell, Crowd, Engine, FieldSpec, Map, Profile, Terrain};
///
/// let mut engine = Engine::new()?;
/// let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
/// let walker = engine.add_layer(map, Profile::default())?;
/// let field = engine.field(walker, &FieldSpec::new((7, 0)))?;
/// let mut crowd = Crowd::new(vec![Agent::at((0, 0), 2 * Agent::CELL as u32)]);
/// engine.move_crowd(&mut crowd, &field)?;
/// assert_eq!(engine.read_crowd(&crowd)?[0].cell(), Cell::new(2, 0));
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Debug)]
pub struct Crowd(Agents);

#[derive(Debug)]
enum Agents {
    Host(Vec<Agent>),
    Gpu(EngineId, ResidentCrowd),
}

impl Crowd {
    /// A crowd of `agents`, in host memory for now.
    pub fn new(agents: Vec<Agent>) -> Self {
        Self(Agents::Host(agents.into_iter().map(Agent::sanitized).collect()))
    }

    /// The storage buffer that holds the agents, if they are on the GPU.
    ///
    /// Each takes 16 bytes, and begins with its position as a `vec2i`.
    #[cfg(feature = "any-wgpu")]
    pub fn buffer(&self) -> Option<&pathwave_core::wgpu::Buffer> {
        match &self.0 {
            Agents::Gpu(_, crowd) => Some(crowd.buffer()),
            Agents::Host(_) => None,
        }
    }

    /// Like [`Engine::move_crowd`], but records the step into your encoder, and waits for nothing.
    /// The crowd and the field must live until that is submitted.
    ///
    /// # Errors
    /// Unless both are on the GPU of one engine. A first [`Engine::move_crowd`] takes the crowd there.
    #[cfg(feature = "any-wgpu")]
    pub fn record_move(
        &mut self,
        encoder: &mut pathwave_core::wgpu::CommandEncoder,
        field: &Field,
    ) -> Result<()> {
        match (&self.0, &field.storage) {
            (Agents::Gpu(owner, _), _) if *owner != field.engine => Err(Error::ForeignCrowd),
            (Agents::Gpu(_, crowd), Storage::Gpu(field)) => Ok(crowd.record_walk(encoder, field)?),
            _ => Err(Error::NotOnGpu),
        }
    }
}

impl Engine {
    /// Moves each agent one step along `field`. Those whose cells it does not reach stand still.
    ///
    /// # Errors
    /// If the field or the crowd belongs to another engine, the field follows links, the memory budget cannot
    /// hold the crowd, or the GPU fails.
    pub fn move_crowd(&mut self, crowd: &mut Crowd, field: &Field) -> Result<()> {
        block_on(self.move_crowd_async(crowd, field))
    }

    /// The [`async`](crate#async) form of [`move_crowd`](Self::move_crowd).
    pub async fn move_crowd_async(&mut self, crowd: &mut Crowd, field: &Field) -> Result<()> {
        self.world.layer(field.layer)?;
        if field.has_links {
            return Err(ModelError::NeedsNoLinks("a crowd").into());
        }
        match (&crowd.0, &field.storage) {
            (Agents::Gpu(owner, _), _) if *owner != self.id => return Err(Error::ForeignCrowd),
            (Agents::Host(agents), Storage::Gpu(_)) if !agents.is_empty() => {
                let outcome = on_gpu!(
                    ResidentCrowd::upload(self.runtime.gpu().ok_or(Error::Lost)?, agents).await?
                );
                crowd.0 = Agents::Gpu(self.id, self.runtime.unless_lost(outcome).await?);
            }
            (Agents::Gpu(..), Storage::Host(_)) => {
                crowd.0 = Agents::Host(self.read_crowd_async(crowd).await?)
            }
            _ => {}
        }
        match (&mut crowd.0, &field.storage) {
            (_, Storage::Lost) => return Err(Error::Lost),
            (Agents::Host(agents), Storage::Host(words)) => {
                pathwave_cpu::field::walk(&self.runtime.cpu, agents, words)
            }
            (Agents::Gpu(_, agents), Storage::Gpu(field)) => {
                let outcome =
                    on_gpu!(agents.walk(self.runtime.gpu().ok_or(Error::Lost)?, field).await?);
                return self.runtime.unless_lost(outcome).await;
            }
            // There are no agents.
            _ => {}
        }
        Ok(())
    }

    /// The agents as they are now, in the order given.
    ///
    /// # Errors
    /// If the crowd is on another engine's GPU, the memory budget is spent, or the GPU fails.
    pub fn read_crowd(&mut self, crowd: &Crowd) -> Result<Vec<Agent>> {
        block_on(self.read_crowd_async(crowd))
    }

    /// The [`async`](crate#async) form of [`read_crowd`](Self::read_crowd).
    pub async fn read_crowd_async(&mut self, crowd: &Crowd) -> Result<Vec<Agent>> {
        let outcome = match &crowd.0 {
            Agents::Host(agents) => Ok(agents.clone()),
            Agents::Gpu(owner, _) if *owner != self.id => Err(Error::ForeignCrowd),
            Agents::Gpu(_, agents) => {
                on_gpu!(agents.read(self.runtime.gpu().ok_or(Error::Lost)?).await?)
            }
        };
        self.runtime.unless_lost(outcome).await
    }
}
