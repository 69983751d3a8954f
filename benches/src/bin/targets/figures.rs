//! What has been measured, as `benches/figures.json` keeps it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The figures of each part, by its name.
pub type Record = BTreeMap<String, Figures>;

/// One run of one part.
#[derive(Debug, Serialize, Deserialize)]
pub struct Figures {
    pub hardware: String,
    pub by_key: BTreeMap<String, Figure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Figure {
    /// In the unit of its target.
    pub value: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remark: String,
}

impl Figures {
    pub fn add(&mut self, key: impl Into<String>, value: f64) {
        self.add_with(key, value, String::new());
    }

    pub fn add_with(&mut self, key: impl Into<String>, value: f64, remark: String) {
        let (key, value) = (key.into(), to_three_digits(value));
        eprintln!("    {key}: {value} {remark}");
        self.by_key.insert(key, Figure { value, remark });
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

fn to_three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// `value` to three significant digits, with a comma before each three.
pub fn rounded(value: f64) -> String {
    let mut text = to_three_digits(value).to_string();
    let n_whole = text.find('.').unwrap_or(text.len());
    (1..n_whole).rev().skip(2).step_by(3).for_each(|ix| text.insert(ix, ','));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits() {
        let texts = [0.36049, 2.0, 999.4, 999.6, 45_678.0, 1_234_567.0].map(rounded);
        assert_eq!(texts, ["0.36", "2", "999", "1,000", "45,700", "1,230,000"]);
    }
}
