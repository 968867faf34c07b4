//! `backup` and `restore`.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use super::Database;
use crate::base::counted;
use crate::server::store::{Backup, BackupError, Location, Store};

pub async fn back_up(database: &Database, file: &Path) -> anyhow::Result<()> {
    let location: Location = database.database_url.parse()?;
    let store = Store::open_to_read(&location).await.with_context(|| format!("cannot open {location}"))?;
    let rows = write(&store, file).await.with_context(|| format!("cannot back up to {}", file.display()));
    store.close().await;
    println!("Backed up {} of {location} to {}.", counted(usize::try_from(rows?)?, "row"), file.display());
    Ok(())
}

/// The file appears whole or not at all, and only its owner can read it.
async fn write(store: &Store, file: &Path) -> anyhow::Result<u64> {
    ensure!(may_replace(file)?, "it exists and is not a backup; choose another name");
    let folder = std::path::absolute(file)?.with_file_name("");
    let mut draft = NamedTempFile::new_in(&folder)?;
    let rows = store.back_up(BufWriter::new(&mut draft)).await?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(rows)
}

/// A slip of the hand must not replace the database itself, or a device.
fn may_replace(file: &Path) -> std::io::Result<bool> {
    let Ok(found) = file.symlink_metadata() else { return Ok(true) };
    if !found.is_file() {
        return Ok(false);
    }
    let start = BufReader::new(File::open(file)?);
    Ok(found.len() == 0 || !matches!(Backup::open(start), Err(BackupError::Foreign)))
}

pub async fn restore(database: &Database, file: &Path) -> anyhow::Result<()> {
    let cannot = || format!("cannot restore {}", file.display());
    let backup = Backup::open(BufReader::new(File::open(file).with_context(cannot)?)).with_context(cannot)?;
    let (store, location) = database.open().await?;
    let rows = store.restore(backup).await.with_context(cannot);
    store.close().await;
    println!("Restored {} into {location}.", counted(usize::try_from(rows?)?, "row"));
    Ok(())
}
