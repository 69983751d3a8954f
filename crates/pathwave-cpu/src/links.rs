use foldhash::HashMap;
use pathwave_model::{End, FieldLayout, FieldPlan, FieldWords, Layer, Orientation, Point};

use crate::cpu::Cpu;
use crate::field;

/// The costs of the walks from each cell to the start of each link, and from the end of each to each cell.
#[derive(Debug)]
pub struct LinkFields {
    to_starts: HashMap<Point, FieldWords>,
    from_ends: HashMap<Point, FieldWords>,
}

impl LinkFields {
    /// Builds a field for each cell where a link starts, and for each where one ends. `None` if nobody wants
    /// them any more.
    pub fn new(cpu: &Cpu, layer: &Layer) -> Option<Self> {
        let fields = |end: End, orientation| {
            let mut places = Vec::from_iter(layer.links().all().iter().map(|link| link.end(end)));
            places.sort_unstable();
            places.dedup();
            let mut fields = HashMap::default();
            for some in places.chunks(4 * cpu.threads.count()) {
                let plans =
                    some.iter().map(|&place| FieldPlan::of_walks(layer, Some(place), orientation));
                let plans = Some(Vec::from_iter(plans)).filter(|_| !cpu.is_abandoned())?;
                fields.extend(some.iter().copied().zip(field::build(cpu, layer, &plans)));
            }
            Some(fields)
        };
        let to_starts = fields(End::Start, Orientation::ToGoals)?;
        Some(Self { to_starts, from_ends: fields(End::Goal, Orientation::FromSources)? })
    }

    /// The most that those of `layer` take.
    pub fn bytes_for(layer: &Layer) -> u64 {
        let plan = FieldPlan::of_walks(layer, None, Orientation::ToGoals);
        2 * layer.links().all().len() as u64 * FieldLayout::working(layer.extent(), &plan).bytes()
    }

    /// For each of `goals`, the cost to it from each of `starts`, or `u32::MAX`. Links start at all of the
    /// goals, or else end at all of the starts.
    pub fn costs(&self, cpu: &Cpu, starts: &[Point], goals: &[Point]) -> Vec<Vec<u32>> {
        let from_starts =
            Vec::from_iter(starts.iter().map_while(|start| self.from_ends.get(start)));
        cpu.threads.map(goals, 16, |&goal| match self.to_starts.get(&goal) {
            Some(field) => starts.iter().map(|&start| field.cost(start)).collect(),
            None => from_starts.iter().map(|field| field.cost(goal)).collect(),
        })
    }
}
