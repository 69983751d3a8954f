//! Straightens paths, in rounds that suit a batch of line-of-sight tests on either backend.
//!
//! In each round every other turning point asks whether its two neighbours see each other, and goes
//! if that line is no dearer. It asks again only when a neighbour has gone.

use pathwave_model::{Ground, Layer, PathsWriter, Point, Segment};
use rayon::prelude::*;

/// Enough paths to make a task worth a thread's while.
const PATHS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Knot {
    point: Point,
    /// Of the line from the knot before.
    cost: u64,
    is_settled: bool,
}

/// One path, and what has been saved on it.
#[derive(Debug, Default)]
struct Strand {
    knots: Vec<Knot>,
    /// The knots that have asked in this round.
    asking: Vec<usize>,
    saving: u64,
}

/// Straightens every path of `writer`. `look` tells the ground along each of a batch of segments.
pub(crate) fn smooth<E>(
    layer: &Layer,
    writer: &mut PathsWriter<'_>,
    mut look: impl FnMut(&[Segment]) -> Result<Vec<Option<Ground>>, E>,
) -> Result<(), E> {
    let request_ixs = (0..writer.n_requests()).into_par_iter().with_min_len(PATHS_PER_TASK);
    let mut strands: Vec<_> =
        request_ixs.map(|ix| Strand::new(layer, writer.answer_to(ix).1)).collect();
    loop {
        let ask = |task: &mut [Strand]| task.iter_mut().flat_map(Strand::ask).collect();
        let questions: Vec<Vec<_>> = strands.par_chunks_mut(PATHS_PER_TASK).map(ask).collect();
        if questions.iter().all(Vec::is_empty) {
            break;
        }
        let answers = look(&questions.concat())?;
        let mut rest = &answers[..];
        let shares: Vec<_> =
            questions.iter().flat_map(|task| rest.split_off(..task.len())).collect();
        strands.par_chunks_mut(PATHS_PER_TASK).zip(shares).for_each(|(task, share)| {
            let mut answers = share.iter().copied();
            task.iter_mut().for_each(|strand| strand.cut(layer, &mut answers));
        });
    }
    for (request_ix, Strand { knots, saving, .. }) in strands.iter().enumerate() {
        writer.shorten(request_ix, knots.iter().map(|knot| knot.point), *saving as u32);
    }
    Ok(())
}

impl Strand {
    fn new(layer: &Layer, points: &[Point]) -> Self {
        let knot = |ix: usize| {
            let steps = Segment { from: points[ix.saturating_sub(1)], to: points[ix] }.crossings();
            let cost =
                steps.map(|(point, heading)| u64::from(layer.cost_into(point, heading))).sum();
            Knot { point: points[ix], cost, is_settled: false }
        };
        Self { knots: (0..points.len()).map(knot).collect(), ..Self::default() }
    }

    /// No two neighbours ask at once, so that the answers cannot clash.
    fn ask(&mut self) -> impl Iterator<Item = Segment> {
        for ix in 1..self.knots.len().saturating_sub(1) {
            if !self.knots[ix].is_settled && self.asking.last() != Some(&(ix - 1)) {
                self.asking.push(ix);
            }
        }
        self.asking.iter().map(|&ix| self.bypass(ix))
    }

    fn bypass(&self, ix: usize) -> Segment {
        Segment { from: self.knots[ix - 1].point, to: self.knots[ix + 1].point }
    }

    fn cut(&mut self, layer: &Layer, answers: impl Iterator<Item = Option<Ground>>) {
        let mut gone = std::mem::take(&mut self.asking);
        let mut answers = answers.take(gone.len());
        gone.retain(|&ix| {
            let (bypass, around) = (self.bypass(ix), self.knots[ix].cost + self.knots[ix + 1].cost);
            let cost = answers
                .next()
                .flatten()
                .map(|ground| bypass.cost(ground, layer.profile().step_costs()));
            self.knots[ix].is_settled = true;
            // A path that doubles back onto itself has nothing to go straight to.
            let Some(cost) = cost.filter(|&cost| cost <= around && bypass.n_steps() > 0) else {
                return false;
            };
            self.saving += around - cost;
            self.knots[ix - 1].is_settled = false;
            self.knots[ix + 1] = Knot { point: bypass.to, cost, is_settled: false };
            true
        });
        let (mut ixs, mut going) = (0.., gone.drain(..).peekable());
        self.knots.retain(|_| ixs.next().and_then(|ix| going.next_if_eq(&ix)).is_none());
        drop(going);
        self.asking = gone;
    }
}
