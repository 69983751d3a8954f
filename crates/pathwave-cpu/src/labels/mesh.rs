//! One query on a mesh, whose ends join the network at the corners that they see.

use multiversion::multiversion;
use pathwave_model::labels::Vertex;
use pathwave_model::mesh::{Join, NavMesh};
use pathwave_model::{Batch, Cost, Goals, Query, Status, UNREACHED};

use super::meet::End;
use super::query::Reader;
use super::table::{Labels, Tie};
use crate::cpu::Cpu;

impl<T: Tie> Labels<T> {
    /// Answers `batch`, if these are the labels of `mesh`.
    pub fn solve_on_mesh(&self, cpu: &Cpu, mesh: &NavMesh, batch: &Batch) {
        let queries = batch.queries();
        cpu.answer_each(
            queries,
            &batch.sink,
            |(join, reader): &mut (Join, Reader), ix, (writer, place)| {
                let query = &queries[ix];
                mesh.join(self.hierarchy.network.windows.as_ref(), &batch.goals, query, join);
                match answer(self, mesh, join, &batch.goals, query, reader) {
                    Some(cost) => writer.answer(place, Status::Found, cost, &reader.trail.points),
                    None => join.direct.into_iter().for_each(|it| it.answer(query, writer, place)),
                }
                std::mem::take(&mut reader.trail.n_steps)
            },
        );
    }
}

/// Leaves the path in the reader's trail, if one by way of corners wins.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn answer<T: Tie>(
    labels: &Labels<T>,
    mesh: &NavMesh,
    join: &Join,
    goals: &Goals,
    query: &Query,
    reader: &mut Reader,
) -> Option<Cost> {
    let (Reader { ends, hubs, trail }, vertices) = (reader, &labels.hierarchy.vertices);
    let end = |vertex: u32, cost: u32, goal, rest| {
        let Vertex { label, branch, .. } = vertices[vertex as usize];
        End {
            vertex,
            label,
            branch,
            cost,
            goal,
            estimate: cost.saturating_add(rest),
            total: UNREACHED,
        }
    };
    let lasts = if join.firsts.is_empty() { &[] } else { join.lasts(goals, query) };
    ends.firsts.clear();
    ends.firsts.extend(
        join.firsts
            .iter()
            .map(|it| end(it.corner, it.cost, query.start, join.bound_from(mesh, it.corner))),
    );
    ends.lasts.clear();
    ends.lasts.extend(
        lasts.iter().map(|it| end(it.vertex, it.cost, it.goal, join.bound_to(mesh, it.vertex))),
    );
    trail.n_steps += (1 + ends.firsts.len() + ends.lasts.len()) as u64;
    let cost =
        Some(labels.meet(ends, join.bound(query) + 1)).filter(|&it| it <= join.bound(query))?;

    ends.firsts.retain(|it| it.total == cost);
    let mut n_arcs = |first: &End| match ends.firsts.len() {
        1 => 0,
        _ => labels.find_hubs(
            &vertices[first.vertex as usize],
            cost - first.cost,
            0,
            &mut ends.lasts.clone(),
            hubs,
        ),
    };
    let first = ends.firsts.iter().min_by_key(|it| (n_arcs(it), it.vertex))?;
    // It begins with a point that no corner has.
    trail.restart(bytemuck::cast(u32::MAX >> 1), usize::MAX);
    labels.walk(first.vertex, cost - first.cost, &mut ends.lasts, hubs, trail);
    Some(Cost(cost))
}
