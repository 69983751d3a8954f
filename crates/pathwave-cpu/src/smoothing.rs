//! Straightens paths, in rounds that suit a batch of line-of-sight tests on either backend.
//!
//! First each waypoint is dropped if its two neighbours see each other and the line between them
//! costs no more. Those that stay then slide along each of their two lines, by halving strides, for
//! as long as that makes the path cheaper. This draws them to the corners that they bend round. No
//! two neighbours are tested in one round, so the changes cannot conflict.

use pathwave_model::{Layer, PathsWriter, Point, Segment, SegmentWeight, Threads};
use rayon::prelude::*;

use crate::cpu::Cpu;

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

/// Straightens the paths of a batch. The caller tests what it [asks](Self::ask), until that is nothing.
#[derive(Debug)]
pub struct Smoother<'a> {
    threads: Threads,
    layer: &'a Layer,
    polylines: Vec<Polyline>,
    /// How many segments each task has asked about.
    n_asked: Vec<usize>,
}

/// The weight of each of `segments`, if the unit can go that way.
pub fn lines_of_sight(
    cpu: &Cpu,
    layer: &Layer,
    segments: &[Segment],
) -> Vec<Option<SegmentWeight>> {
    cpu.threads.install(|| {
        segments.par_iter().with_min_len(256).map(|segment| segment.line_of_sight(layer)).collect()
    })
}

impl<'a> Smoother<'a> {
    /// Begins with the paths of `writer`.
    pub fn new(cpu: &Cpu, layer: &'a Layer, writer: &PathsWriter<'_>) -> Self {
        let request_ixs = (0..writer.n_requests()).into_par_iter().with_min_len(PATHS_PER_TASK);
        let polylines = request_ixs.map(|ix| Polyline::new(layer, writer.answer_to(ix).1));
        let polylines = cpu.threads.install(|| polylines.collect());
        Self { threads: cpu.threads.clone(), layer, polylines, n_asked: Vec::new() }
    }

    /// The segments of the next round.
    pub fn ask(&mut self) -> Option<Vec<Segment>> {
        let ask = |task: &mut [Polyline]| task.iter_mut().flat_map(Polyline::ask).collect();
        let tasks = self.polylines.par_chunks_mut(PATHS_PER_TASK);
        let questions: Vec<Vec<_>> = self.threads.install(|| tasks.map(ask).collect());
        self.n_asked = questions.iter().map(Vec::len).collect();
        Some(questions.concat()).filter(|segments| !segments.is_empty())
    }

    /// Takes the weight of each of those segments.
    pub fn decide(&mut self, mut answers: &[Option<SegmentWeight>]) {
        let shares: Vec<_> =
            self.n_asked.iter().flat_map(|&count| answers.split_off(..count)).collect();
        let decide = |(task, share): (&mut [Polyline], &[_])| {
            let mut answers = share.iter().copied();
            task.iter_mut().for_each(|polyline| polyline.decide(self.layer, &mut answers));
        };
        self.threads
            .install(|| self.polylines.par_chunks_mut(PATHS_PER_TASK).zip(shares).for_each(decide));
    }

    /// Replaces the paths of `writer`.
    pub fn finish(self, writer: &mut PathsWriter<'_>) {
        for (request_ix, Polyline { waypoints, saving, .. }) in self.polylines.iter().enumerate() {
            writer.shorten(
                request_ix,
                waypoints.iter().map(|waypoint| waypoint.point),
                *saving as u32,
            );
        }
    }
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

    fn decide(&mut self, layer: &Layer, answers: &mut impl Iterator<Item = Option<SegmentWeight>>) {
        let mut gone = std::mem::take(&mut self.proposals);
        gone.retain(|&proposal| {
            let (Proposal { ix, to }, mut costs) = (proposal, [Some(0); 2]);
            for (cost, line) in costs.iter_mut().zip(self.lines(proposal)) {
                // A path that doubles back onto itself has nothing to go straight to.
                let weight = answers.next().flatten().filter(|_| line.n_steps() > 0);
                *cost = weight.map(|weight| line.cost(weight, layer));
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
