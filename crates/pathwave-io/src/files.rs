//! Where the bytes of a file come from: the disk, or memory where there is none, as in a browser.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use either::Either;

use crate::FileError;

pub(crate) type Input = Either<File, Cursor<Arc<[u8]>>>;

#[derive(Clone, Default)]
pub(crate) enum Files {
    #[default]
    OnDisk,
    /// By their names without any folder, which is all that a browser tells.
    InMemory(BTreeMap<OsString, Arc<[u8]>>),
}

impl Files {
    pub fn in_memory(files: impl Iterator<Item = (PathBuf, Arc<[u8]>)>) -> Self {
        Self::InMemory(files.map(|(path, bytes)| (name_of(&path), bytes)).collect())
    }

    pub fn open(&self, path: &Path) -> Result<Input, FileError> {
        match self {
            Self::OnDisk => {
                File::open(path).map(Either::Left).map_err(|it| FileError::new(path, it))
            }
            Self::InMemory(files) => match files.get(&name_of(path)) {
                Some(bytes) => Ok(Either::Right(Cursor::new(bytes.clone()))),
                None => Err(FileError::new(path, "it is not among the files that were given")),
            },
        }
    }

    /// Only a plain file counts, because a device or a pipe might never end.
    pub fn has(&self, path: &Path) -> bool {
        match self {
            Self::OnDisk => path.is_file(),
            Self::InMemory(files) => files.contains_key(&name_of(path)),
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
            Self::InMemory(_) => name_of(&path).into(),
        }
    }
}

/// Leaves out their contents.
impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnDisk => f.write_str("OnDisk"),
            Self::InMemory(files) => f.debug_list().entries(files.keys()).finish(),
        }
    }
}

pub(crate) fn length_of(input: &Input) -> io::Result<u64> {
    match input {
        Either::Left(file) => Ok(file.metadata()?.len()),
        Either::Right(bytes) => Ok(bytes.get_ref().len() as u64),
    }
}

fn name_of(path: &Path) -> OsString {
    path.file_name().unwrap_or_default().into()
}
