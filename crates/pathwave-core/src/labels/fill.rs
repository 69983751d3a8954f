//! Fills in the labels, a level of the hierarchy after another.

use std::mem::offset_of;
use std::ops::Range;

use pathwave_model::labels::{Hierarchy, RegionShortcuts, Shortcut, Shortcuts};

use super::banks::Banks;
use crate::budget::uniform_bytes;
use crate::device::{Dispatch, Role};
use crate::job::{Demand, Load, Pass};
use crate::shaders::labels::fill::{Member, QUADS_PER_TASK, Task, TasksHeader};
use crate::shaders::labels::{self, layout::Layout};
use crate::transfer::array_bytes;
use crate::{AdapterKind, Gpu, Result};

/// These bound the time of a workgroup, and its loops on lavapipe.
const SHORTCUTS_PER_PART: usize = 2048;
const MAX_SHORTCUTS: usize = 1 << 19;
/// The most workgroups of a dispatch.
const MAX_TASKS: usize = u16::MAX as usize;
/// About the microseconds that a submission takes, at the most.
const MAX_UNITS: f64 = 8000.0;
/// The host waits for the GPU after sending this many, as wgpu holds a copy of each until it is used.
const MAX_SHORTCUTS_IN_FLIGHT: usize = 2 * MAX_SHORTCUTS;
const HUBS_PER_TASK: u32 = 4 * QUADS_PER_TASK;
const HEADER_BYTES: u64 = size_of::<TasksHeader>() as u64;

/// Some members of a separator.
struct Part<'a> {
    /// Its level, and the parts of its separator before it. Parts of one round can be made together.
    round: (u32, usize),
    /// With the ranges of their shortcuts.
    members: Vec<Member>,
    shortcuts: &'a [Shortcut],
    label_length: u32,
}

/// What a submission has room for, or takes.
#[derive(Clone, Copy, Default)]
struct Sizes {
    n_tasks: usize,
    n_members: usize,
    n_shortcuts: usize,
}

impl Sizes {
    fn with(self, part: &Part<'_>) -> Self {
        Self {
            n_tasks: self.n_tasks + part.label_length.div_ceil(HUBS_PER_TASK) as usize,
            n_members: self.n_members + part.members.len(),
            n_shortcuts: self.n_shortcuts + part.shortcuts.len(),
        }
    }

    fn is_within(self, room: Self) -> bool {
        self.n_tasks <= room.n_tasks
            && self.n_members <= room.n_members
            && self.n_shortcuts <= room.n_shortcuts
    }

    /// The least that holds any part of `hierarchy`, times `factor`.
    fn for_parts(hierarchy: &Hierarchy, factor: usize) -> Self {
        let most_hubs = hierarchy.most_hubs as usize;
        let n_tasks =
            (factor * (1 + most_hubs.div_ceil(HUBS_PER_TASK as usize)).max(64)).min(MAX_TASKS);
        // Powers of two seldom change with an edit, so the pool has the buffers.
        let n_members = (factor * most_hubs.clamp(256, SHORTCUTS_PER_PART))
            .min(hierarchy.vertices.len())
            .next_power_of_two();
        Self { n_tasks, n_members, n_shortcuts: factor * most_hubs.max(SHORTCUTS_PER_PART) }
    }

    fn buffer_bytes(self) -> [u64; 3] {
        let tasks = HEADER_BYTES + array_bytes::<Task>(self.n_tasks);
        [tasks, array_bytes::<Member>(self.n_members), array_bytes::<Shortcut>(self.n_shortcuts)]
    }

    fn bytes(self) -> u64 {
        self.buffer_bytes().iter().sum::<u64>() + HEADER_BYTES + uniform_bytes::<Layout>()
    }
}

/// The least memory that [`fill`] needs beside the banks.
pub(super) fn least_bytes(hierarchy: &Hierarchy) -> u64 {
    Sizes::for_parts(hierarchy, 1).bytes()
}

fn parts(Shortcuts { hierarchy, regions }: &Shortcuts) -> Vec<Part<'_>> {
    let mut parts = Vec::<Part<'_>>::new();
    for (region, shortcuts) in hierarchy.regions.iter().zip(regions) {
        let RegionShortcuts { all, ends, .. } = &**shortcuts;
        let (first_part, mut part_start, mut start) = (parts.len(), 0, 0);
        for (&vertex, &end) in hierarchy.members(region).iter().zip(ends) {
            let is_full = |it: &Part<'_>| {
                ((end - part_start) as usize).max(it.members.len() + 1) > SHORTCUTS_PER_PART
            };
            if parts[first_part..].last().is_none_or(is_full) {
                let (round, label_length) =
                    ((region.branch.depth(), parts.len() - first_part), region.label_length());
                parts.push(Part { round, members: Vec::new(), shortcuts: &[], label_length });
                part_start = start;
            }
            let (part, vertex) =
                (parts.last_mut().expect("one was pushed"), &hierarchy.vertices[vertex as usize]);
            let (first_shortcut, end_shortcut) = (start - part_start, end - part_start);
            part.members.push(Member {
                label: vertex.label,
                hub_ix: vertex.hub_ix,
                first_shortcut,
                end_shortcut,
            });
            (part.shortcuts, start) = (&all[part_start as usize..end as usize], end);
        }
    }
    parts.sort_by_key(|part| part.round);
    parts
}

/// The work of `parts`: the longest of each round, and the sums of all.
fn units(parts: &[Part<'_>]) -> f64 {
    let longest =
        |round: &[Part<'_>]| round.iter().map(|it| it.shortcuts.len()).fold(16, usize::max);
    let n_sums =
        parts.iter().map(|it| it.shortcuts.len() as f64 * f64::from(it.label_length)).sum::<f64>();
    parts.chunk_by(|a, b| a.round == b.round).map(longest).sum::<usize>() as f64 * 0.2
        + n_sums * 1e-5
}

/// Starts to fill them in, and returns the number of tasks. A query checks that all were done.
pub(super) async fn fill(gpu: &mut Gpu, shortcuts: &Shortcuts, banks: &Banks) -> Result<u32> {
    let (hierarchy, parts) = (&*shortcuts.hierarchy, parts(shortcuts));
    let whole = parts.iter().fold(Sizes::default(), Sizes::with);
    let mut factor = 1;
    while !whole.is_within(Sizes::for_parts(hierarchy, factor)) {
        let larger = Sizes::for_parts(hierarchy, 2 * factor);
        if larger.n_shortcuts > MAX_SHORTCUTS
            || larger.bytes() > gpu.room().min(gpu.device.max_binding_bytes())
        {
            break;
        }
        factor *= 2;
    }
    let room = Sizes::for_parts(hierarchy, factor);
    let [task_bytes, member_bytes, shortcut_bytes] = room.buffer_bytes();
    let layout = gpu.uniform("the labels' layout", banks.layout).await?;
    let tasks = gpu.allocate("the labels' tasks", Role::Overwritten, task_bytes).await?;
    let members = gpu.allocate("the separators", Role::Overwritten, member_bytes).await?;
    let shortcuts = gpu.allocate("the shortcuts", Role::Overwritten, shortcut_bytes).await?;
    let staging = gpu.allocate("the labels' progress", Role::Staging, HEADER_BYTES).await?;
    // Idle lanes cost a software adapter as much as busy ones.
    let lanes_per_quad = if gpu.kind() == AdapterKind::Software { 2 } else { 8 };
    let (kernel, [first, second, third]) =
        (gpu.kernel(labels::fill(lanes_per_quad, hierarchy.corners().is_none()))?, &banks.each);
    let bindings =
        gpu.device.bind(&kernel, &[&layout, &tasks, &members, &shortcuts, first, second, third])?;

    let demand = |left: Range<usize>| {
        let (parts, mut sizes) = (&parts[left], Sizes::default());
        let fits = |part: &&Part<'_>| {
            sizes = sizes.with(part);
            sizes.is_within(room)
        };
        let mut count = parts.iter().take_while(fits).count();
        while count > 1 && units(&parts[..count]) > MAX_UNITS {
            count = count.div_ceil(2);
        }
        Demand {
            load: Load::Indexes,
            count: count as u32,
            units_each: units(&parts[..count]) / count as f64,
        }
    };
    gpu.write(&tasks, 0, &[TasksHeader::default()]).await?;
    let mut n_in_flight = 0;
    gpu.run(&mut Pass::new(
        parts.len(),
        demand,
        |commands, range| {
            let (mut all_tasks, mut all_members, mut all_shortcuts, mut dispatches) =
                (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for round in parts[range].chunk_by(|a, b| a.round == b.round) {
                let n_before = all_tasks.len();
                for &Part { ref members, shortcuts, label_length, .. } in round {
                    let (first_member, base) =
                        (all_members.len() as u32, all_shortcuts.len() as u32);
                    let end_member = first_member + members.len() as u32;
                    let hubs = (0..label_length).step_by(HUBS_PER_TASK as usize);
                    all_tasks.extend(hubs.map(|first_hub| Task {
                        first_member,
                        end_member,
                        first_hub,
                        label_length,
                    }));
                    all_members.extend(members.iter().map(|it| Member {
                        first_shortcut: base + it.first_shortcut,
                        end_shortcut: base + it.end_shortcut,
                        ..*it
                    }));
                    all_shortcuts.extend_from_slice(shortcuts);
                }
                dispatches.push(Dispatch::new(&kernel, (all_tasks.len() - n_before) as u32));
            }
            commands.clear_word(&tasks, offset_of!(TasksHeader, n_taken) as u64);
            commands.write(
                &tasks,
                HEADER_BYTES as usize / 4,
                bytemuck::cast_slice::<_, u32>(&all_tasks),
            );
            commands.write(&members, 0, &all_members);
            commands.write(&shortcuts, 0, &all_shortcuts);
            commands.run(&bindings, dispatches);
            banks.note_filled(commands, &tasks, offset_of!(TasksHeader, n_done) as u64);
            n_in_flight += all_shortcuts.len();
            if n_in_flight > MAX_SHORTCUTS_IN_FLIGHT {
                commands.read_back(&tasks, 0..HEADER_BYTES, &staging, None);
                n_in_flight = 0;
            }
        },
        |_, _| Ok(()),
    ))
    .await?;
    Ok(whole.n_tasks as u32)
}
