use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::FileError;

/// Makes the file at `path` appear whole, or leaves what was there.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<(), Box<dyn Error>>,
) -> Result<(), FileError> {
    let attempt = || -> Result<(), Box<dyn Error>> {
        let folder = path.parent().unwrap_or(Path::new("."));
        // Opened by hand, since a temporary file is otherwise unreadable to other users.
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        let mut writer = BufWriter::new(draft.as_file());
        write(&mut writer)?;
        writer.flush()?;
        drop(writer);
        draft.persist(path).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().map_err(|cause| FileError::new(path, format_args!("cannot be written: {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        write_whole(&path, |file| Ok(file.write_all(b"old")?)).unwrap();
        let failed = write_whole(&path, |file| {
            file.write_all(b"new").map_or(Ok(()), |()| Err("full".into()))
        });
        assert!(failed.unwrap_err().to_string().ends_with("kept: cannot be written: full"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
