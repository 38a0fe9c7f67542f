//! Packs spans into compressed blocks, with a row of searchable facts for each segment.

use reach_core::traces::{Gist, Origin, SegmentSummary, SpanRecord};
use reach_core::{AgentName, TraceId, Username};
use serde::{Deserialize, Serialize};

use super::lines;
use crate::store::text_columns;
use crate::{Error, Result};

/// Large enough to compress well, and small enough to open for the sake of one span.
pub(super) const BLOCK_BYTES: usize = 256 << 10;
/// What a segment's row and index entries take up besides their text.
const ROW_BYTES: usize = 300;

/// A block holds spans that are kept equally long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum Shelf {
    Outside,
    Reads,
    Writes,
}

text_columns!(Shelf);

/// What one transaction stores. Blocks and segments name each other by their place in `segments`.
#[derive(Default)]
pub(super) struct Batch {
    pub blocks: Vec<Block>,
    pub segments: Vec<Placed>,
}

/// A batch that is still growing, with its blocks not yet compressed.
#[derive(Default)]
pub(super) struct Draft {
    batch: Batch,
    /// By shelf.
    filling: [Option<Block>; 3],
}

pub(super) struct Block {
    pub first_segment: usize,
    pub last_segment: usize,
    pub shelf: Shelf,
    pub size: usize,
    pub raw_size: usize,
    pub body: Vec<u8>,
    line_count: usize,
}

pub(super) struct Placed {
    pub segment: Segment,
    /// Its block's `first_segment`.
    pub block: usize,
    pub first_line: usize,
}

/// Spans of one trace, led by the one that stands for them all.
pub(super) struct Segment {
    pub trace_id: TraceId,
    pub is_request: bool,
    pub shelf: Shelf,
    pub lead_us: i64,
    pub longest_us: i64,
    pub agent: Option<AgentName>,
    pub staff: Option<Username>,
    pub session_id: Option<String>,
    pub user_id: Option<String>,
    pub gist: Gist,
    pub summary: SegmentSummary,
    /// As JSON.
    pub outlines: String,
}

/// A segment with its whole spans, as JSON Lines.
pub(super) struct Packed {
    segment: Segment,
    lines: Vec<u8>,
}

impl Batch {
    pub fn pack(segments: Vec<Vec<SpanRecord>>) -> Result<Self> {
        let mut draft = Draft::default();
        for spans in segments.into_iter().filter(|spans| !spans.is_empty()) {
            draft.add(Packed::new(spans)?);
        }
        draft.compressed()
    }
}

impl Draft {
    pub fn add(&mut self, Packed { segment, lines }: Packed) {
        let (place, slot) = (self.batch.segments.len(), &mut self.filling[segment.shelf as usize]);
        let block = slot.get_or_insert_with(|| Block::starting_at(place, segment.shelf));
        let first_line = block.line_count;
        block.body.extend_from_slice(&lines);
        block.last_segment = place;
        block.line_count += segment.summary.span_count;
        block.size += segment.size();
        self.batch.segments.push(Placed { segment, block: block.first_segment, first_line });
        self.batch.blocks.extend(slot.take_if(|block| block.body.len() >= BLOCK_BYTES));
    }

    pub fn compressed(self) -> Result<Batch> {
        let Self { batch: Batch { blocks, segments }, filling } = self;
        let blocks = blocks.into_iter().chain(filling.into_iter().flatten());
        Ok(Batch { blocks: blocks.map(Block::compressed).collect::<Result<_>>()?, segments })
    }
}

impl Shelf {
    fn of(origin: Origin) -> Self {
        match origin {
            Origin::Outside => Self::Outside,
            Origin::Read | Origin::Engine => Self::Reads,
            Origin::Write => Self::Writes,
        }
    }
}

impl Block {
    fn starting_at(place: usize, shelf: Shelf) -> Self {
        Self { first_segment: place, last_segment: place, shelf, size: 0, raw_size: 0, body: Vec::new(), line_count: 0 }
    }

    fn compressed(self) -> Result<Self> {
        let body = lines::gzip(&self.body)?;
        Ok(Self { size: self.size + body.len(), raw_size: self.body.len(), body, ..self })
    }
}

impl Packed {
    /// There must be at least one span.
    pub fn new(spans: Vec<SpanRecord>) -> Result<Self> {
        let mut lines = Vec::with_capacity(spans.iter().map(SpanRecord::size).sum());
        spans.iter().try_for_each(|span| lines::push(&mut lines, span))?;
        Ok(Self { segment: Segment::new(spans)?, lines })
    }

    pub fn size(&self) -> usize {
        self.segment.size() + self.lines.len()
    }
}

impl Segment {
    fn new(spans: Vec<SpanRecord>) -> Result<Self> {
        let lead = &spans[0];
        Ok(Self {
            trace_id: lead.trace_id.clone(),
            is_request: lead.origin.is_request(),
            shelf: Shelf::of(lead.origin),
            lead_us: lead.span.duration_us(),
            longest_us: spans.iter().map(|record| record.span.duration_us()).max().unwrap_or_default(),
            agent: lead.agent.clone(),
            staff: lead.caller.as_ref().and_then(|caller| caller.staff.clone()),
            session_id: spans.iter().find_map(|span| span.session_id.clone()),
            user_id: spans.iter().find_map(|span| span.user_id.clone()),
            gist: Gist::of_spans(&spans),
            summary: SegmentSummary::new(lead, &spans),
            outlines: outlines(spans)?,
        })
    }

    fn size(&self) -> usize {
        ROW_BYTES + self.gist.as_str().len() + self.outlines.len()
    }
}

fn outlines(spans: Vec<SpanRecord>) -> Result<String> {
    let outlines: Vec<_> = spans.into_iter().map(SpanRecord::into_outline).collect();
    serde_json::to_string(&outlines).map_err(|error| Error::failed("write the outlines of spans", error))
}
