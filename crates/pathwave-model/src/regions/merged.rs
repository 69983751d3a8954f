//! The regions once links are counted.

use std::collections::BTreeMap;

use super::{Merged, Regions};
use crate::Point;
use crate::links::LinkArc;
use crate::reach::{Dag, Region};

impl Regions {
    /// Catches up with `links`.
    pub fn merge(&mut self, links: &[LinkArc]) {
        let ends = links.iter().filter_map(|link| Some([self.of(link.from)?, self.of(link.to)?]));
        let ends = Vec::from_iter(ends.filter(|[from, to]| from != to));
        let mut sizes = BTreeMap::new();
        for &Region { dag_ix, vertex } in ends.as_flattened() {
            let size = sizes.entry(dag_ix).or_insert(self.downstream[dag_ix as usize].n_vertices());
            *size = (vertex + 1).max(*size);
        }
        let (mut parts, mut arcs, mut n_vertices) = (BTreeMap::new(), Vec::new(), 0);
        for (dag_ix, size) in sizes {
            let own = self.downstream[dag_ix as usize].arcs();
            arcs.extend(own.map(|(from, to)| (n_vertices + from, n_vertices + to)));
            parts.insert(dag_ix, n_vertices..n_vertices + size);
            n_vertices += size;
        }
        let number = |region: Region| parts[&region.dag_ix].start + region.vertex;
        arcs.extend(ends.into_iter().map(|[from, to]| (number(from), number(to))));
        let (components, dag) = Dag::condense(n_vertices, arcs);
        self.merged = Merged { parts, components };
        self.downstream[self.first_shared.len() + 1] = dag;
    }

    /// The region that `on_foot` is a part of, once links are counted.
    #[inline]
    pub fn merged(&self, on_foot: Region) -> Region {
        let part = self.merged.parts.get(&on_foot.dag_ix);
        part.and_then(|it| it.clone().nth(on_foot.vertex as usize)).map_or(on_foot, |number| {
            Region {
                dag_ix: self.first_shared.len() as u32 + 1,
                vertex: self.merged.components[number as usize],
            }
        })
    }

    /// That of `point`, or `None` where the unit does not fit.
    #[inline]
    pub fn with_links(&self, point: Point) -> Option<Region> {
        self.of(point).map(|region| self.merged(region))
    }
}
