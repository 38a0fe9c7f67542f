//! Keyword and embedding search for Chinese and English, in memory.
//!
//! An [`Index`] ranks texts under keys of the caller's choosing. Vectors are optional, and may be added at any time.
//!
//! ```
//! use reach_search::{Index, Query};
//!
//! let mut index = Index::new()?;
//! index.update([], [("refund", "Refund an order 退款"), ("track", "Where a parcel is 物流")])?;
//! let hits = index.search(&Query::new("我要退款", None), 5, |_| true)?;
//! assert_eq!(hits[0].0, "refund");
//! # Ok::<(), reach_search::Error>(())
//! ```

mod encoder;
mod fit;
mod index;
mod keywords;
mod simd;
mod terms;
mod vector;

pub use encoder::{Encoder, MODEL_FILES};
pub use fit::Fit;
pub use index::{Index, Query};
pub use terms::Terms;
pub use vector::{Meaning, Vector};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the keyword index failed: {0}")]
    Keywords(#[from] tantivy::TantivyError),
    #[error("the model failed: {0}")]
    Tensor(#[from] candle_core::Error),
    #[error("{file}: {cause}")]
    Model { file: &'static str, cause: String },
}
