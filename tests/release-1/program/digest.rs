//! Hashes of contents, the same on every platform: 64-bit FNV-1a over little-endian words.

use pathwave::*;

use crate::scene::{SIDES, cells};

const HASHES: &str = include_str!("../data/hashes.txt");

/// Panics unless `answer` has the hash that is stored under `name`.
#[track_caller]
pub fn check(name: &str, answer: &(impl Contents + ?Sized)) {
    let mut words = Vec::new();
    answer.write(&mut words);
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    let stored = HASHES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    assert_eq!(Some(&*format!("{hash:016x}")), stored, "`{name}` differs from the first release");
}

/// A value that can be spelled out as words, through its public methods alone.
pub trait Contents {
    fn write(&self, words: &mut Vec<u64>);
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Contents for $type {
            fn write(&self, words: &mut Vec<u64>) {
                words.push(*self as u64);
            }
        }
    )+};
}
integers!(bool, u8, u32, u64, usize, i32, i64);

/// The contents of each type are those of an expression.
macro_rules! contents {
    ($($type:ty: |$value:ident| $parts:expr;)+) => {$(
        impl Contents for $type {
            fn write(&self, words: &mut Vec<u64>) {
                let $value = self;
                $parts.write(words);
            }
        }
    )+};
}

contents! {
    f64: |number| number.to_bits();
    Cell: |cell| (cell.x, cell.y);
    Cost: |cost| cost.0;
    NodeId: |node| node.0;
    Scent: |scent| scent.to_bits();
    Status: |status| status.name().as_bytes();
    Agent: |agent| (agent.position().to_vec(), agent.cell());
    Path<'_>: |path| (
        (path.status(), path.cost(), path.is_whole()),
        path.turning_points().collect::<Vec<_>>(),
        path.cells().collect::<Vec<_>>(),
    );
    Paths: |paths| paths.iter().collect::<Vec<_>>();
    Route<'_>: |route| (route.status(), route.cost(), route.nodes().to_vec());
    Routes: |routes| routes.iter().collect::<Vec<_>>();
    Flow: |flow| match *flow {
        Flow::Unreached => (0, None),
        Flow::Arrived => (1, None),
        Flow::Toward(next) => (2, Some(next)),
    };
    FieldSample: |sample| (sample.flow, sample.cost, sample.goal);
    FieldGrid: |grid| (
        grid.width(),
        cells(grid.width(), grid.height()).map(|cell| grid.sample(cell)).collect::<Vec<_>>(),
    );
    AbstractGraph: |graph| (graph.pitch, graph.entrances.clone(), graph.arcs.clone());
    Map: |map| (
        map.width(),
        cells(map.width(), map.height())
            .map(|cell| {
                let closed = SIDES.map(|side| map.is_closed(cell, side));
                (map.terrain(cell).map(|terrain| terrain.0), closed.to_vec())
            })
            .collect::<Vec<_>>(),
    );
    DiagonalRule: |rule| match rule {
        DiagonalRule::BothFree => 0,
        DiagonalRule::OneFree => 1,
        DiagonalRule::Always => 2,
        DiagonalRule::Never => 3,
    };
    Weight: |weight| weight.factor().map(std::num::NonZeroU8::get);
    Profile: |profile| (
        (0..=255).map(|terrain| profile.weight(Terrain(terrain))).collect::<Vec<_>>(),
        (profile.unit_size(), profile.diagonal_rule()),
        (profile.step_costs().straight(), profile.step_costs().diagonal()),
    );
}

impl<T: Contents> Contents for [T] {
    fn write(&self, words: &mut Vec<u64>) {
        self.len().write(words);
        self.iter().for_each(|item| item.write(words));
    }
}

impl<T: Contents> Contents for Vec<T> {
    fn write(&self, words: &mut Vec<u64>) {
        self.as_slice().write(words);
    }
}

impl<T: Contents> Contents for Option<T> {
    fn write(&self, words: &mut Vec<u64>) {
        self.as_slice().write(words);
    }
}

impl<A: Contents, B: Contents> Contents for (A, B) {
    fn write(&self, words: &mut Vec<u64>) {
        self.0.write(words);
        self.1.write(words);
    }
}

impl<A: Contents, B: Contents, C: Contents> Contents for (A, B, C) {
    fn write(&self, words: &mut Vec<u64>) {
        self.0.write(words);
        self.1.write(words);
        self.2.write(words);
    }
}
