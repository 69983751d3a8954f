//! Builds indexes ahead of the batches that will need them.

use pathwave_model::{End, Goals, Query, Space};

use super::backends::{Runtime, subject};
use super::cost::Side;
use super::live::Live;
use super::offer::{Choice, Offer};
use super::processor::{Accelerator, Concurrency};
use super::solver::{Call, Role, Sample, Table};
use crate::types::{Result, Settings};

impl<G: Accelerator> Runtime<G> {
    /// Builds what an endless run of queries like `typical` would need.
    pub async fn prepare<S: Space>(
        &mut self,
        table: Table<S, G>,
        live: &Live<S>,
        settings: Settings,
        typical: Query,
    ) -> Result<()> {
        let (mut choice, goals, typical) =
            (Choice::new(table, live, settings)?, Goals::default(), [typical]);
        let mut sample = Sample::new(&typical, &goals, Role::Shared(End::Goal));
        sample.n_queries = 1e12;
        if !self.is_gpu_lent() {
            self.finish_background().await;
        }
        self.catch_up(live);
        let mut side = self.side_for_building().await?;
        // On a map that is being edited, the next batch most likely takes the same method as the last.
        let mut in_use = choice.rows.clone();
        in_use.retain(|row| {
            row.algorithm != table[0].algorithm
                && self.model.was_incumbent(subject(&row.task, live, side))
        });
        if !in_use.is_empty() {
            choice.rows = in_use;
        }
        loop {
            let best = self.best_offer(&choice, &sample, side);
            let offer @ Offer { row, fits, needs_outline, .. } = self.or_interim(&choice, best);
            let may_pass = choice.may_pass(row, table);
            if may_pass && (!fits || needs_outline) {
                if !fits || !self.outline(&choice, &offer).await {
                    choice.rule_out(row, table);
                }
                continue;
            }
            if offer.set_up > 0.0 {
                self.model.set_regret(subject(&row.task, live, side), 0.0);
            }
            self.model.set_incumbent(subject(&row.task, live, side), offer.follows_edits);
            // Small batches go to the CPU, and would take long to repay its index.
            let is_for_both = self.fixed_side().is_none() && offer.follows_edits;
            let (mut cpu, gpu) = self.contexts_at_hand(live, settings, Concurrency::Alone);
            let Some(mut gpu) = gpu.filter(|_| side == Side::Gpu) else {
                match row.cpu.call(&mut cpu, Call::BuildAll).await {
                    Err(error) if may_pass && error.is_lack_of_room() => {
                        choice.rule_out(row, table)
                    }
                    outcome => return outcome,
                }
                continue;
            };
            if is_for_both {
                _ = row.cpu.call(&mut cpu, Call::Build).await;
            }
            let built = row.gpu.call(&mut gpu, Call::BuildAll).await;
            let Err(error) = built.and(gpu.backend.finish().await) else {
                self.model.note_compiled(&row.task);
                return Ok(());
            };
            if may_pass && error.is_lack_of_room() {
                choice.rule_out(row, table);
                continue;
            }
            let error =
                gpu.backend.explain(error, || row.gpu.least_bytes(&live.space, settings, 1));
            self.recover(error).await?;
            side = Side::Cpu;
        }
    }

    /// Where an edit has dropped an index before, the next may well do so again. An interim one then
    /// serves until batches have repaid the whole.
    fn or_interim<S: Space>(&self, choice: &Choice<'_, S, G>, best: Offer<S, G>) -> Offer<S, G> {
        let subject = subject(&best.row.task, choice.live, best.side);
        let is_at_risk =
            best.bytes > 0 && self.model.was_used_before(subject, choice.live.bounds_since);
        let interim = choice.namesakes(best.row).find(|it| is_at_risk && it.role == Role::Interim);
        interim.map(|row| self.offer(choice, row, best.work, best.side)).unwrap_or(best)
    }
}
