//! Keeps the outcome of a write or a page until the database takes it.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};

use crate::{Error, Result};

const ATTEMPTS: ConstantBuilder = ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(30);

/// Tries `record` again while the database fails. It goes on while the engine stops, since no other knows the outcome.
pub(crate) async fn outlast<T, F: Future<Output = Result<T>>>(record: impl FnMut() -> F) -> Result<T> {
    record.retry(ATTEMPTS).when(|error| matches!(error, Error::Store(_))).await
}
