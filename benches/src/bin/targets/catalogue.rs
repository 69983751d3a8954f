//! The targets, as `benches/targets.toml` states them, and how a figure stands to one.

use serde::Deserialize;

use crate::figures::{Figure, Record, rounded};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    /// The start of the page, and its end.
    pub opening: String,
    pub closing: String,
    pub parts: Vec<Part>,
}

/// The targets that are measured together.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub title: String,
    pub text: String,
    pub targets: Vec<Target>,
}

#[derive(Debug, Deserialize)]
pub struct Target {
    /// That of its figure.
    pub key: String,
    pub work: String,
    #[serde(flatten)]
    pub bound: Bound,
    pub unit: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Part {
    /// Each target, with its figure if that has been measured.
    pub fn rows<'a>(
        &'a self,
        record: &'a Record,
    ) -> impl Iterator<Item = (&'a Target, Option<&'a Figure>)> {
        let figures = record.get(&self.name);
        self.targets
            .iter()
            .map(move |it| (it, figures.and_then(|figures| figures.by_key.get(&it.key))))
    }
}

impl Target {
    /// How many times better than this `figure` is. Below 1 it is short.
    pub fn margin(&self, figure: &Figure) -> f64 {
        match self.bound {
            Bound::AtLeast(least) => figure.value / least,
            Bound::AtMost(most) => most / figure.value,
        }
    }

    pub fn is_met_by(&self, figure: &Figure) -> bool {
        self.margin(figure) >= 1.0
    }

    pub fn bound_text(&self) -> String {
        match self.bound {
            Bound::AtLeast(least) => format!("≥ {}", rounded(least)),
            Bound::AtMost(most) => format!("≤ {}", rounded(most)),
        }
    }
}
