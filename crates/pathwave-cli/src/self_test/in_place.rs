//! Runs a `GpuBatch` as a renderer would, and reads its answers back.

use pathwave::wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use pathwave::{Cell, Cost, Engine, Error, GpuBatchSpec, LayerId, Request, wgpu};

// `docs/embedding.md` has the layout.
const HEADER_WORDS: usize = 6;
const MAX_POINTS: usize = 1024;
const FOUND: u32 = 1;
/// The batch takes a small part of this, even on a software adapter.
const MAX_ROUNDS: usize = 200;

/// The cost and the turning points of a path, if there is one.
type Found = Option<(Cost, Vec<Cell>)>;

/// The paths, from a `GpuBatch` if the engine has a GPU.
pub fn paths(
    engine: &mut Engine,
    layer: LayerId,
    requests: &[Request],
) -> Result<Vec<Found>, Error> {
    let ends = requests.iter().map(|request| [request.start(), request.goals()[0]]);
    let Some((device, queue)) =
        engine.gpu_device().map(|(device, queue)| (device.clone(), queue.clone()))
    else {
        let paths = engine
            .solve(layer, &Vec::from_iter(ends.map(|[start, goal]| Request::new(start, goal))))?;
        return Ok(paths
            .iter()
            .map(|path| Some((path.cost()?, path.turning_points().collect())))
            .collect());
    };
    let contents =
        Vec::from_iter(ends.flatten().flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes));
    let usage = wgpu::BufferUsages::STORAGE;
    let buffer = device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: &contents,
        usage,
    });
    let mut batch =
        engine.gpu_batch(layer, GpuBatchSpec::new(requests.len() as u32, MAX_POINTS as u32))?;
    let mut words = Vec::new();
    for round_ix in 0..MAX_ROUNDS {
        let mut encoder = device.create_command_encoder(&Default::default());
        if round_ix == 0 {
            batch.start(&mut encoder, &buffer)?;
        }
        batch.search(&mut encoder, 4000);
        queue.submit([encoder.finish()]);
        words = download(&device, &queue, batch.answers())?;
        if words[0] as usize == requests.len() {
            break;
        }
    }
    let path = |answer: &[u32]| {
        let points = answer[3..].iter().take(answer[2] as usize);
        let cells = points.map(|&point| Cell::new(point as i32 & 0xffff, point as i32 >> 16));
        (answer[0] == FOUND).then(|| (Cost(answer[1]), cells.collect()))
    };
    Ok(words[HEADER_WORDS..].chunks_exact(3 + MAX_POINTS).map(path).collect())
}

fn download(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
) -> Result<Vec<u32>, Error> {
    let (sender, receiver) = std::sync::mpsc::channel();
    DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec(&bytes[..])));
    });
    _ = device.poll(wgpu::PollType::wait_indefinitely());
    let words = receiver.try_recv().ok().and_then(Result::ok);
    words.ok_or(Error::Lost)
}
