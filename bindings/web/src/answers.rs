//! What the engine has found, as the objects of `js/types.ts` and `js/answers.ts`.

use js_sys::{Array, Float64Array, Object, Reflect};
use pathwave::{
    Backend, Cost, CostScale, CostTable, Device, DeviceKind, Report, Share, Status, internals,
};
use wasm_bindgen::JsValue;

use crate::fault::Result;

/// Such a matrix takes 512 MiB.
const MAX_MATRIX_ENTRIES: u64 = 1 << 26;

/// A `Vec` of numbers becomes a typed array.
macro_rules! object {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::answers::object_of([$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use object;

pub fn object_of(entries: impl IntoIterator<Item = (&'static str, JsValue)>) -> Object {
    let object = Object::new();
    for (name, value) in entries.into_iter().filter(|(_, value)| !value.is_undefined()) {
        Reflect::set(&object, &name.into(), &value).expect("a new object takes any entry");
    }
    object
}

/// The answers to a batch, with `T` for each coordinate or node.
pub struct Columns<T> {
    statuses: Vec<u8>,
    costs: Vec<f64>,
    offsets: Vec<u32>,
    points: Vec<T>,
}

impl<T> Columns<T>
where
    Vec<T>: Into<JsValue>,
{
    /// A vector that grows holds its memory twice for a while, so `n_numbers` sizes it at once.
    pub fn with_capacity(n_numbers: usize) -> Self {
        let points = Vec::with_capacity(n_numbers);
        Self { statuses: Vec::new(), costs: Vec::new(), offsets: vec![0], points }
    }

    pub fn push(&mut self, status: Status, cost: f64, points: impl IntoIterator<Item = T>) {
        self.statuses.push(status.code());
        self.costs.push(cost);
        self.points.extend(points);
        self.offsets.push(self.points.len() as u32);
    }

    pub fn into_object(self, report: &Report) -> Object {
        let Self { statuses, costs, offsets, points } = self;
        object! { statuses: statuses, costs: costs, offsets: offsets, points: points, report: describe(report) }
    }
}

pub fn value_of(cost: Option<Cost>, scale: CostScale) -> f64 {
    cost.map_or(f64::INFINITY, |cost| scale.value_of(cost))
}

pub fn device(device: &Device) -> Object {
    let kind = match device.kind {
        DeviceKind::Cpu => "cpu",
        DeviceKind::SoftwareGpu => "software",
        _ => "hardware",
    };
    object! { name: &device.name, kind: kind }
}

fn describe(report: &Report) -> Object {
    let share = |share: &Share| {
        let listing = internals::algorithms().find(|it| it.algorithm == share.algorithm);
        object! {
            count: share.n_requests as f64,
            algorithm: listing.map(|it| it.name),
            backend: if share.backend == Backend::Gpu { "gpu" } else { "cpu" },
            reason: share.backend_reason.to_string(),
        }
    };
    object! {
        device: device(&report.device),
        shares: Array::from_iter(report.shares.iter().map(share)),
        gpuFault: report.gpu_fault.as_ref().map(ToString::to_string),
    }
}

#[derive(Clone, Copy)]
pub struct MatrixShape {
    n_starts: usize,
    n_goals: usize,
}

impl MatrixShape {
    pub fn new(n_starts: usize, n_goals: usize) -> Result<Self> {
        if n_starts as u64 * n_goals as u64 > MAX_MATRIX_ENTRIES {
            let limit = format!("it may have {MAX_MATRIX_ENTRIES} entries");
            return Err(format!("a matrix of {n_starts} x {n_goals} is too large: {limit}").into());
        }
        Ok(Self { n_starts, n_goals })
    }

    pub fn values(self, costs: &CostTable, scale: CostScale) -> Float64Array {
        let value = |ix| value_of(costs.get(ix / self.n_goals, ix % self.n_goals), scale);
        Vec::from_iter((0..self.n_starts * self.n_goals).map(value)).as_slice().into()
    }
}
