//! The host side of `shaders/avoidance/`: a crowd that keeps apart.

use std::mem::offset_of;
use std::ops::Range;

use bytemuck::{cast_slice, from_bytes};
use pathwave_model::Layer;
use pathwave_model::crowd::{AgentId, Body, Ground, N_ITERATIONS, N_NEIGHBOURS, Substeps, Upload};
use pathwave_model::tiling::TILE_SIDE;

use crate::budget::uniform_bytes;
use crate::device::{Buffer, Commands, Dispatch, Role, Stamp};
use crate::job::{self, Load, Pass, up_to};
use crate::shaders::KernelVariant;
use crate::shaders::avoidance::bindings::{
    BLOCK, Bucket, Disc, End, LANES, MAX_BLOCKS, Motion, Params, Progress, Slot, TableHeader,
};
use crate::shaders::avoidance::{self, COUNT, FINISH, PLACE, RANK, SCAN, SUM, exchange};
use crate::shaders::common::weights::Weights;
use crate::transfer::{READING_BYTES, array_bytes};
use crate::{Gpu, ResidentLayer, Result};

/// Agents times substeps. This keeps a submission to a fraction of a second on a slow GPU.
const WORK_PER_SUBMISSION: usize = 1 << 22;
const MOST_SUBSTEPS_AT_ONCE: usize = 64;
const PROGRESS_BYTES: u64 = size_of::<Progress>() as u64;
const BODY_BYTES: u64 = size_of::<Body>() as u64;

const _: () =
    assert!(N_NEIGHBOURS == 8 && N_ITERATIONS.is_multiple_of(2), "the kernels rely on these");
const _: () = assert!(2 * AgentId::MAX_AGENTS <= (MAX_BLOCKS * BLOCK) as usize);

/// The bodies of a crowd on the GPU, with its routes.
#[derive(Debug)]
pub struct ResidentBodies {
    bodies: Buffer,
    n_slots: usize,
    routes: Option<Buffer>,
    scratch: Option<Scratch>,
}

/// The buffers of a substep.
#[derive(Debug)]
struct Scratch {
    capacity: usize,
    uniform: Buffer,
    table: Buffer,
    staging: Buffer,
    /// The slots, the discs, the motions and the ends.
    arrays: [Buffer; 4],
}

/// At least `length`, with room to grow. A power of two stays as it is, so the table of buckets does too.
fn capacity_for(length: usize) -> usize {
    length.next_multiple_of((length.next_power_of_two() / 16).max(256))
}

fn own_bytes(n_slots: usize, n_words: usize) -> u64 {
    let (capacity, routes) = (capacity_for(n_slots), array_bytes::<u32>(capacity_for(n_words)));
    array_bytes::<Body>(capacity) + routes + Scratch::bytes(capacity) + 2 * READING_BYTES
}

/// Those of a substep, in order.
fn kernels(layer: &Layer) -> impl Iterator<Item = KernelVariant> {
    let iterations = (0..N_ITERATIONS).map(|nth| avoidance::separate(nth % 2 == 1));
    let before = [COUNT, RANK, SUM, SCAN, PLACE, avoidance::steer(layer.is_wide())];
    before.into_iter().chain(iterations).chain([FINISH])
}

impl Scratch {
    fn sizes(capacity: usize) -> [u64; 5] {
        let n_buckets = (2 * capacity.next_power_of_two()).max(BLOCK as usize);
        [
            size_of::<TableHeader>() as u64 + array_bytes::<Bucket>(n_buckets),
            array_bytes::<Slot>(capacity),
            array_bytes::<Disc>(capacity),
            array_bytes::<Motion>(capacity),
            array_bytes::<End>(2 * capacity),
        ]
    }

    fn bytes(capacity: usize) -> u64 {
        Self::sizes(capacity).iter().sum::<u64>() + uniform_bytes::<Params>() + PROGRESS_BYTES
    }

    async fn new(gpu: &mut Gpu, capacity: usize) -> Result<Self> {
        let [table, slots, discs, motions, ends] = Self::sizes(capacity);
        gpu.make_room(Self::bytes(capacity) + 2 * READING_BYTES)?;
        Ok(Self {
            capacity,
            uniform: gpu.uniform("a crowd's parameters", Params::default()).await?,
            table: gpu.allocate("a crowd's buckets", Role::Storage, table).await?,
            staging: gpu.allocate("a crowd's progress", Role::Staging, PROGRESS_BYTES).await?,
            arrays: [
                gpu.allocate("a crowd's slots", Role::Overwritten, slots).await?,
                gpu.allocate("a crowd's discs", Role::Overwritten, discs).await?,
                gpu.allocate("a crowd's contacts", Role::Overwritten, motions).await?,
                gpu.allocate("a crowd's iterations", Role::Overwritten, ends).await?,
            ],
        })
    }
}

impl ResidentBodies {
    /// The memory in which `n_slots` with `n_words` of routes can step, with the layer.
    pub fn least_bytes(layer: &Layer, n_slots: usize, n_words: usize) -> u64 {
        ResidentLayer::bytes_for(layer) + own_bytes(n_slots, n_words)
    }

    /// Copies `bodies` to the GPU, unless that has no room for them to step with `n_words` of routes.
    pub async fn new(gpu: &mut Gpu, bodies: &[Body], n_words: usize) -> Result<Self> {
        gpu.make_room(own_bytes(bodies.len(), n_words))?;
        let bytes = array_bytes::<Body>(capacity_for(bodies.len()));
        let buffer = gpu.allocate("a crowd", Role::Storage, bytes).await?;
        gpu.write(&buffer, 0, bodies).await?;
        Ok(Self { bodies: buffer, n_slots: bodies.len(), routes: None, scratch: None })
    }

    /// The storage buffer that holds the bodies.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.bodies.raw
    }

    /// Copies all bodies to the host.
    pub async fn read_all(&self, gpu: &mut Gpu) -> Result<Vec<Body>> {
        if self.n_slots == 0 {
            return Ok(Vec::new());
        }
        gpu.read(&self.bodies, 0..self.n_slots as u64 * BODY_BYTES).await
    }

    /// Copies those in `slots` to the host.
    pub async fn read(&self, gpu: &mut Gpu, slots: &[u32]) -> Result<Vec<Body>> {
        self.exchange(gpu, slots, None).await
    }

    /// Takes in `upload`, and gets ready to step. After a failure that can be done again.
    pub async fn update(
        &mut self,
        gpu: &mut Gpu,
        layer: &Layer,
        upload: &Upload<'_>,
    ) -> Result<()> {
        // A kernel that does not compile must fail here, where nothing is lost yet.
        kernels(layer).try_for_each(|it| gpu.kernel(it).map(drop))?;
        gpu.wait_for_kernels().await?;
        let capacity = capacity_for(upload.n_slots);
        self.scratch.take_if(|it| it.capacity < capacity);
        if self.bodies.bytes() < array_bytes::<Body>(capacity) {
            let larger =
                gpu.allocate("a crowd", Role::Storage, array_bytes::<Body>(capacity)).await?;
            let copy = |commands: &mut Commands<'_>| {
                commands.copy(&self.bodies, 0..self.bodies.bytes(), &larger)
            };
            gpu.run(&mut job::once(copy)).await?;
            self.bodies = larger;
        }
        self.n_slots = upload.n_slots;
        self.exchange(gpu, &upload.slots, Some(&upload.bodies)).await?;

        let kept = self.routes.take().filter(|it| it.bytes() >= size_of_val(upload.routes) as u64);
        let n_kept = kept.as_ref().map_or(0, |_| upload.n_sent_words);
        let bytes = array_bytes::<u32>(capacity_for(upload.routes.len()));
        let routes = match kept {
            Some(routes) => routes,
            None => gpu.allocate("a crowd's routes", Role::Overwritten, bytes).await?,
        };
        gpu.write(&routes, n_kept, &upload.routes[n_kept..]).await?;
        self.routes = Some(routes);
        if self.scratch.is_none() {
            self.scratch = Some(Scratch::new(gpu, capacity).await?);
        }
        // A step ends by reading who is astray.
        gpu.make_room(READING_BYTES)
    }

    /// Puts `bodies` into `slots`, or without any returns what is there.
    async fn exchange(
        &self,
        gpu: &mut Gpu,
        slots: &[u32],
        bodies: Option<&[Body]>,
    ) -> Result<Vec<Body>> {
        let mut read = Vec::new();
        if slots.is_empty() {
            return Ok(read);
        }
        // Half of the room is left for the list, and for rounding up.
        let affordable = 1 << (gpu.piece_bytes(4)? / BODY_BYTES).ilog2();
        let capacity = slots.len().next_power_of_two().min(affordable);
        let list = gpu
            .allocate("some agents' slots", Role::Overwritten, array_bytes::<u32>(1 + capacity))
            .await?;
        let copies =
            gpu.allocate("some agents", Role::Overwritten, array_bytes::<Body>(capacity)).await?;
        let staging = gpu.allocate("some agents' readback", Role::Staging, copies.bytes()).await?;
        let kernel = gpu.kernel(exchange(bodies.is_some()))?;
        let bindings = gpu.device.bind(&kernel, &[&list, &self.bodies, &copies])?;
        let record = |commands: &mut Commands<'_>, part: Range<usize>| {
            commands.write(&list, 0, &[&[part.len() as u32], &slots[part.clone()]].concat());
            bodies.into_iter().for_each(|it| commands.write(&copies, 0, &it[part.clone()]));
            commands.run(
                &bindings,
                [Dispatch::new(&kernel, (part.len() as u32).div_ceil(exchange::LANES))],
            );
            if bodies.is_none() {
                commands.read_back(&copies, 0..part.len() as u64 * BODY_BYTES, &staging, None);
            }
        };
        let absorb = |_, words: &[u32]| {
            read.extend_from_slice(cast_slice(words));
            Ok(())
        };
        gpu.run(&mut Pass::new(slots.len(), up_to(capacity, Load::Small, 0.0), record, absorb))
            .await?;
        Ok(read)
    }

    /// Takes `substeps`, after an [update](Self::update), and returns the slots of those who are then astray.
    pub async fn step(
        &self,
        gpu: &mut Gpu,
        (ground, resident): (Ground<'_>, &ResidentLayer),
        Substeps { grid, first_clock, n_steps, n_per_step }: Substeps,
    ) -> Result<Vec<u32>> {
        let ready = self.routes.as_ref().zip(self.scratch.as_ref());
        let (routes, Scratch { uniform, table, staging, arrays, .. }) =
            ready.expect("it has been updated");
        let (extent, n_substeps) = (ground.layer.extent(), (n_steps * n_per_step) as usize);
        let params = Params {
            weights: Weights::of(ground.layer),
            size: [extent.width, extent.height],
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            cost_shift: ground.cost_shift,
            unit_cost: ground.unit_cost,
            range: grid.range,
            bucket_bits: grid.bucket_bits,
            most_seen: grid.most_seen,
            n_slots: self.n_slots as u32,
            first_clock,
            n_per_step,
            padding: 0,
        };
        let (n_groups, n_blocks) = (params.n_slots.div_ceil(LANES), grid.n_buckets() / BLOCK);
        let sized =
            |it| Ok((gpu.kernel(it)?, if it == SUM || it == SCAN { n_blocks } else { n_groups }));
        let kernels = kernels(ground.layer).map(sized).collect::<Result<Vec<_>>>()?;
        let buffers =
            [uniform, &resident.nodes, routes, &self.bodies, table].into_iter().chain(arrays);
        let bindings = gpu.device.bind(&kernels[0].0, &Vec::from_iter(buffers))?;

        let record = |commands: &mut Commands<'_>, part: Range<usize>| {
            if part.start == 0 {
                commands.write(uniform, 0, &[params]);
                commands.clear(table, PROGRESS_BYTES);
            }
            let substep =
                || kernels.iter().map(|(kernel, n_groups)| Dispatch::new(kernel, *n_groups));
            commands.run(&bindings, part.clone().flat_map(|_| substep()));
            if part.end == n_substeps {
                let stamp = Stamp {
                    offset: offset_of!(Progress, n_groups_done),
                    expected: n_substeps as u32 * n_groups,
                };
                commands.read_back(table, 0..PROGRESS_BYTES, staging, Some(stamp));
            }
        };
        let mut n_astray = 0;
        let absorb = |_, words: &[u32]| {
            n_astray = from_bytes::<Progress>(cast_slice(words)).n_astray.into();
            Ok(())
        };
        let at_once = (WORK_PER_SUBMISSION / self.n_slots).clamp(1, MOST_SUBSTEPS_AT_ONCE);
        let demand = up_to(at_once, Load::Crowds, 60.0 + self.n_slots as f64 / 500.0);
        gpu.run(&mut Pass::new(n_substeps, demand, record, absorb)).await?;
        if n_astray == 0 {
            return Ok(Vec::new());
        }
        let astray = gpu.read::<Slot>(&arrays[0], 0..n_astray * size_of::<Slot>() as u64).await?;
        Ok(astray.iter().map(|it| it.listed).collect())
    }
}
