//! Measures Pathwave against its targets, and writes `docs/targets.md` and its chart.
//!
//! `benches/targets.toml` states the targets. `benches/figures.json` keeps the last figures of each part, so
//! that one part can be measured again and the rest kept.

mod any_angle;
mod catalogue;
mod chart;
mod crowds;
mod figures;
mod frames;
mod hexagons;
mod inputs;
mod labels;
mod many;
mod numpy;
mod page;
mod roads;
mod searches;
mod surface;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pathwave::{Device, DeviceKind};

use catalogue::Catalogue;
use figures::{Figures, Record};
use inputs::Inputs;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const TARGETS: &str = "benches/targets.toml";
const FIGURES: &str = "benches/figures.json";

type Measure = fn(&Inputs, &mut Figures) -> Result<()>;

const PARTS: [(&str, Measure); 11] = [
    ("labels", labels::measure),
    ("roads", roads::measure),
    ("frames", frames::measure),
    ("weights", searches::on_weights),
    ("memory", searches::in_a_small_budget),
    ("many", many::measure),
    ("surface", surface::measure),
    ("any-angle", any_angle::measure),
    ("hexagons", hexagons::measure),
    ("crowds", crowds::measure),
    ("numpy", numpy::measure),
];

#[derive(Debug, Parser)]
#[command(about = "Measures Pathwave against its targets, and writes docs/targets.md")]
struct Args {
    /// The parts to measure [default: all]
    #[arg(value_parser = PARTS.map(|(name, _)| name))]
    parts: Vec<String>,
    /// Measure nothing, and write the page from the figures that are kept
    #[arg(long, conflicts_with = "parts")]
    page_only: bool,
    /// The checkout whose files are read and written
    #[arg(long, default_value = PROJECT, hide_default_value = true)]
    project: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
}

fn main() -> Result<()> {
    env_logger::init();
    let Args { parts, page_only, project, inputs } = Args::parse();
    let ((catalogue, mut record), mut failed) = (read(&project)?, Vec::new());
    let is_asked =
        |name: &str| !page_only && (parts.is_empty() || parts.iter().any(|it| it == name));
    for (name, measure) in PARTS.into_iter().filter(|(name, _)| is_asked(name)) {
        let (mut figures, began) =
            (Figures { hardware: hardware()?, by_key: BTreeMap::new() }, Instant::now());
        eprintln!("{name}");
        if let Err(error) = measure(&inputs, &mut figures) {
            eprintln!("    failed: {error:#}");
            failed.push(name);
            continue;
        }
        eprintln!("    took {:.0?}", began.elapsed());
        record.insert(name.into(), figures);
        fs::write(project.join(FIGURES), serde_json::to_string_pretty(&record)? + "\n")?;
    }
    for (file, text) in documents(&catalogue, &record)? {
        fs::write(project.join(file), text).context(file)?;
    }
    ensure!(failed.is_empty(), "these parts keep their older figures: {}", failed.join(", "));
    Ok(())
}

fn read(project: &Path) -> Result<(Catalogue, Record)> {
    let text = |file: &'static str| fs::read_to_string(project.join(file)).context(file);
    Ok((
        toml::from_str(&text(TARGETS)?).context(TARGETS)?,
        serde_json::from_str(&text(FIGURES)?).context(FIGURES)?,
    ))
}

/// Each file that is generated, and its text.
fn documents(catalogue: &Catalogue, record: &Record) -> Result<[(&'static str, String); 2]> {
    let (mut page, mut chart) = (String::new(), String::new());
    page::write(&mut page, catalogue, record)?;
    chart::write(&mut chart, catalogue, record)?;
    Ok([("docs/targets.md", page), ("docs/targets.svg", chart)])
}

fn hardware() -> Result<String> {
    let gpu = pathwave::gpus().into_iter().next().filter(|it| it.kind != DeviceKind::SoftwareGpu);
    let Device { name, api, driver, .. } = gpu.context("the targets need a hardware GPU")?;
    // Only Linux names its CPU in a file.
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let (n_threads, cpu) = (rayon::current_num_threads(), model.map_or("CPU", |it| it.1));
    Ok(format!("{name} ({api}, {driver}), and {n_threads} threads of {cpu}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_has_targets() {
        let (catalogue, _) = read(PROJECT.as_ref()).unwrap();
        let names = Vec::from_iter(catalogue.parts.iter().map(|part| &part.name));
        assert_eq!(names, PARTS.map(|(name, _)| name));
    }

    #[test]
    fn the_page_and_the_chart_show_the_figures_that_are_kept() {
        let (catalogue, record) = read(PROJECT.as_ref()).unwrap();
        for (file, text) in documents(&catalogue, &record).unwrap() {
            let found = fs::read_to_string(Path::new(PROJECT).join(file)).unwrap();
            assert!(found.lines().eq(text.lines()), "{file} is stale: run `targets --page-only`");
        }
    }
}
