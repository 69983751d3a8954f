//! Finds the queries that so many others share an end with that one search for all of them is faster.

use pathwave_model::{End, Goals, Groups, Query, Space};

use super::backends::Runtime;
use super::offer::{Choice, Offer};
use super::processor::Accelerator;
use super::solver::Sample;

pub(super) struct Popular {
    pub end: End,
    pub n_groups: usize,
    /// In seconds.
    saving: f64,
    /// For each query. `None` if all are.
    is_popular: Option<Vec<bool>>,
}

impl Popular {
    pub fn take_from(&self, queries: &mut Vec<Query>) -> Vec<Query> {
        match self.is_popular.as_ref().map(|it| it.iter()) {
            Some(mut each) => queries.extract_if(.., |_| each.next() == Some(&true)).collect(),
            None => std::mem::take(queries),
        }
    }
}

impl<G: Accelerator> Runtime<G> {
    /// The one of `shared` that saves the most beside `choice`, if any does, and the queries for it.
    pub(super) fn find_popular<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        shared: &[Choice<'_, S, G>],
        goals: &Goals,
        queries: &[Query],
    ) -> Option<(usize, Popular)> {
        if shared.is_empty() {
            return None;
        }
        let mut sample = Sample::new(queries, goals, choice.rows[0].role);
        let side = self.likely_offer(choice, &sample).side;
        let offers = self.offers(choice, &sample, side).filter(|it| it.fits);
        let apart = offers.min_by(|a, b| a.price().total_cmp(&b.price()))?;
        let found = shared.iter().enumerate().filter_map(|(ix, shared)| {
            Some((ix, self.popular_for(shared, &apart, &mut sample, goals, queries)?))
        });
        found.max_by(|a, b| a.1.saving.total_cmp(&b.1.saving))
    }

    /// Those of `queries` that `shared` answers sooner than `apart` does.
    fn popular_for<S: Space>(
        &self,
        shared: &Choice<'_, S, G>,
        apart: &Offer<S, G>,
        sample: &mut Sample<'_>,
        goals: &Goals,
        queries: &[Query],
    ) -> Option<Popular> {
        let (end, n_queries) = (shared.rows[0].role.shared_end()?, queries.len() as f64);
        let [following, first] = [0.0, 1.0].map(|n_groups| {
            sample.n_groups = n_groups;
            self.best_offer(shared, sample, apart.side).forecast.time
        });
        // What each query gains by following a field, and how many it takes to repay one.
        let gain = (apart.forecast.time.busy + apart.unpaid() - following.busy) / n_queries;
        let least = (first.busy - following.busy) / gain;
        if first.total() >= apart.price() || gain <= 0.0 {
            return None;
        }
        let n_groups = shared.rows[0].method.n_groups(&shared.live.space, goals, queries);
        if let Some(n_groups) = n_groups.filter(|&count| count as f64 * least <= n_queries) {
            let saving = (n_queries - n_groups as f64 * least) * gain - first.latency
                + apart.forecast.time.latency;
            return (saving > 0.0).then_some(Popular { end, n_groups, saving, is_popular: None });
        }
        // Grouping all would show in the time of a fast batch, and a group that matters shows in a sample.
        let stride = (least as usize / 8) | 1;
        if stride > 2 {
            let some = Vec::from_iter(queries.iter().step_by(stride).copied());
            if Groups::new(&some, goals, end).sizes().iter().all(|&size| size < 3) {
                return None;
            }
        }
        let groups = Groups::new(queries, goals, end);
        let sizes = groups.sizes();
        let is_popular = |size: usize| size > 1 && size as f64 >= least;
        let popular = sizes.iter().filter(|&&size| is_popular(size));
        let (n_groups, saving) = (
            popular.clone().count(),
            popular.map(|&size| (size as f64 - least) * gain).sum::<f64>(),
        );
        let are_all = n_groups == sizes.len();
        let saving =
            saving - first.latency + if are_all { apart.forecast.time.latency } else { 0.0 };
        let each = || groups.group_ixs.iter().map(|&ix| is_popular(sizes[ix as usize])).collect();
        (saving > 0.0).then(|| Popular { end, n_groups, saving, is_popular: (!are_all).then(each) })
    }
}
