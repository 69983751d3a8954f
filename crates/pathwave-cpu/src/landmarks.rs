use pathwave_model::landmarks::{self, ActiveLandmarks, Baseline, Scale, Tables};
use pathwave_model::{FieldWords, Heuristic, Layer, Point};
use rayon::prelude::*;

use crate::cpu::Cpu;
use crate::field;

/// The costs between each cell of a layer and its landmarks.
#[derive(Debug)]
pub struct LandmarkTable {
    /// What they were worked out on.
    pub baseline: Baseline,
    layout: (Tables, Scale),
    /// Each row by row.
    costs: Vec<Vec<u16>>,
}

impl LandmarkTable {
    /// Places the landmarks of `layer`, and builds a field for each of `tables`. `None` if nobody
    /// wants them any more.
    pub fn new(cpu: &Cpu, layer: &Layer, tables: Tables) -> Option<Self> {
        let places = landmarks::places(layer, tables.n_landmarks);
        let (mut scale, mut costs) = (None, Vec::new());
        for plans in tables.plans(layer, &places).chunks(cpu.threads.count()) {
            if cpu.is_abandoned() {
                return None;
            }
            let fields = field::build(cpu, layer, plans);
            let from_others = places.iter().flatten().map(|&place| fields[0].cost(place));
            let scale = *scale.get_or_insert_with(|| tables.scale(from_others));
            let pack = |field: &FieldWords| {
                let mut table = Vec::with_capacity(layer.extent().area());
                layer
                    .extent()
                    .rect()
                    .points()
                    .for_each(|it| table.push(scale.quantize(field.cost(it))));
                table
            };
            cpu.threads.install(|| costs.par_extend(fields.par_iter().map(pack)));
        }
        Some(Self { baseline: Baseline::of(layer), layout: (tables, scale?), costs })
    }

    /// Its size.
    pub fn n_bytes(&self) -> u64 {
        self.costs.iter().map(|table| size_of_val(&table[..]) as u64).sum::<u64>()
            + self.baseline.n_bytes()
    }

    pub(crate) fn tables(&self) -> Tables {
        self.layout.0
    }

    pub(crate) fn choose(
        &self,
        layer: &Layer,
        distance: Heuristic,
        ends: [Point; 2],
    ) -> ActiveLandmarks<'_> {
        let ends = ends.map(|end| (end, layer.extent().index(end)));
        ActiveLandmarks::choose(self.layout, &self.costs, distance, ends)
    }
}
