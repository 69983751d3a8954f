//! The rate of distance fields in a batch.

use anyhow::Result;
use pathwave::{Engine, FieldDetail, FieldSpec};

use crate::time;
use crate::workload::Workload;

/// A batch has this many cells in all its fields: 256 fields of 1024².
const BATCH_CELLS: u32 = 1 << 28;

/// Fields a second, left where they are made.
pub fn batch_rate(engine: &mut Engine, workload: &Workload, detail: FieldDetail) -> Result<f64> {
    let map = engine.add_map(workload.map.clone());
    let layer = engine.add_layer(map, workload.profile.clone())?;
    let n_fields = (BATCH_CELLS / (workload.map.width() * workload.map.height())).min(256) as usize;
    let specs: Vec<_> =
        goals(workload, n_fields).into_iter().map(|spec| spec.with_detail(detail)).collect();
    let (elapsed, ()) = time(3, || engine.fields(layer, &specs).map(drop))?;
    engine.remove_map(map)?;
    Ok(n_fields as f64 / elapsed.as_secs_f64())
}

/// Fields to `count` goals from all over the scenario.
pub fn goals(workload: &Workload, count: usize) -> Vec<FieldSpec> {
    workload.sample(count).iter().map(|request| FieldSpec::new(request.goals()[0])).collect()
}
