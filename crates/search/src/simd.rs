//! Runs a loop with the widest instructions that pay.

use pulp::{Scalar, WithSimd};

/// Only what is inlined into `work` gains.
pub(crate) fn vectorized<Work: WithSimd>(work: Work) -> Work::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return pulp::Simd::vectorize(avx2, work);
    }
    work.with_simd(Scalar::new())
}
