//! Markdown with its front matter, and HTML by way of Markdown.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};
use serde::Deserialize;

use crate::outline::Outline;
use crate::{Document, Unreadable, table};

static TABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?is)(<table[^>]*>)(.*?</table>)").expect("the pattern is valid"));
static HEAD_OR_LAYOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i)<(?:th|h[1-6]|table)").expect("the pattern is valid"));

/// A key that was meant to say when a document holds. Skipping it would serve a policy out of its time.
static DATING_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"(?:expir[a-z]*|effective|valid)[_ -]?(?:from|since|date|at|on|until|to|through)?";
    Regex::new(&format!(r"(?im)^({english}|(?:生效|失效|过期|有效期)\w*) *[:：].*[0-9]{{4}}"))
        .expect("the pattern is valid")
});

/// Other keys belong to other tools, such as a site generator.
#[derive(Default, Deserialize)]
struct FrontMatter {
    title: Option<String>,
    #[serde(alias = "effective-from", alias = "effectiveFrom")]
    effective_from: Option<String>,
    #[serde(alias = "expires-at", alias = "expiresAt", alias = "expires")]
    expires_at: Option<String>,
}

pub(crate) fn read(source: &str) -> Result<Document, Unreadable> {
    let (front, body) = front_matter(source)?;
    let mut outline = Outline::default();
    if let Some(title) = &front.title {
        outline.heading(0, title);
    }
    walk(body, &mut outline, Html::Convert)?;
    Ok(Document { effective_from: front.effective_from, expires_at: front.expires_at, ..outline.finish() })
}

pub(crate) fn read_html(source: &str) -> Result<Document, Unreadable> {
    let mut outline = Outline::default();
    walk_html(source, &mut outline)?;
    Ok(outline.finish())
}

fn front_matter(source: &str) -> Result<(FrontMatter, &str), Unreadable> {
    let fenced = source.trim_start().split_once('\n').filter(|(first, _)| first.trim_end() == "---");
    let Some((yaml, body)) = fenced.and_then(|(_, rest)| rest.split_once("\n---")) else {
        return Ok((FrontMatter::default(), source));
    };
    if let Some(key) = DATING_KEY.captures_iter(yaml).find(|key| !is_read(&key[1])) {
        return Err(Unreadable::FrontMatter(format!("write `effective_from` or `expires_at` for `{}`", &key[1])));
    }
    let front: Option<FrontMatter> =
        serde_saphyr::from_str(yaml).map_err(|error| Unreadable::FrontMatter(error.without_snippet().to_string()))?;
    Ok((front.unwrap_or_default(), body))
}

fn is_read(dating_key: &str) -> bool {
    let alone = serde_saphyr::from_str::<FrontMatter>(&format!("{dating_key}: soon"));
    alone.is_ok_and(|front| front.effective_from.or(front.expires_at).is_some())
}

#[derive(Clone, Copy, PartialEq)]
enum Html {
    Convert,
    /// Whatever is still HTML after one conversion has no text to give.
    Skip,
}

fn walk_html(source: &str, outline: &mut Outline) -> Result<(), Unreadable> {
    // The converter keeps a table only if it has a head. One that holds headings or tables is a page's layout.
    let source = TABLE.replace_all(source, |table: &Captures<'_>| {
        let head = if HEAD_OR_LAYOUT.is_match(&table[2]) { "" } else { "<thead></thead>" };
        [&table[1], head, &table[2]].concat()
    });
    let converter = htmd::HtmlToMarkdown::builder().skip_tags(vec!["head", "script", "style", "nav", "template"]);
    walk(&converter.build().convert(&source).map_err(Unreadable::damaged)?, outline, Html::Skip)
}

fn walk(source: &str, outline: &mut Outline, html: Html) -> Result<(), Unreadable> {
    let mut text = String::new();
    // The next number of each open list, and the marker of the item whose text is being gathered.
    let (mut lists, mut marker): (Vec<Option<u64>>, String) = Default::default();
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    // Text that is struck through is a rule that no longer holds.
    let mut is_struck = false;
    for event in Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        let ends_block = matches!(
            event,
            Event::Start(Tag::List(_) | Tag::Heading { .. } | Tag::Table(_) | Tag::HtmlBlock)
                | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock)
        );
        if ends_block && !text.trim().is_empty() {
            match std::mem::take(&mut text) {
                text if lists.is_empty() => outline.paragraph(&text),
                text => outline.item(&(std::mem::take(&mut marker) + &text)),
            }
        }
        match event {
            Event::Text(more) | Event::Code(more) | Event::Html(more) if !is_struck => text.push_str(&more),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push('\n'),
            Event::Start(Tag::Strikethrough) => is_struck = true,
            Event::End(TagEnd::Strikethrough) => is_struck = false,
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                marker = match lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "- ".to_owned(),
                };
            }
            Event::End(TagEnd::Heading(level)) => outline.heading(level as usize, &std::mem::take(&mut text)),
            Event::End(TagEnd::TableCell) => row.push(std::mem::take(&mut text)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            Event::End(TagEnd::Table) => table::add(outline, std::mem::take(&mut rows)),
            Event::End(TagEnd::HtmlBlock) => {
                let block = std::mem::take(&mut text);
                if html == Html::Convert {
                    walk_html(&block, outline)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}
