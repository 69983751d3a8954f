//! Where the bytes of a file come from: the disk, or memory where there is none, as in a browser.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use either::Either;

use crate::FileError;

pub(crate) type Input = Either<File, Cursor<Arc<[u8]>>>;
type Named = (PathBuf, Arc<[u8]>);

#[derive(Clone, Default)]
pub(crate) enum Files {
    #[default]
    OnDisk,
    InMemory(Vec<Named>),
}

impl Files {
    pub fn open(&self, path: &Path) -> Result<Input, FileError> {
        let input = match self {
            Self::OnDisk => File::open(path).map(Either::Left).map_err(|it| it.to_string()),
            Self::InMemory(files) => {
                find(files, path).map(|it| Either::Right(Cursor::new(it.1.clone())))
            }
        };
        input.map_err(|cause| FileError::new(path, cause))
    }

    /// Only a plain file counts, because a device or a pipe might never end.
    pub fn has(&self, path: &Path) -> bool {
        match self {
            Self::OnDisk => path.is_file(),
            Self::InMemory(files) => files.iter().any(|it| it.0.file_name() == path.file_name()),
        }
    }

    /// The file that the one at `path` calls `name`.
    pub fn named_in(&self, path: &Path, name: &str) -> Result<PathBuf, String> {
        let named = path.with_file_name("").join(name.replace('\\', "/"));
        if self.has(&named) {
            Ok(named)
        } else {
            Err(format!("there is no file {}", named.display()))
        }
    }

    /// The one name of a file that may have several.
    pub fn canonical(&self, path: PathBuf) -> PathBuf {
        match self {
            Self::OnDisk => path.canonicalize().unwrap_or(path),
            Self::InMemory(files) => find(files, &path).map_or(path, |it| it.0.clone()),
        }
    }
}

/// Leaves out their contents.
impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnDisk => f.write_str("OnDisk"),
            Self::InMemory(files) => f.debug_list().entries(files.iter().map(|it| &it.0)).finish(),
        }
    }
}

pub(crate) fn length_of(input: &Input) -> io::Result<u64> {
    match input {
        Either::Left(file) => Ok(file.metadata()?.len()),
        Either::Right(bytes) => Ok(bytes.get_ref().len() as u64),
    }
}

/// A browser tells no folders, so those count only among files of one name.
fn find<'a>(files: &'a [Named], path: &Path) -> Result<&'a Named, String> {
    let mut found = Vec::from_iter(files.iter().filter(|it| it.0.file_name() == path.file_name()));
    let count = found.len();
    found.dedup_by(|a, b| a.1 == b.1);
    if found.len() > 1 {
        found.retain(|it| path.ends_with(&it.0));
    }
    match found[..] {
        [file] => Ok(file),
        _ if count == 0 => Err("it is not among the files that were given".into()),
        _ => Err(format!(
            "{count} of the files have that name, and their folders do not tell which it is"
        )),
    }
}

#[cfg(test)]
mod tests {
    use std::io::read_to_string;

    use super::*;

    #[test]
    fn files_of_one_name_are_told_apart_or_refused() {
        let read = |given: &[&str], path: &str| {
            let files = given.iter().zip(b'0'..).map(|(name, ix)| (name.into(), [ix].into()));
            let input = Files::InMemory(files.collect()).open(Path::new(path));
            input.map_or_else(|it| it.to_string(), |it| read_to_string(it).unwrap())
        };
        assert_eq!(read(&["map.tmx", "tiles.tsx"], "../sets/tiles.tsx"), "1");
        assert_eq!(read(&["cave/tiles.tsx", "wood/tiles.tsx"], "../cave/tiles.tsx"), "0");
        assert!(read(&["tiles.tsx", "tiles.tsx"], "cave/tiles.tsx").contains("2 of the files"));
        assert!(read(&["map.tmx"], "Cargo.toml").contains("not among"));
    }
}
