//! Fields across links. The kernels know no links, so the start of each becomes a seed, at the cost by way
//! of that link. The field is then repaired, until no link offers less: once for each link of a path.

use pathwave_model::{Cost, FieldContents, FieldDetail, FieldPlan, FieldWords, Layer, Rect, Seed};

use super::resident::ResidentField;
use crate::{Gpu, ResidentLayer, Result};

impl ResidentField {
    /// The costs of the field of `plan` on a layer that has links. Its moves and its goals are yet to be found.
    pub async fn costs_across_links(
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        plan: &FieldPlan,
    ) -> Result<FieldWords> {
        let (contents, detail) = (FieldContents::Flows, FieldDetail::Full);
        let mut plan = FieldPlan { contents, detail, ..plan.clone() };
        let field =
            Self::build(gpu, layer, resident, std::slice::from_ref(&plan)).await?.swap_remove(0);
        let (links, far) = (layer.links().all(), plan.orientation.end());
        let ends = links.iter().flat_map(|link| [far.other(), far].map(|end| link.end(end).cell()));
        let ends = Vec::from_iter(ends);
        loop {
            let samples = field.sample(gpu, &ends).await?;
            let seeds =
                Vec::from_iter(links.iter().zip(samples.chunks(2)).filter_map(|(link, ends)| {
                    let cost = Cost(ends[1].cost?.0.saturating_add(link.cost));
                    let is_better =
                        cost <= plan.bound && ends[0].cost.is_none_or(|known| cost < known);
                    is_better.then_some(Seed { point: link.end(far.other()), cost, goal_ix: 0 })
                }));
            if seeds.is_empty() {
                return field.read(gpu).await;
            }
            let changed = Rect::coalesce(seeds.iter().map(|seed| Rect::at(seed.point)));
            plan.seeds.extend(seeds);
            plan.seeds.sort_unstable();
            plan.seeds.dedup_by_key(|seed| seed.point);
            field.repair(gpu, layer, resident, &plan, &changed).await?;
        }
    }
}
