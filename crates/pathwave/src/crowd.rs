use crate::field::Storage;
use crate::gpu::ResidentCrowd;
use crate::ids::EngineId;
use crate::{Agent, Engine, Error, Field};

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
        Self(Agents::Host(agents))
    }

    /// The storage buffer that holds the agents, if they are on the GPU.
    ///
    /// Each takes 16 bytes, and begins with its position as a `vec2i`.
    #[cfg(feature = "any-wgpu")]
    pub fn buffer(&self) -> Option<&crate::wgpu::Buffer> {
        match &self.0 {
            Agents::Gpu(_, crowd) => Some(crowd.buffer()),
            Agents::Host(_) => None,
        }
    }

    /// Like [`Engine::move_crowd`], but records the step into your encoder, and waits for nothing.
    /// The crowd and the field must live until that is submitted.
    ///
    /// # Errors
    /// Unless both are on one GPU. A first [`Engine::move_crowd`] takes the crowd there.
    #[cfg(feature = "any-wgpu")]
    pub fn record_move(
        &mut self,
        encoder: &mut crate::wgpu::CommandEncoder,
        field: &Field,
    ) -> Result<(), Error> {
        let (Agents::Gpu(_, crowd), Storage::Gpu(field)) = (&self.0, &field.storage) else {
            return Err(Error::NotOnGpu);
        };
        crowd.record_walk(encoder, field).map_err(crate::gpu::convert)
    }
}

impl Engine {
    /// Moves each agent one step along `field`. Those whose cells it does not reach stand still.
    ///
    /// # Errors
    /// If the field or the crowd belongs to another engine, the memory budget cannot hold the
    /// crowd, or the GPU fails.
    pub fn move_crowd(&mut self, crowd: &mut Crowd, field: &Field) -> Result<(), Error> {
        self.world.live(field.layer)?;
        let (id, selector) = (self.id, &mut self.selector);
        loop {
            match (&mut crowd.0, &field.storage) {
                (Agents::Gpu(owner, _), _) if *owner != id => return Err(Error::ForeignCrowd),
                (_, Storage::Lost) => return Err(Error::Lost),
                (Agents::Host(agents), _) if agents.is_empty() => return Ok(()),
                (Agents::Host(agents), Storage::Host(words)) => {
                    self.cpu.walk(agents, words);
                    return Ok(());
                }
                (Agents::Gpu(_, agents), Storage::Gpu(resident)) => {
                    return selector.on_resident(|gpu| gpu.walk(agents, resident));
                }
                (Agents::Host(agents), Storage::Gpu(_)) => {
                    crowd.0 = Agents::Gpu(id, selector.on_resident(|gpu| gpu.upload_crowd(agents))?)
                }
                (Agents::Gpu(_, agents), Storage::Host(_)) => {
                    crowd.0 = Agents::Host(selector.on_resident(|gpu| gpu.read_crowd(agents))?)
                }
            }
        }
    }

    /// The agents as they are now, in the order given.
    ///
    /// # Errors
    /// If the crowd is on another engine's GPU, the memory budget is spent, or the GPU fails.
    pub fn read_crowd(&mut self, crowd: &Crowd) -> Result<Vec<Agent>, Error> {
        match &crowd.0 {
            Agents::Host(agents) => Ok(agents.clone()),
            Agents::Gpu(owner, _) if *owner != self.id => Err(Error::ForeignCrowd),
            Agents::Gpu(_, agents) => self.selector.on_resident(|gpu| gpu.read_crowd(agents)),
        }
    }
}
