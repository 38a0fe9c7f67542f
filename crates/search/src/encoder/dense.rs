//! Fully connected layers in whole numbers. A short text's time goes on reading the weights, so each is one byte.

use candle_core::Tensor;
use pulp::{Simd, WithSimd};

use super::weights::Weights;
use crate::Result;
use crate::simd::vectorized;

/// Tokens that are multiplied in one pass over a row of weights.
const GROUP: usize = 4;
/// Inputs are rounded to this many steps either side of zero. A sum of 4,096 products still fits in 32 bits.
const INPUT_STEPS: f32 = 4095.0;

pub(super) struct Dense {
    /// A row for each output.
    weights: Vec<i8>,
    scales: Vec<f32>,
    biases: Vec<f32>,
}

impl Dense {
    /// Puts the outputs of the layers in `names` side by side.
    pub fn load(weights: &Weights, prefix: &str, names: &[&str]) -> Result<Self> {
        let (mut rows, mut biases) = (Vec::new(), Vec::new());
        for name in names {
            rows.extend(weights.tensor(&format!("{prefix}.{name}.weight"))?.to_vec2()?);
            biases.extend(weights.tensor(&format!("{prefix}.{name}.bias"))?.to_vec1::<f32>()?);
        }
        Ok(Self::new(&rows, biases))
    }

    fn new(rows: &[Vec<f32>], biases: Vec<f32>) -> Self {
        let scales: Vec<f32> = rows.iter().map(|row| largest(row) / f32::from(i8::MAX)).collect();
        let rounded = rows
            .iter()
            .zip(&scales)
            .flat_map(|(row, scale)| row.iter().map(move |value| (value / scale).round() as i8));
        Self { weights: rounded.collect(), scales, biases }
    }

    pub fn apply(&self, states: &Tensor) -> candle_core::Result<Tensor> {
        self.run(states, false)
    }

    pub fn apply_with_gelu(&self, states: &Tensor) -> candle_core::Result<Tensor> {
        self.run(states, true)
    }

    fn run(&self, states: &Tensor, with_gelu: bool) -> candle_core::Result<Tensor> {
        let ((tokens, width), inputs) = (states.dims2()?, states.flatten_all()?.to_vec1()?);
        let outputs = vectorized(Product { layer: self, inputs: &inputs, width, with_gelu });
        Tensor::from_vec(outputs, (tokens, self.biases.len()), states.device())
    }
}

/// Compiled a second time for processors with AVX2, which reaches only what is inlined.
struct Product<'a> {
    layer: &'a Dense,
    inputs: &'a [f32],
    width: usize,
    with_gelu: bool,
}

impl WithSimd for Product<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<f32> {
        let Self { layer, inputs, width, with_gelu } = self;
        let (tokens, height) = (inputs.len() / width, layer.biases.len());
        let mut rounded = vec![0i16; tokens.next_multiple_of(GROUP) * width];
        let mut scales = Vec::with_capacity(tokens);
        for (input, rounded) in inputs.chunks_exact(width).zip(rounded.chunks_exact_mut(width)) {
            let scale = largest(input) / INPUT_STEPS;
            for (value, rounded) in input.iter().zip(rounded) {
                *rounded = (value / scale).round_ties_even() as i16;
            }
            scales.push(scale);
        }
        let mut outputs = vec![0.0; tokens * height];
        for (row, weights) in layer.weights.chunks_exact(width).enumerate() {
            for (group, inputs) in rounded.chunks_exact(GROUP * width).enumerate() {
                for (token, sum) in (group * GROUP..tokens).zip(dots(weights, inputs)) {
                    outputs[token * height + row] = sum as f32 * scales[token] * layer.scales[row] + layer.biases[row];
                }
            }
        }
        if with_gelu {
            for value in &mut outputs {
                *value = gelu(*value);
            }
        }
        outputs
    }
}

/// Wrapping, because an overflow check would stop the loop from being vectorised.
#[inline(always)]
fn dots(weights: &[i8], inputs: &[i16]) -> [i32; GROUP] {
    let width = weights.len();
    let (a, b, c, d) =
        (&inputs[..width], &inputs[width..][..width], &inputs[2 * width..][..width], &inputs[3 * width..][..width]);
    let (mut sums, mut at) = ([0i32; GROUP], 0);
    while at < width {
        let weight = i32::from(weights[at]);
        sums[0] = sums[0].wrapping_add(weight.wrapping_mul(a[at].into()));
        sums[1] = sums[1].wrapping_add(weight.wrapping_mul(b[at].into()));
        sums[2] = sums[2].wrapping_add(weight.wrapping_mul(c[at].into()));
        sums[3] = sums[3].wrapping_add(weight.wrapping_mul(d[at].into()));
        at += 1;
    }
    sums
}

/// The bits of a float's magnitude order as the float does, and a maximum of integers vectorises.
#[inline(always)]
fn largest(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().map(|value| value.abs().to_bits()).fold(0, u32::max)).max(1e-20)
}

/// With the error function by Abramowitz and Stegun's formula 7.1.28, which needs no exponential.
#[inline(always)]
fn gelu(value: f32) -> f32 {
    let x = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let upper = 0.009_270_527 + x * (0.000_152_014_3 + x * (0.000_276_567_2 + x * 0.000_043_063_8));
    let sum = 1.0 + x * (0.070_523_08 + x * (0.042_282_01 + x * upper));
    0.5 * (value + value.abs() * (1.0 - sum.powi(16).recip()))
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    #[test]
    fn it_agrees_with_the_product_in_floats() -> candle_core::Result<()> {
        let waves = |rows: usize| Tensor::arange(0f32, rows as f32 * 50.0, &Device::Cpu)?.sin()?.reshape((rows, 50));
        let (weights, inputs) = ((waves(7)? * 0.1)?, waves(5)?);
        let exact = (inputs.matmul(&weights.t()?)? + 0.5)?.gelu_erf()?;
        let rounded = Dense::new(&weights.to_vec2()?, vec![0.5; 7]).apply_with_gelu(&inputs)?;
        assert!((exact - rounded)?.abs()?.max_all()?.to_scalar::<f32>()? < 0.01);
        Ok(())
    }
}
