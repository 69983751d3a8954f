//! Writes the tables of `docs/targets.md`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::catalogue::{Catalogue, Part};
use crate::figures::{Record, rounded};

pub fn write(out: &mut String, catalogue: &Catalogue, record: &Record) -> fmt::Result {
    let rows = || catalogue.parts.iter().flat_map(|part| part.rows(record));
    let n_met =
        rows().filter(|(target, figure)| figure.is_some_and(|it| target.is_met_by(it))).count();
    writeln!(out, "{}\n{n_met} of the {} targets are met.\n", catalogue.opening, rows().count())?;

    let mut parts_on = BTreeMap::<_, Vec<_>>::new();
    for (name, figures) in record {
        parts_on.entry(&figures.hardware).or_default().push(format!("`{name}`"));
    }
    for (hardware, names) in &parts_on {
        let which = if parts_on.len() == 1 { "all figures".into() } else { names.join(", ") };
        writeln!(out, "Hardware of {which}: {hardware}.\n")?;
    }
    writeln!(out, "![Each figure as a multiple of its target](targets.svg)\n")?;
    catalogue.parts.iter().try_for_each(|part| write_part(out, part, record))?;
    write!(out, "{}", catalogue.closing)
}

fn write_part(out: &mut String, part: &Part, record: &Record) -> fmt::Result {
    let has_remarks = part.rows(record).any(|(_, it)| it.is_some_and(|it| !it.remark.is_empty()));
    let (last_title, last_rule) =
        if has_remarks { (" in the same run |", " --- |") } else { ("", "") };
    writeln!(out, "## {}\n\nPart `{}`. {}", part.title, part.name, part.text)?;
    writeln!(out, "| work | unit | target | measured |{last_title}")?;
    writeln!(out, "| --- | --- | ---: | ---: |{last_rule}")?;
    for (target, figure) in part.rows(record) {
        let measured = match figure {
            Some(figure) if target.is_met_by(figure) => rounded(figure.value),
            Some(figure) => format!("**short:** {}", rounded(figure.value)),
            None => "not measured".into(),
        };
        write!(
            out,
            "| {} | {} | {} | {measured} |",
            target.work,
            target.unit,
            target.bound_text()
        )?;
        if has_remarks {
            write!(out, " {} |", figure.map_or("", |it| &it.remark))?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}
