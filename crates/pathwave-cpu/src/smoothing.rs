//! Straightens paths, in rounds that suit a batch of line-of-sight tests on either backend.
//!
//! First each waypoint is dropped if its two neighbours see each other and the line between them
//! costs no more. Those that stay then slide along each of their two lines, by halving strides, for
//! as long as that makes the path cheaper. This draws them to the corners that they bend round. No
//! two neighbours are tested in one round, so the changes cannot conflict.

use pathwave_model::{Ground, Layer, PathsWriter, Point, Segment};
use rayon::prelude::*;

/// Enough paths to make a task worth sending to a thread.
const PATHS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Waypoint {
    point: Point,
    /// The cost of the line from the waypoint before.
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

/// A waypoint, and where it would move to, or `None` to drop it.
#[derive(Clone, Copy, Debug)]
struct Proposal {
    ix: usize,
    to: Option<Point>,
}

/// One path, and what has been saved on it.
#[derive(Debug, Default)]
struct Polyline {
    waypoints: Vec<Waypoint>,
    proposals: Vec<Proposal>,
    saving: u64,
}

/// Straightens every path of `writer`. `look` gives the weight of each of a batch of segments.
pub(crate) fn smooth<E>(
    layer: &Layer,
    writer: &mut PathsWriter<'_>,
    mut look: impl FnMut(&[Segment]) -> Result<Vec<Option<Ground>>, E>,
) -> Result<(), E> {
    let request_ixs = (0..writer.n_requests()).into_par_iter().with_min_len(PATHS_PER_TASK);
    let mut polylines: Vec<_> =
        request_ixs.map(|ix| Polyline::new(layer, writer.answer_to(ix).1)).collect();
    loop {
        let ask = |task: &mut [Polyline]| task.iter_mut().flat_map(Polyline::ask).collect();
        let questions: Vec<Vec<_>> = polylines.par_chunks_mut(PATHS_PER_TASK).map(ask).collect();
        if questions.iter().all(Vec::is_empty) {
            break;
        }
        let answers = look(&questions.concat())?;
        let mut rest = &answers[..];
        let shares: Vec<_> =
            questions.iter().flat_map(|task| rest.split_off(..task.len())).collect();
        polylines.par_chunks_mut(PATHS_PER_TASK).zip(shares).for_each(|(task, share)| {
            let mut answers = share.iter().copied();
            task.iter_mut().for_each(|polyline| polyline.decide(layer, &mut answers));
        });
    }
    for (request_ix, Polyline { waypoints, saving, .. }) in polylines.iter().enumerate() {
        writer.shorten(request_ix, waypoints.iter().map(|waypoint| waypoint.point), *saving as u32);
    }
    Ok(())
}

impl Polyline {
    fn new(layer: &Layer, points: &[Point]) -> Self {
        let waypoint = |ix: usize| {
            let steps = Segment { from: points[ix.saturating_sub(1)], to: points[ix] }.crossings();
            let cost =
                steps.map(|(point, heading)| u64::from(layer.cost_into(point, heading))).sum();
            Waypoint { point: points[ix], cost, is_needed: false, slide: Slide::FIRST }
        };
        Self { waypoints: (0..points.len()).map(waypoint).collect(), ..Self::default() }
    }

    fn ask(&mut self) -> impl Iterator<Item = Segment> {
        let inner = 1..self.waypoints.len().saturating_sub(1);
        let may_slide =
            self.waypoints.iter().take(inner.end).skip(1).all(|waypoint| waypoint.is_needed);
        for ix in inner {
            if self.proposals.last().is_some_and(|last| last.ix + 1 == ix) {
                continue;
            }
            if !self.waypoints[ix].is_needed {
                self.proposals.push(Proposal { ix, to: None });
            } else if let Some(point) = may_slide.then(|| self.next_slide(ix)).flatten() {
                self.proposals.push(Proposal { ix, to: Some(point) });
            }
        }
        self.proposals.iter().flat_map(|&proposal| self.lines(proposal))
    }

    fn next_slide(&mut self, ix: usize) -> Option<Point> {
        let [before, here, after] = [ix - 1, ix, ix + 1].map(|ix| self.waypoints[ix].point);
        let slide = &mut self.waypoints[ix].slide;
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

    /// The one or two lines that would replace those of a waypoint.
    fn lines(&self, Proposal { ix, to }: Proposal) -> impl Iterator<Item = Segment> + use<> {
        let (before, after) = (self.waypoints[ix - 1].point, self.waypoints[ix + 1].point);
        let first = Segment { from: before, to: to.unwrap_or(after) };
        [first].into_iter().chain(to.map(|from| Segment { from, to: after }))
    }

    fn decide(&mut self, layer: &Layer, answers: &mut impl Iterator<Item = Option<Ground>>) {
        let mut gone = std::mem::take(&mut self.proposals);
        gone.retain(|&proposal| {
            let (Proposal { ix, to }, mut costs) = (proposal, [Some(0); 2]);
            for (cost, line) in costs.iter_mut().zip(self.lines(proposal)) {
                // A path that doubles back onto itself has nothing to go straight to.
                let weight = answers.next().flatten().filter(|_| line.n_steps() > 0);
                *cost = weight.map(|weight| line.cost(weight, layer.profile().step_costs()));
            }
            self.waypoints[ix].is_needed = true;
            let [Some(first), Some(second)] = costs else { return false };
            let [before, waypoint, after] = &mut self.waypoints[ix - 1..=ix + 1] else {
                return false;
            };
            let Some(saving) = (waypoint.cost + after.cost).checked_sub(first + second) else {
                return false;
            };
            match to {
                Some(_) if saving == 0 => return false,
                Some(point) => (waypoint.point, waypoint.cost, after.cost) = (point, first, second),
                None => {
                    (after.cost, before.slide, after.slide) = (first, Slide::FIRST, Slide::FIRST)
                }
            }
            (before.is_needed, after.is_needed) = (false, false);
            self.saving += saving;
            to.is_none()
        });
        let (mut ixs, mut going) = (0.., gone.drain(..).map(|proposal| proposal.ix).peekable());
        self.waypoints.retain(|_| ixs.next().and_then(|ix| going.next_if_eq(&ix)).is_none());
        drop(going);
        self.proposals = gone;
    }
}
