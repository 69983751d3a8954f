//! The substeps of a crowd that keeps apart. The rules are in the model's `crowd`.

use bytemuck::Zeroable;
use multiversion::multiversion;
use pathwave_model::crowd::{
    Body, COARSE_SHIFT, Disc, Grid, Motion, N_ITERATIONS, N_NEIGHBOURS, NO_KEY, Phase, SLOT_BITS,
    Scene, Steering, Substeps, Upload, Xy,
};
use rayon::prelude::*;

use crate::cpu::Cpu;

/// Enough agents to be worth a thread.
const CHUNK: usize = 512;
/// So many candidates are looked at together.
const WINDOW: usize = 8;
/// Of more candidates in range, the nearest are selected rather than counted out.
const MOST_TO_RANK: usize = 48;

/// The bodies of a crowd in host memory. They stay sorted, as few change their buckets in a substep.
#[derive(Debug, Default)]
pub struct Bodies {
    /// For each slot, its place.
    places: Vec<u32>,
    /// For each bucket, its first place.
    firsts: Vec<u32>,
    /// The rest are by place.
    bodies: Vec<Body>,
    older: Vec<Body>,
    /// For each place, the one before the sort.
    sources: Vec<u32>,
    buckets: Vec<u32>,
    /// These four are padded by a window.
    slots: Vec<u32>,
    xs: Vec<i32>,
    ys: Vec<i32>,
    radii: Vec<i32>,
    discs: Vec<Disc>,
    motions: Vec<Motion>,
    ends: [Vec<Xy>; 2],
}

/// What a search for neighbours reads.
struct Sorted<'a> {
    grid: Grid,
    places: &'a [u32],
    firsts: &'a [u32],
    slots: &'a [u32],
    xs: &'a [i32],
    ys: &'a [i32],
    radii: &'a [i32],
}

impl Bodies {
    /// From one for each slot.
    pub fn new(bodies: Vec<Body>) -> Self {
        let places = Vec::from_iter(0..bodies.len() as u32);
        Self { slots: places.clone(), places, bodies, ..Self::default() }
    }

    /// Those in `slots`.
    pub fn read(&self, slots: &[u32]) -> Vec<Body> {
        slots.iter().map(|&slot| self.bodies[self.places[slot as usize] as usize]).collect()
    }

    /// One for each slot.
    pub fn read_all(&self) -> Vec<Body> {
        self.places.iter().map(|&place| self.bodies[place as usize]).collect()
    }

    /// Takes in `upload`.
    pub fn update(&mut self, upload: &Upload<'_>) {
        let new = self.places.len() as u32..upload.n_slots as u32;
        self.slots.truncate(self.places.len());
        self.slots.extend(new.clone());
        self.places.extend(new);
        self.bodies.resize(upload.n_slots, Body::zeroed());
        for (&slot, &body) in upload.slots.iter().zip(&upload.bodies) {
            self.bodies[self.places[slot as usize] as usize] = body;
        }
    }

    /// Takes `substeps`, and returns the slots of those who are then astray.
    pub fn step(&mut self, cpu: &Cpu, scene: Scene<'_>, substeps: Substeps) -> Vec<u32> {
        let is_small = self.bodies.len() <= CHUNK;
        let mut work = || {
            let mut clocks = (0..).map(|nth| substeps.first_clock.wrapping_add(nth));
            for _ in 0..substeps.n_steps {
                let places = self.places.iter().take_while(|_| substeps.n_per_step > 1);
                let origins = Vec::from_iter(places.map(|&it| self.bodies[it as usize].position));
                for clock in clocks.by_ref().take(substeps.n_per_step as usize) {
                    self.substep(scene, substeps, clock, &origins);
                }
            }
        };
        if is_small {
            work()
        } else {
            cpu.threads.install(work)
        }
        let astray = self.bodies.iter().zip(&self.slots).filter(|it| it.0.phase == Phase::ASTRAY);
        astray.map(|it| *it.1).collect()
    }

    /// `origins` are where each slot's step began, unless this is its only substep.
    fn substep(&mut self, scene: Scene<'_>, substeps: Substeps, clock: u32, origins: &[Xy]) {
        let n_agents = self.sort(substeps.grid, clock);
        let Self {
            places,
            firsts,
            bodies,
            older,
            sources,
            slots,
            xs,
            ys,
            radii,
            discs,
            motions,
            ends,
            ..
        } = self;
        std::mem::swap(bodies, older);
        bodies.resize(older.len(), Body::zeroed());
        discs.resize(older.len(), Disc::zeroed());
        motions.resize(n_agents, Motion::default());
        ends.iter_mut().for_each(|it| it.resize(n_agents, Xy::default()));

        share_out(
            bodies.chunks_mut(CHUNK).zip(discs.chunks_mut(CHUNK)),
            |first, (bodies, discs)| {
                take_aim(scene, clock, older, [&sources[first..], &slots[first..]], bodies, discs)
            },
        );
        let sorted = Sorted { grid: substeps.grid, places, firsts, slots, xs, ys, radii };
        let (steering, bodies) =
            (Steering { scene, substeps, clock, discs }, &mut bodies[..n_agents]);
        let chunks = bodies.chunks_mut(CHUNK).zip(motions.chunks_mut(CHUNK));
        share_out(chunks.zip(ends[0].chunks_mut(CHUNK)), |first, ((bodies, motions), ends)| {
            steer(steering, &sorted, first, bodies, motions, ends)
        });
        for _ in 0..N_ITERATIONS {
            let [before, after] = &mut *ends;
            share_out(after.chunks_mut(CHUNK), |first, after| {
                separate(motions, before, first, after)
            });
            ends.swap(0, 1);
        }
        share_out(bodies.chunks_mut(CHUNK), |first, bodies| {
            for (body, place) in bodies.iter_mut().zip(first..) {
                let origin = origins.get(slots[place] as usize).copied();
                body.finish(scene.ground, origin.unwrap_or(body.position), ends[0][place]);
            }
        });
    }

    /// The counting sort, of all but the bodies themselves. Returns the number of agents, who come first.
    fn sort(&mut self, grid: Grid, clock: u32) -> usize {
        let Self { places, firsts, bodies, sources, buckets, slots, xs, ys, radii, .. } = self;
        let (unseen, vacant) = (grid.n_buckets(), grid.n_buckets() + 1);
        let bucket =
            |it: &Body| if it.phase == Phase::VACANT { vacant } else { grid.bucket(it.position) };
        buckets.clear();
        buckets.extend(bodies.iter().map(bucket));
        let count = |buckets: &[u32], counts: &mut Vec<u32>| {
            counts.clear();
            counts.resize(vacant as usize + 1, 0);
            buckets.iter().for_each(|&bucket| counts[bucket as usize] += 1);
        };
        count(buckets, firsts);
        if firsts[..unseen as usize].iter().fold(0, |most, &it| it.max(most)) > grid.most_seen {
            for (bucket, &slot) in buckets.iter_mut().zip(&*slots).filter(|it| *it.0 != vacant) {
                let is_seen = grid.is_seen(slot, firsts[*bucket as usize], clock);
                *bucket = if is_seen { *bucket } else { unseen };
            }
            count(buckets, firsts);
        }
        let mut sum = 0;
        firsts.iter_mut().for_each(|it| (sum, *it) = (sum + *it, sum + *it));

        let (older_slots, n_padded) = (slots.clone(), bodies.len() + WINDOW);
        [&mut *slots, sources].into_iter().for_each(|it| it.resize(n_padded, 0));
        [&mut *xs, ys, radii].into_iter().for_each(|it| it.resize(n_padded, 0));
        for (source, ((body, &bucket), slot)) in
            (0..).zip(bodies.iter().zip(&*buckets).zip(older_slots))
        {
            let first = &mut firsts[bucket as usize];
            *first -= 1;
            places[slot as usize] = *first;
            let ix = *first as usize;
            (sources[ix], slots[ix], radii[ix]) = (source, slot, body.radius >> COARSE_SHIFT);
            (xs[ix], ys[ix]) = (body.position.x, body.position.y);
        }
        firsts[vacant as usize] as usize
    }
}

/// Gives `work` each of `chunks`, with the index of its first agent.
fn share_out<T: Send>(chunks: impl Iterator<Item = T>, work: impl Fn(usize, T) + Sync) {
    let chunks = Vec::from_iter((0..).step_by(CHUNK).zip(chunks));
    if chunks.len() == 1 {
        chunks.into_iter().for_each(|(first, chunk)| work(first, chunk));
    } else {
        chunks.into_par_iter().for_each(|(first, chunk)| work(first, chunk));
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn take_aim(
    scene: Scene<'_>,
    clock: u32,
    older: &[Body],
    sorted: [&[u32]; 2],
    bodies: &mut [Body],
    discs: &mut [Disc],
) {
    let [sources, slots] = sorted;
    bodies.iter_mut().zip(sources).for_each(|(body, &source)| *body = older[source as usize]);
    for ((body, disc), &slot) in bodies.iter_mut().zip(discs).zip(slots) {
        scene.take_aim(body, clock);
        *disc = Disc::of(body, slot, clock);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn steer(
    steering: Steering<'_>,
    sorted: &Sorted<'_>,
    first: usize,
    bodies: &mut [Body],
    motions: &mut [Motion],
    ends: &mut [Xy],
) {
    let mut keys = Vec::new();
    for (((body, motion), end), place) in bodies.iter_mut().zip(motions).zip(ends).zip(first..) {
        let near = sorted.neighbours(place, &mut keys);
        *end = steering.steer(body, sorted.slots[place], place, near, motion);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn separate(motions: &[Motion], before: &[Xy], first: usize, after: &mut [Xy]) {
    for ((after, motion), &end) in after.iter_mut().zip(&motions[first..]).zip(&before[first..]) {
        *after = motion.separate(end, before);
    }
}

impl Sorted<'_> {
    /// The places of those that the agent at `place` heeds. They are left in `keys`.
    #[inline(always)]
    fn neighbours<'k>(&self, place: usize, keys: &'k mut Vec<u32>) -> &'k [u32] {
        let (n_buckets, mut n_keys) = (self.grid.n_buckets(), 0);
        let first = |bucket: u32| self.firsts[bucket as usize] as usize;
        for bucket in self.grid.around(Xy { x: self.xs[place], y: self.ys[place] }) {
            self.add_keys(
                place,
                first(bucket),
                first(n_buckets.min(bucket + 3)),
                keys,
                &mut n_keys,
            );
            if bucket + 3 > n_buckets {
                self.add_keys(place, 0, first(bucket + 3 - n_buckets), keys, &mut n_keys);
            }
        }
        if n_keys > MOST_TO_RANK {
            keys[..n_keys].select_nth_unstable(N_NEIGHBOURS);
        } else if n_keys > N_NEIGHBOURS {
            keep_least(keys, n_keys);
        }
        let near = &mut keys[..n_keys.min(N_NEIGHBOURS)];
        near.iter_mut().for_each(|it| *it = self.places[*it as usize % (1 << SLOT_BITS)]);
        near
    }

    /// Adds the keys of those from `first` to `end` that are in range.
    #[inline(always)]
    fn add_keys(
        &self,
        place: usize,
        first: usize,
        end: usize,
        keys: &mut Vec<u32>,
        n_keys: &mut usize,
    ) {
        let (position, radius) = (Xy { x: self.xs[place], y: self.ys[place] }, self.radii[place]);
        if keys.len() < *n_keys + (end - first) + WINDOW {
            keys.resize(*n_keys + (end - first) + WINDOW, NO_KEY);
        }
        for first in (first..end).step_by(WINDOW) {
            let (xs, ys) = (window(self.xs, first), window(self.ys, first));
            let (radii, slots) = (window(self.radii, first), window(self.slots, first));
            let mut found = [NO_KEY; WINDOW];
            for ix in 0..WINDOW {
                let offset = position.offset_to(Xy { x: xs[ix], y: ys[ix] });
                let key = self.grid.key(offset, [radius, radii[ix]], slots[ix]);
                let is_other =
                    ((ix as u32) < (end - first) as u32) & (slots[ix] != self.slots[place]);
                found[ix] = if is_other { key } else { NO_KEY };
            }
            let (room, mut n_found) = (&mut keys[*n_keys..][..WINDOW], 0);
            for key in found {
                room[n_found % WINDOW] = key;
                n_found += usize::from(key != NO_KEY);
            }
            *n_keys += n_found;
        }
    }
}

#[inline(always)]
fn window<T>(values: &[T], first: usize) -> &[T; WINDOW] {
    values[first..].first_chunk().expect("they are padded")
}

/// Puts the least of `n_keys` first. Counting the lesser ones for each takes no branch that could be mispredicted.
#[inline(always)]
fn keep_least(keys: &mut [u32], n_keys: usize) {
    let mut by_rank = [NO_KEY; 64];
    for first in (0..n_keys).step_by(WINDOW) {
        let (own, mut ranks) = (window(keys, first), [0_u32; WINDOW]);
        for &other in &keys[..n_keys] {
            (0..WINDOW).for_each(|ix| ranks[ix] += u32::from(other < own[ix]));
        }
        (0..WINDOW.min(n_keys - first)).for_each(|ix| by_rank[ranks[ix] as usize % 64] = own[ix]);
    }
    keys[..N_NEIGHBOURS].copy_from_slice(&by_rank[..N_NEIGHBOURS]);
}
