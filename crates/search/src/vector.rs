//! Embeddings, kept at one byte a dimension so that 100,000 of them can be compared in a few milliseconds.

use pulp::{Simd, WithSimd};

use crate::simd::vectorized;

/// A direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    values: Box<[i8]>,
    /// Brings `values` to a length of 1.
    scale: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self::of(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::of(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().map(|value| value.cast_unsigned()).collect()
    }

    pub fn to_floats(&self) -> Vec<f32> {
        self.values.iter().map(|value| f32::from(*value) * self.scale).collect()
    }

    /// The mean direction, if there is any vector.
    pub fn centre<'a>(vectors: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut sum: Vec<f32> = Vec::new();
        for vector in vectors {
            sum.resize(vector.values.len(), 0.0);
            sum.iter_mut().zip(&vector.values).for_each(|(sum, value)| *sum += f32::from(*value) * vector.scale);
        }
        (!sum.is_empty()).then(|| Self::new(&sum))
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.cosine_with(&other.values, other.scale)
    }

    #[inline(always)]
    fn cosine_with(&self, values: &[i8], scale: f32) -> f32 {
        dot(&self.values, values) as f32 * self.scale * scale
    }

    fn of(values: Box<[i8]>) -> Self {
        Self { scale: (dot(&values, &values).max(1) as f32).sqrt().recip(), values }
    }
}

/// What a query means to one model.
#[derive(Clone, Debug)]
pub struct Meaning {
    pub vector: Vector,
    /// The cosine that the model gives to unrelated texts, which is near 0 for some and above 0.7 for others.
    pub baseline: f32,
}

impl Meaning {
    /// About 0 for an unrelated text and 1 for the same text, whichever the model.
    pub fn likeness(&self, other: &Vector) -> f32 {
        self.likeness_at(self.vector.cosine(other))
    }

    fn likeness_at(&self, cosine: f32) -> f32 {
        (cosine - self.baseline) / (1.0 - self.baseline)
    }
}

/// The vectors of an index by slot, side by side, since a scan that follows pointers mostly waits for memory.
#[derive(Default)]
pub(crate) struct Vectors {
    width: usize,
    values: Vec<i8>,
    /// Absent for a slot that has no vector.
    scales: Vec<Option<f32>>,
}

impl Vectors {
    /// One of another width is from another model, beside which the rest mean nothing.
    pub fn set(&mut self, slot: usize, vector: &Vector) {
        if vector.values.len() != self.width {
            *self = Self { width: vector.values.len(), ..Self::default() };
        }
        if slot >= self.scales.len() {
            self.scales.resize(slot + 1, None);
            self.values.resize((slot + 1) * self.width, 0);
        }
        self.scales[slot] = Some(vector.scale);
        self.values[slot * self.width..][..self.width].copy_from_slice(&vector.values);
    }

    pub fn remove(&mut self, slot: usize) {
        self.scales.get_mut(slot).map(Option::take);
    }

    /// By slot, up to the last that has had a vector.
    pub fn likenesses(&self, meaning: &Meaning) -> Vec<Option<f32>> {
        vectorized(Scan { vectors: self, meaning })
    }
}

struct Scan<'a> {
    vectors: &'a Vectors,
    meaning: &'a Meaning,
}

impl WithSimd for Scan<'_> {
    type Output = Vec<Option<f32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let (Vectors { width, values, scales }, asked) = (self.vectors, &self.meaning.vector);
        let mut likenesses = scales.clone();
        for (slot, likeness) in likenesses.iter_mut().enumerate() {
            if let Some(scale) = *likeness {
                *likeness = Some(self.meaning.likeness_at(asked.cosine_with(&values[slot * width..][..*width], scale)));
            }
        }
        likenesses
    }
}

/// Wrapping, because an overflow check would stop the loop from being vectorised. The sum is far below the limit.
#[inline(always)]
fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).fold(0, |sum: i32, (a, b)| sum.wrapping_add(i32::from(*a).wrapping_mul(i32::from(*b))))
}
