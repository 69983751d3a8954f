//! Runs requests through a `GpuBatch` as a renderer would, a part at a time.

use std::time::{Duration, Instant};

use pathwave::wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use pathwave::{
    Algorithm, Cell, ClusterSize, Cost, Engine, Error, GpuBatch, GpuBatchSpec, GpuFault, LayerId,
    Path, Paths, Request, wgpu,
};

// `docs/embedding.md` has the layout.
const HEADER_WORDS: usize = 6;
const FOUND: u32 = 1;
const WORK_PER_SLICE: u32 = 384;
/// The most that one call of `search` takes.
const MAX_WORK: u32 = 1 << 22;

/// The cost and the turning points of a path, if there is one.
pub type Found = Option<(Cost, Vec<Cell>)>;

/// `path` as a batch in buffers gives it.
pub fn found(path: Path<'_>) -> Found {
    Some((path.cost()?, path.turning_points().collect()))
}

/// All that fixes the paths of a batch.
#[derive(Clone, Copy, Default)]
#[expect(missing_docs, reason = "as in `Options`")]
pub struct Method {
    pub algorithm: Algorithm,
    pub cluster_size: ClusterSize,
    pub first_turns: Option<u32>,
}

/// Requests in buffers on the GPU, and a batch with room for their paths.
pub struct InPlace {
    device: wgpu::Device,
    queue: wgpu::Queue,
    batch: GpuBatch,
    parts: Vec<Part>,
    room: Room,
}

struct Part {
    requests: wgpu::Buffer,
    count: wgpu::Buffer,
    n_requests: u32,
    /// What has been enough for it so far.
    work: u32,
}

#[derive(Clone, Copy)]
struct Room {
    n_requests: usize,
    max_points: usize,
    is_packed: bool,
}

impl InPlace {
    /// Only the first goal of a request counts. `expected` are the answers, which tell the room needed.
    pub fn new(
        engine: &mut Engine,
        layer: LayerId,
        Method { algorithm, cluster_size, first_turns }: Method,
        requests: &[Request],
        expected: &Paths,
    ) -> Result<Self, Error> {
        let lengths = Vec::from_iter(expected.iter().map(|path| path.turning_points().len()));
        let n_requests = requests.len().min(GpuBatchSpec::MAX_REQUESTS as usize);
        let max_points = lengths.iter().copied().fold(1, usize::max);
        let algorithm = match algorithm {
            Algorithm::Auto => {
                let smallest = GpuBatchSpec::new(1, 1).with_scratch_memory(0);
                engine.gpu_batch(layer, smallest.with_algorithm(algorithm))?.algorithm()
            }
            named => named,
        };
        let mut room = Room { n_requests, max_points, is_packed: algorithm == Algorithm::Labels };
        let mut scratch_bytes = 128 << 20;
        let batch = loop {
            let spec = GpuBatchSpec::new(room.n_requests as u32, max_points as u32)
                .with_algorithm(algorithm)
                .with_cluster_size(cluster_size)
                .with_first_turns(first_turns)
                .with_scratch_memory(scratch_bytes);
            let n_points =
                lengths.chunks(room.n_requests).map(|part| part.iter().sum()).fold(1, usize::max);
            let packed = spec.with_packed_points(n_points.try_into().unwrap_or(u32::MAX));
            match engine.gpu_batch(layer, if room.is_packed { packed } else { spec }) {
                Err(
                    Error::BudgetTooSmall { .. } | Error::Gpu { fault: GpuFault::Unsuitable, .. },
                ) if scratch_bytes > 0 => {
                    (room.n_requests, scratch_bytes) =
                        (room.n_requests.div_ceil(2), scratch_bytes / 2);
                }
                outcome => break outcome?,
            }
        };
        let (device, queue) =
            engine.gpu_device().map(|it| (it.0.clone(), it.1.clone())).ok_or(Error::NoGpu)?;
        let upload = |words: &[i32]| {
            let (contents, usage) = (bytemuck::cast_slice(words), wgpu::BufferUsages::STORAGE);
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let part = |requests: &[Request]| {
            let ends = requests.iter().flat_map(|request| [request.start(), request.goals()[0]]);
            let mut words = Vec::from_iter(ends.flat_map(|cell| [cell.x, cell.y]));
            words.resize(4 * room.n_requests, 0);
            let (count, n_requests) = (upload(&[requests.len() as i32]), requests.len() as u32);
            Part { requests: upload(&words), count, n_requests, work: WORK_PER_SLICE }
        };
        Ok(Self {
            parts: requests.chunks(room.n_requests).map(part).collect(),
            device,
            queue,
            batch,
            room,
        })
    }

    /// The submissions of a run.
    pub fn n_parts(&self) -> usize {
        self.parts.len()
    }

    /// The time to answer all requests, and leave the paths on the GPU.
    pub fn time(&mut self) -> Result<Duration, Error> {
        loop {
            let began = Instant::now();
            if self.try_run()? {
                return Ok(began.elapsed());
            }
        }
    }

    /// Returns whether each part was given enough work. One that was not will have more the next time.
    fn try_run(&mut self) -> Result<bool, Error> {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        let size = 4 * self.parts.len() as u64;
        let counts = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        for (ix, Part { requests, count, work, .. }) in (0..).zip(&self.parts) {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.batch.start_counted(&mut encoder, requests, count)?;
            self.batch.search(&mut encoder, *work);
            encoder.copy_buffer_to_buffer(self.batch.answers(), 0, &counts, 4 * ix, 4);
            self.queue.submit([encoder.finish()]);
        }
        let mut is_complete = true;
        for (n_answered, part) in self.download(counts.slice(..))?.into_iter().zip(&mut self.parts)
        {
            if n_answered < part.n_requests {
                (part.work, is_complete) = (part.work + WORK_PER_SLICE.max(part.work / 8), false);
            }
            if part.work > 2 * MAX_WORK {
                return Err(Error::BatchSettings("cannot answer these requests in one submission"));
            }
        }
        Ok(is_complete)
    }

    /// Answers all requests, and reads the paths back.
    pub fn paths(&mut self) -> Result<Vec<Found>, Error> {
        let mut paths = Vec::new();
        for ix in 0..self.parts.len() {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.batch.start_counted(
                &mut encoder,
                &self.parts[ix].requests,
                &self.parts[ix].count,
            )?;
            let (mut work, n_requests) = (0, self.parts[ix].n_requests);
            loop {
                let more = (work / 8_u32).next_multiple_of(WORK_PER_SLICE).max(WORK_PER_SLICE);
                self.batch.search(&mut encoder, more);
                self.queue.submit([encoder.finish()]);
                work += more;
                if work > MAX_WORK
                    || self.download(self.batch.answers().slice(..4))? == [n_requests]
                {
                    break;
                }
                encoder = self.device.create_command_encoder(&Default::default());
            }
            self.parts[ix].work = work;
            let words = self.download(self.batch.answers().slice(..))?;
            paths.extend(self.room.read(&words[HEADER_WORDS..]).take(n_requests as usize));
        }
        Ok(paths)
    }

    fn download(&self, slice: wgpu::BufferSlice<'_>) -> Result<Vec<u32>, Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        DownloadBuffer::read_buffer(&self.device, &self.queue, &slice, move |bytes| {
            _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec(&bytes[..])));
        });
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        receiver.try_recv().ok().and_then(Result::ok).ok_or(Error::Lost)
    }
}

impl Room {
    fn read(self, words: &[u32]) -> impl Iterator<Item = Found> {
        let answer_words = 3 + if self.is_packed { 1 } else { self.max_points };
        let (answers, packed) = words.split_at(self.n_requests * answer_words);
        answers.chunks(answer_words).map(move |answer| {
            let (&[FOUND, cost, n_points], rest) = answer.split_first_chunk()? else { return None };
            let points = if self.is_packed { packed.get(rest[0] as usize..)? } else { rest };
            let cell = |&point: &u32| Cell::new(point as i32 & 0xffff, point as i32 >> 16);
            Some((Cost(cost), points.iter().take(n_points as usize).map(cell).collect()))
        })
    }
}
