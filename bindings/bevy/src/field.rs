//! Flow fields that follow their map.

use bevy::prelude::*;
use pathwave::{Field, FieldGrid, FieldSpec, LayerId};

use crate::engine::{Pathwave, Pending, logged};
use crate::map::{Maps, Revision, Space};
use crate::{OnMap, UnitProfile};

/// The cost and the next move from every cell to some goals: one search for a crowd of any size.
///
/// It is repaired after each edit. Like a unit, its entity may have an [`OnMap`] and a [`UnitProfile`].
#[derive(Component, Debug)]
pub struct NavField {
    spec: FieldSpec,
    asked: Option<(LayerId, Revision)>,
    pending: Option<Pending<(Field, FieldGrid)>>,
    /// It is with the engine while that repairs it.
    field: Option<Field>,
    grid: Option<FieldGrid>,
    pub(crate) map: Option<Entity>,
}

impl NavField {
    /// A field that is yet to be made. Insert another to change its goals.
    pub fn new(spec: FieldSpec) -> Self {
        Self { spec, asked: None, pending: None, field: None, grid: None, map: None }
    }

    /// What it holds for each cell, once that has been delivered.
    pub fn grid(&self) -> Option<&FieldGrid> {
        self.grid.as_ref()
    }
}

pub(crate) fn submit(
    pathwave: Res<Pathwave>,
    mut maps: Maps,
    fields: Query<(&mut NavField, Option<&OnMap>, Option<&UnitProfile>)>,
) {
    for (mut own, on, profile) in fields {
        let view = maps.find(on).and_then(|(map, _)| maps.view(map, profile, false));
        let view = view.and_then(|it| {
            if let Space::Layer(layer) = it.space { Some((layer, it)) } else { None }
        });
        if own.asked.is_some_and(|(layer, _)| Some(layer) != view.map(|it| it.0)) {
            *own = NavField::new(own.spec.clone());
        }
        let (own, Some((layer, view))) = (own.bypass_change_detection(), view) else { continue };
        let asked = Some((layer, view.revision));
        if own.pending.is_some() || own.asked == asked {
            continue;
        }
        let (old, spec) = (own.field.take(), own.spec.clone());
        let ticket = pathwave.scheduler.run(move |engine| {
            let field = match old {
                Some(mut field) => engine.repair_field(&mut field).map(|()| field)?,
                None => engine.field(layer, &spec)?,
            };
            engine.read_field(&field).map(|grid| (field, grid))
        });
        if let Some(ticket) = logged(ticket) {
            (own.pending, own.asked, own.map) =
                (Some(pathwave.pending(ticket)), asked, Some(view.map));
        }
    }
}

pub(crate) fn deliver(pathwave: Res<Pathwave>, fields: Query<&mut NavField>) {
    for mut own in fields {
        let pending = &mut own.bypass_change_detection().pending;
        if let Some(answer) = pending.as_mut().and_then(|it| pathwave.take(it)) {
            own.pending = None;
            if let Some((field, grid)) = answer {
                (own.field, own.grid) = (Some(field), Some(grid));
            }
        }
    }
}
