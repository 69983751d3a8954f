//! [`Algorithm::Field`] and [`Algorithm::Diffusion`]: requests with the same goals share a field.

use std::collections::HashMap;

use pathwave_model::{
    DiffusionPlan, FieldPlan, FieldWords, Guidance, Layer, Moves, Outcomes, PathsWriter, Point,
    Scent, Search, Triage, follow,
};

use crate::gpu::GpuBackend;
use crate::{
    Algorithm, Cost, Engine, Error, FieldDetail, FieldSpec, LayerId, Options, Paths, Report,
    Request, routing,
};

/// The most fields that the GPU is asked for at once.
const GPU_GROUP: usize = 64;

/// A request that waits for its field.
#[derive(Clone, Copy, Debug)]
struct Follower {
    request_ix: usize,
    start: Point,
    escapes: Moves,
    bound: Cost,
    outcomes: Outcomes,
}

/// The fields that a batch needs, and who follows each.
struct Crowds<'a> {
    layer: &'a Layer,
    plans: Vec<FieldPlan>,
    followers: Vec<Vec<Follower>>,
    writer: PathsWriter<'a>,
    n_answered: usize,
    /// How many of the fields have been followed.
    n_served: usize,
    /// The requests whose climb was too dear, though the cheapest path may not be.
    in_doubt: Vec<usize>,
}

impl Engine {
    pub(crate) fn solve_by_fields(
        &mut self,
        id: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (layer, n_threads) = (self.world.layer(id)?, self.cpu.n_threads());
        let mut crowds = Crowds::gather(layer, requests, paths)?;
        let n_fields = crowds.plans.len();
        let on_gpu = if options.algorithm == Algorithm::Diffusion {
            let saving =
                routing::gpu_saving_on_diffusion(layer, n_threads).mul_f64(n_fields as f64);
            let on_gpu = self
                .selector
                .try_gpu(|| saving, |gpu| gpu.reporting(|gpu| crowds.climb_on(gpu, id, options)))?;
            while let Some(plan) = crowds.next_diffusion() {
                let mut scents = vec![Scent::NONE; layer.extent().area()];
                crowds.serve(&self.cpu.diffuse(layer, &plan, &mut scents).0, options);
            }
            on_gpu
        } else {
            let saving = routing::gpu_saving_on_fields(layer, n_fields, n_threads);
            let on_gpu = self
                .selector
                .try_gpu(|| saving, |gpu| gpu.reporting(|gpu| crowds.serve_on(gpu, id, options)))?;
            while !crowds.next_plans(n_threads).is_empty() {
                let fields = self.cpu.build_fields(layer, crowds.next_plans(n_threads));
                fields.iter().for_each(|field| crowds.serve(field, options));
            }
            on_gpu
        };

        let Crowds { in_doubt, .. } = crowds;
        if !in_doubt.is_empty() {
            let (again, mut exact) =
                (in_doubt.iter().map(|&ix| requests[ix].clone()).collect::<Vec<_>>(), Paths::new());
            self.search(id, &again, Guidance::Distance, &Options::default(), &mut exact)?;
            PathsWriter::resume(paths).scatter(in_doubt, &exact);
        }
        options.report_progress(requests.len());
        Ok(on_gpu.unwrap_or_else(|| Report::on_cpu(n_threads, 0)))
    }
}

impl<'a> Crowds<'a> {
    /// Answers the requests that have no path, and groups the rest by their goals.
    fn gather(layer: &'a Layer, requests: &[Request], paths: &'a mut Paths) -> Result<Self, Error> {
        let (mut writer, mut triage) =
            (PathsWriter::start(paths, requests.len()), Triage::default());
        let mut by_goals: HashMap<Vec<Point>, Vec<Follower>> = HashMap::new();
        for (request_ix, request) in requests.iter().enumerate() {
            match triage.examine(layer, request) {
                Err(status) => writer.refuse(request_ix, status),
                Ok(Search { start, escapes, goals, bound, outcomes }) => {
                    let follower = Follower { request_ix, start, escapes, bound, outcomes };
                    match by_goals.get_mut(goals) {
                        Some(crowd) => crowd.push(follower),
                        None => _ = by_goals.insert(goals.to_vec(), vec![follower]),
                    }
                }
            }
        }
        let plan = |(goals, crowd): (&Vec<Point>, &Vec<Follower>)| {
            let spec = FieldSpec::to_any(goals.iter().map(|goal| goal.cell()))
                .with_cost_limit(crowd.iter().map(|follower| follower.bound).max())
                .with_detail(FieldDetail::Directions);
            FieldPlan::new(layer, &spec)
        };
        let plans = by_goals.iter().map(plan).collect::<Result<_, _>>()?;
        let n_answered = requests.len() - by_goals.values().map(Vec::len).sum::<usize>();
        Ok(Self {
            layer,
            plans,
            followers: by_goals.into_values().collect(),
            writer,
            n_answered,
            n_served: 0,
            in_doubt: Vec::new(),
        })
    }

    fn next_plans(&self, most: usize) -> &[FieldPlan] {
        &self.plans[self.n_served..self.plans.len().min(self.n_served + most)]
    }

    fn next_diffusion(&self) -> Option<DiffusionPlan> {
        let seeds = &self.plans.get(self.n_served)?.seeds;
        let goals = seeds.iter().map(|seed| (seed.point, Scent::of_strength(1))).collect();
        Some(DiffusionPlan { n_steps: None, goals, damped: Vec::new(), damping: 0 })
    }

    fn climb_on(
        &mut self,
        gpu: &mut GpuBackend,
        id: LayerId,
        options: &Options<'_>,
    ) -> Result<(), Error> {
        if self.plans.is_empty() {
            return Ok(());
        }
        let (mut scents, field) = gpu.new_diffusion(id, self.layer)?;
        while let Some(plan) = self.next_diffusion() {
            gpu.diffuse(id, self.layer, &plan, &mut scents, &field)?;
            self.serve(&gpu.read_field(&field)?, options);
        }
        Ok(())
    }

    /// Makes the fields in groups, which shrink until the budget holds them.
    fn serve_on(
        &mut self,
        gpu: &mut GpuBackend,
        id: LayerId,
        options: &Options<'_>,
    ) -> Result<(), Error> {
        let mut group = GPU_GROUP;
        while self.n_served < self.plans.len() {
            match gpu.build_fields(id, self.layer, self.next_plans(group)) {
                Err(Error::BudgetTooSmall { .. }) if group > 1 => group /= 2,
                fields => {
                    for field in fields? {
                        self.serve(&gpu.read_field(&field)?, options);
                    }
                }
            }
        }
        Ok(())
    }

    /// Answers the next crowd, whose field this is.
    fn serve(&mut self, field: &FieldWords, options: &Options<'_>) {
        let (crowd, mut points) = (&self.followers[self.n_served], Vec::new());
        for &Follower { request_ix, start, escapes, bound, outcomes } in crowd {
            match follow(self.layer, field, start, escapes, &mut points)
                .filter(|&cost| cost <= bound)
            {
                Some(cost) => self.writer.answer(request_ix, outcomes.within_bound, cost, &points),
                None if options.algorithm == Algorithm::Diffusion => self.in_doubt.push(request_ix),
                None => self.writer.refuse(request_ix, outcomes.beyond_bound),
            }
        }
        self.n_served += 1;
        self.n_answered += crowd.len();
        options.report_progress(self.n_answered);
    }
}
