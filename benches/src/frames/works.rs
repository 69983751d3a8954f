//! The edits of a game.

use std::collections::VecDeque;

use anyhow::Result;
use pathwave::{Cell, Edit, Map, Terrain};
use pathwave_model::apply_edits;
use pathwave_tests::generate::Dice;

use crate::workload::Workload;

pub struct Works<'a> {
    workload: &'a Workload,
    pub ground: Map,
    /// The edits that take walls away again, oldest first.
    undoing: VecDeque<Edit>,
    dice: Dice,
}

impl<'a> Works<'a> {
    pub fn new(workload: &'a Workload) -> Self {
        Self {
            workload,
            ground: workload.map.clone(),
            undoing: VecDeque::new(),
            dice: Dice::new(1),
        }
    }

    /// Ten edits anywhere, which are never taken back.
    pub fn rubble(&mut self) -> Vec<Edit> {
        self.workload.ten_edits(&mut self.dice).into()
    }

    /// Walls in squares of 8 x 8 cells that have one weight, and clears the oldest, ten in all. A wall stands for
    /// `n_rounds` of this.
    pub fn roadworks(&mut self, n_rounds: usize) -> Result<Vec<Edit>> {
        let Self { workload, ground, undoing, dice } = self;
        let n_due = (undoing.len() + 5).saturating_sub(5 * n_rounds.max(1));
        let mut edits = Vec::from_iter(undoing.drain(..n_due));
        let weight = |cell: Cell| {
            Some((workload.profile.weight(ground.terrain(cell)?).factor()?, ground.weight(cell)))
        };
        let is_open = |&at: &Cell| {
            let is_alike = |ix| weight(Cell::new(at.x + ix % 8, at.y + ix / 8)) == weight(at);
            weight(at).is_some() && (0..64).all(is_alike)
        };
        for _ in 0..5 {
            let Some(at) = (0..1000).map(|_| dice.cell(ground)).find(is_open) else { continue };
            let opposite = Cell::new(at.x + 7, at.y + 7);
            edits.push(Edit::fill(at, opposite, Terrain::WALL));
            undoing.push_back(workload.fill_like(at, at, opposite));
        }
        apply_edits(ground, &edits)?;
        Ok(edits)
    }
}
