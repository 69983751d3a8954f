//! [`Algorithm::Field`] and [`Algorithm::Diffusion`]: requests with the same goals share a field.

use std::collections::HashMap;

use pathwave_cpu::Cpu;
use pathwave_model::{
    DiffusionPlan, FieldPlan, FieldWords, Layer, Moves, Outcomes, PathsWriter, Point, Scent,
    Search, Triage, follow,
};

use crate::gpu::GpuBackend;
use crate::method::Method;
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
struct Gathering<'a> {
    layer: &'a Layer,
    options: &'a Options<'a>,
    cpu: &'a mut Cpu,
    plans: Vec<FieldPlan>,
    followers: Vec<Vec<Follower>>,
    writer: PathsWriter<'a>,
    n_answered: usize,
    /// How many of the fields have been followed.
    n_served: usize,
}

impl Engine {
    pub(crate) fn solve_by_fields(
        &mut self,
        id: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        PathsWriter::start(paths, requests.len());
        let report =
            self.follow_fields(id, requests, &Vec::from_iter(0..requests.len()), options, paths)?;
        options.report_progress(requests.len());
        Ok(report)
    }

    /// Answers the requests at `request_ixs`.
    pub(crate) fn follow_fields(
        &mut self,
        id: LayerId,
        requests: &[Request],
        request_ixs: &[usize],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (layer, n_threads) = (self.world.layer(id)?, self.cpu.n_threads());
        let mut gathering =
            Gathering::new(layer, requests, request_ixs, options, &mut self.cpu, paths)?;
        let (n_fields, climbs) = (gathering.plans.len(), options.algorithm == Algorithm::Diffusion);
        let saving = || match climbs {
            true => routing::gpu_saving_on_diffusion(layer, n_threads).mul_f64(n_fields as f64),
            false => routing::gpu_saving_on_fields(layer, n_fields, n_threads),
        };
        let on_gpu = self.selector.try_gpu(saving, |gpu| {
            gpu.reporting(|gpu| {
                if climbs { gathering.climb_on(gpu, id) } else { gathering.follow_on(gpu, id) }
            })
        })?;
        gathering.finish_on_cpu();

        // A climb beyond its bound may still have an exact path within it.
        let followers: Vec<_> =
            gathering.followers.into_iter().flatten().filter(|_| climbs).collect();
        let is_in_doubt = |&ix: &usize| paths.get(ix).is_some_and(|path| path.cost().is_none());
        let in_doubt: Vec<_> =
            followers.iter().map(|follower| follower.request_ix).filter(is_in_doubt).collect();
        let exactly = self.answer_some(id, &[Method::A_STAR], requests, &in_doubt, paths)?;
        Ok(Report::of_parts(on_gpu.into_iter().chain(exactly), n_threads))
    }
}

impl<'a> Gathering<'a> {
    /// Answers the requests that have no path, and groups the rest by their goals.
    fn new(
        layer: &'a Layer,
        requests: &[Request],
        request_ixs: &[usize],
        options: &'a Options<'a>,
        cpu: &'a mut Cpu,
        paths: &'a mut Paths,
    ) -> Result<Self, Error> {
        let (mut writer, mut triage) = (PathsWriter::resume(paths), Triage::default());
        let (mut by_goals, mut key) = (HashMap::<_, Vec<Follower>>::new(), (0, Vec::new()));
        for &request_ix in request_ixs {
            match triage.examine(layer, &requests[request_ix]) {
                Err(status) => writer.refuse(request_ix, status),
                Ok(Search { start, escapes, goals, bound, outcomes }) => {
                    let follower = Follower { request_ix, start, escapes, bound, outcomes };
                    key.0 = options.pass_of(request_ix);
                    goals.clone_into(&mut key.1);
                    match by_goals.get_mut(&key) {
                        Some(crowd) => crowd.push(follower),
                        None => _ = by_goals.insert(key.clone(), vec![follower]),
                    }
                }
            }
        }
        let plan = |((_, goals), crowd): (&(usize, Vec<Point>), &Vec<Follower>)| {
            let spec = FieldSpec::to_any(goals.iter().map(|goal| goal.cell()))
                .with_cost_limit(crowd.iter().map(|follower| follower.bound).max())
                .with_detail(FieldDetail::Directions);
            FieldPlan::new(layer, &spec)
        };
        let plans = by_goals.iter().map(plan).collect::<Result<_, _>>()?;
        let n_answered = request_ixs.len() - by_goals.values().map(Vec::len).sum::<usize>();
        Ok(Self {
            layer,
            options,
            cpu,
            plans,
            followers: by_goals.into_values().collect(),
            writer,
            n_answered,
            n_served: 0,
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

    fn climb_on(&mut self, gpu: &mut GpuBackend, id: LayerId) -> Result<(), Error> {
        if self.plans.is_empty() {
            return Ok(());
        }
        let (mut scents, field) = gpu.new_diffusion(id, self.layer)?;
        while let Some(plan) = self.next_diffusion() {
            gpu.diffuse(id, self.layer, &plan, &mut scents, &field)?;
            self.serve(&[gpu.read_field(&field)?]);
        }
        Ok(())
    }

    /// Makes the fields in groups, which shrink until the budget holds them.
    fn follow_on(&mut self, gpu: &mut GpuBackend, id: LayerId) -> Result<(), Error> {
        let mut group = GPU_GROUP;
        while self.n_served < self.plans.len() {
            match gpu.build_fields(id, self.layer, self.next_plans(group)) {
                Err(Error::BudgetTooSmall { .. }) if group > 1 => group /= 2,
                fields => {
                    let fields = fields?
                        .iter()
                        .map(|field| gpu.read_field(field))
                        .collect::<Result<Vec<_>, _>>()?;
                    self.serve(&fields);
                }
            }
        }
        Ok(())
    }

    fn finish_on_cpu(&mut self) {
        while self.n_served < self.plans.len() {
            let fields = match self
                .next_diffusion()
                .filter(|_| self.options.algorithm == Algorithm::Diffusion)
            {
                Some(plan) => vec![
                    self.cpu
                        .diffuse(
                            self.layer,
                            &plan,
                            &mut vec![Scent::NONE; self.layer.extent().area()],
                        )
                        .0,
                ],
                None => self.cpu.build_fields(self.layer, self.next_plans(self.cpu.n_threads())),
            };
            self.serve(&fields);
        }
    }

    /// Answers the next crowds, whose fields these are.
    fn serve(&mut self, fields: &[FieldWords]) {
        let crowds = fields.iter().zip(&self.followers[self.n_served..]);
        let walks: Vec<_> = crowds
            .flat_map(|(field, crowd)| crowd.iter().map(move |follower| (field, follower)))
            .collect();
        self.cpu.answer_with(
            &walks,
            |walk| walk.1.request_ix,
            &mut self.writer,
            |&(field, follower), points| {
                let &Follower { start, escapes, bound, outcomes, .. } = follower;
                let cost =
                    follow(self.layer, field, start, escapes, points).filter(|&cost| cost <= bound);
                cost.map(|cost| (outcomes.within_bound, cost)).ok_or(outcomes.beyond_bound)
            },
        );
        self.n_served += fields.len();
        self.n_answered += walks.len();
        self.options.report_progress(self.n_answered);
    }
}
