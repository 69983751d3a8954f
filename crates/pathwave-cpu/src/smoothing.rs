//! Straightens paths, in rounds that suit a batch of line-of-sight tests on either backend.
//!
//! A *knot* is a turning point. First each asks whether its two neighbours see each other, and goes
//! if that line is no dearer. Those that stay then slide along each of their two lines, by halving
//! strides, for as long as that makes the path cheaper. This draws them to the corners that they bend
//! round. No two neighbours ask in one round, so that the answers cannot clash.

use pathwave_model::{Ground, Layer, PathsWriter, Point, Segment};
use rayon::prelude::*;

/// Enough paths to make a task worth a thread's while.
const PATHS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Knot {
    point: Point,
    /// Of the line from the knot before.
    cost: u64,
    is_needed: bool,
    slide: Slide,
}

/// The next slide to try: by at most this stride, and then by half of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Slide {
    Forward(u32),
    Back(u32),
    Done,
}

impl Slide {
    const FIRST: Self = Self::Forward(u32::MAX);
}

/// A knot, and where it would move to, unless it would go.
#[derive(Clone, Copy, Debug)]
struct Proposal {
    ix: usize,
    to: Option<Point>,
}

/// One path, and what has been saved on it.
#[derive(Debug, Default)]
struct Strand {
    knots: Vec<Knot>,
    proposals: Vec<Proposal>,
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
            task.iter_mut().for_each(|strand| strand.decide(layer, &mut answers));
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
            Knot { point: points[ix], cost, is_needed: false, slide: Slide::FIRST }
        };
        Self { knots: (0..points.len()).map(knot).collect(), ..Self::default() }
    }

    fn ask(&mut self) -> impl Iterator<Item = Segment> {
        let inner = 1..self.knots.len().saturating_sub(1);
        let may_slide = self.knots.iter().take(inner.end).skip(1).all(|knot| knot.is_needed);
        for ix in inner {
            if self.proposals.last().is_some_and(|last| last.ix + 1 == ix) {
                continue;
            }
            if !self.knots[ix].is_needed {
                self.proposals.push(Proposal { ix, to: None });
            } else if let Some(point) = may_slide.then(|| self.next_slide(ix)).flatten() {
                self.proposals.push(Proposal { ix, to: Some(point) });
            }
        }
        self.proposals.iter().flat_map(|&proposal| self.lines(proposal))
    }

    fn next_slide(&mut self, ix: usize) -> Option<Point> {
        let [before, here, after] = [ix - 1, ix, ix + 1].map(|ix| self.knots[ix].point);
        let slide = &mut self.knots[ix].slide;
        loop {
            let (most, end, halved, next): (_, _, fn(u32) -> Slide, _) = match *slide {
                Slide::Forward(most) => (most, after, Slide::Forward, Slide::Back(u32::MAX)),
                Slide::Back(most) => (most, before, Slide::Back, Slide::Done),
                Slide::Done => return None,
            };
            let line = Segment { from: here, to: end };
            let stride = most.min(line.n_steps() - 1).checked_ilog2().map(|log| 1 << log);
            *slide = stride.map_or(next, |stride| halved(stride / 2));
            if let Some(stride) = stride {
                return Some(line.after(stride));
            }
        }
    }

    /// The one or two lines that would replace those of a knot.
    fn lines(&self, Proposal { ix, to }: Proposal) -> impl Iterator<Item = Segment> + use<> {
        let (before, after) = (self.knots[ix - 1].point, self.knots[ix + 1].point);
        let first = Segment { from: before, to: to.unwrap_or(after) };
        [first].into_iter().chain(to.map(|from| Segment { from, to: after }))
    }

    fn decide(&mut self, layer: &Layer, answers: &mut impl Iterator<Item = Option<Ground>>) {
        let mut gone = std::mem::take(&mut self.proposals);
        gone.retain(|&proposal| {
            let (Proposal { ix, to }, mut costs) = (proposal, [Some(0); 2]);
            for (cost, line) in costs.iter_mut().zip(self.lines(proposal)) {
                // A path that doubles back onto itself has nothing to go straight to.
                let ground = answers.next().flatten().filter(|_| line.n_steps() > 0);
                *cost = ground.map(|ground| line.cost(ground, layer.profile().step_costs()));
            }
            self.knots[ix].is_needed = true;
            let [Some(first), Some(second)] = costs else { return false };
            let [before, knot, after] = &mut self.knots[ix - 1..=ix + 1] else { return false };
            let Some(saving) = (knot.cost + after.cost).checked_sub(first + second) else {
                return false;
            };
            match to {
                Some(_) if saving == 0 => return false,
                Some(point) => (knot.point, knot.cost, after.cost) = (point, first, second),
                None => {
                    (after.cost, before.slide, after.slide) = (first, Slide::FIRST, Slide::FIRST)
                }
            }
            (before.is_needed, after.is_needed) = (false, false);
            self.saving += saving;
            to.is_none()
        });
        let (mut ixs, mut going) = (0.., gone.drain(..).map(|proposal| proposal.ix).peekable());
        self.knots.retain(|_| ixs.next().and_then(|ix| going.next_if_eq(&ix)).is_none());
        drop(going);
        self.proposals = gone;
    }
}
