//! Profiles as TOML.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use pathwave_model::{DiagonalRule, LinkKind, Profile, StepCosts, Terrain, Weight};
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::files::Files;
use crate::lines::{excerpt, read_text};
use crate::maps::{Spelling, UNKNOWN};
use crate::{FileError, MapFile};

const MAX_FILE_BYTES: u64 = 1 << 16;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    #[serde(alias = "unit-size")]
    unit_size: Option<Spanned<Value>>,
    diagonal: Option<Spanned<String>>,
    #[serde(alias = "step-costs")]
    step_costs: Option<Spanned<[Value; 2]>>,
    #[serde(alias = "link-kinds")]
    link_kinds: Option<Spanned<Vec<Value>>>,
    #[serde(default)]
    weights: BTreeMap<String, Spanned<Value>>,
}

/// The profile of `map`, changed by what a TOML file says.
///
/// ```toml
/// unit_size = 2
/// diagonal = "one-free"
/// step_costs = [10, 14]
/// link_kinds = [0, 2]
///
/// [weights]
/// W = 3
/// S = "blocked"
/// ```
///
/// # Errors
/// If the file cannot be read or understood.
pub fn read_profile(path: impl AsRef<Path>, map: &MapFile) -> Result<Profile, FileError> {
    ProfileFile::read(&Files::OnDisk, path.as_ref())?.apply(map)
}

/// A profile that has been parsed, and waits for its map.
pub(crate) struct ProfileFile {
    path: PathBuf,
    text: String,
    description: Description,
}

impl ProfileFile {
    pub fn read(files: &Files, path: &Path) -> Result<Self, FileError> {
        let text = read_text(files, path, MAX_FILE_BYTES)?;
        let description = toml::from_str(&text).map_err(|error| {
            FileError::at_offset(
                path,
                &text,
                error.span().unwrap_or_default().start,
                error.message(),
            )
        })?;
        Ok(Self { path: path.into(), text, description })
    }

    /// The characters that it gives a weight, or blocks.
    pub fn characters(&self) -> Vec<u8> {
        let keys = self.description.weights.keys();
        keys.filter_map(|key| terrains(key, Spelling::Characters).ok()).flatten().collect()
    }

    pub fn apply(self, map: &MapFile) -> Result<Profile, FileError> {
        let Self { path, text, description } = self;
        description
            .apply(map)
            .map_err(|(offset, cause)| FileError::at_offset(&path, &text, offset, cause))
    }
}

/// What `read` makes of `value`, or where in the file it failed and why.
fn located<T, U>(
    value: &Spanned<T>,
    read: impl FnOnce(&T) -> Result<U, String>,
) -> Result<U, (usize, String)> {
    read(value.get_ref()).map_err(|cause| (value.span().start, cause))
}

impl Description {
    fn apply(self, map: &MapFile) -> Result<Profile, (usize, String)> {
        let mut profile = map.profile.clone();
        if let Some(size) = &self.unit_size {
            profile = located(size, |size| {
                profile.with_unit_size(whole(size)?).map_err(|error| error.to_string())
            })?;
        }
        if let Some(rule) = &self.diagonal {
            profile = profile.with_diagonal_rule(located(rule, |name| diagonal_rule(name))?);
        }
        if let Some(costs) = &self.step_costs {
            let read = |[straight, diagonal]: &[Value; 2]| {
                StepCosts::new(whole(straight)?, whole(diagonal)?)
                    .map_err(|error| error.to_string())
            };
            profile = profile.with_step_costs(located(costs, read)?);
        }
        if let Some(kinds) = &self.link_kinds {
            let kind = |value| {
                let number = whole(value).ok().and_then(|it| it.try_into().ok());
                number.map(LinkKind).ok_or_else(|| "a kind of link must be 0 to 255".into())
            };
            profile = profile.with_link_kinds(located(kinds, |_| {
                kinds.get_ref().iter().map(kind).collect::<Result<Vec<_>, _>>()
            })?);
        }
        if let Some(first) = self.weights.values().map(|it| it.span().start).min()
            && map.map.scale().is_some()
        {
            let cause =
                "[weights] is for terrains up to 255, and this map has wide weights instead";
            return Err((first, cause.into()));
        }
        let entry = |(key, value): (&String, _)| {
            located(value, |value| Ok((terrains(key, map.spelling)?, weight(value)?)))
        };
        let mut weights = self
            .weights
            .iter()
            .map(|it| Ok((entry(it)?, it.1.span().start)))
            .collect::<Result<Vec<_>, _>>()?;
        weights.sort_by_key(|((terrains, _), offset)| (std::cmp::Reverse(terrains.len()), *offset));
        let weigh = |profile: Profile, ((terrains, weight), _): ((RangeInclusive<u8>, _), _)| {
            terrains.fold(profile, |profile, kind| profile.with_weight(Terrain(kind), weight))
        };
        Ok(weights.into_iter().fold(profile, weigh))
    }
}

fn whole(value: &Value) -> Result<u32, String> {
    let number =
        value.as_integer().or(value.as_float().filter(|it| it.fract() == 0.0).map(|it| it as i64));
    number
        .and_then(|it| it.try_into().ok())
        .ok_or_else(|| "expected a whole number that is not negative".into())
}

fn diagonal_rule(name: &str) -> Result<DiagonalRule, String> {
    let spelling = name.to_lowercase().replace('_', "-");
    let named = DiagonalRule::NAMED.into_iter().find(|(known, _)| *known == spelling);
    named.map(|(_, rule)| rule).ok_or_else(|| {
        format!("diagonal must be both-free, one-free, always or never, not `{}`", excerpt(name))
    })
}

fn weight(value: &Value) -> Result<Weight, String> {
    let is_blocked = value.as_str().is_some_and(|word| word.eq_ignore_ascii_case("blocked"));
    let factor =
        if is_blocked { Some(0) } else { whole(value).ok().and_then(|it| it.try_into().ok()) };
    factor.map(Weight::new).ok_or_else(|| "a weight must be 1 to 255, or \"blocked\"".into())
}

fn terrains(key: &str, spelling: Spelling) -> Result<RangeInclusive<u8>, String> {
    let one = |name: &str| match (spelling, name.as_bytes()) {
        (Spelling::Characters, &[character]) => Some(character),
        (Spelling::Characters, _) => None,
        (Spelling::Occupancies, b"unknown") => Some(UNKNOWN.0),
        _ => name.parse().ok(),
    };
    let (first, last) = if key == "default" {
        (Some(0), Some(255))
    } else {
        let (first, last) = key.split_once('-').unwrap_or((key, key));
        (one(first), one(last))
    };
    let expected = match spelling {
        Spelling::Characters => "a character, a range such as `1-9`",
        Spelling::Numbers => "a number up to 255, a range such as `0-99`",
        Spelling::Occupancies => "an occupancy, a range such as `1-99`, `unknown`",
    };
    let terrains =
        first.zip(last).map(|(first, last)| first..=last).filter(|range| !range.is_empty());
    terrains.ok_or_else(|| {
        format!("a terrain of this map is {expected} or `default`, not `{}`", excerpt(key))
    })
}
