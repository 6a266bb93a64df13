//! What the HTML pages share: a shell, a stylesheet, and transcripts side by side.
//!
//! A page is one file with no script, which its content security policy enforces. `maud` escapes
//! all text, so keys, names and logs can go in as they are.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use similar::{DiffTag, TextDiff};

use super::text::{cut, cut_beside, inert};

const STYLE: &str = include_str!("html/page.css");

/// A whole page. `style` is the page's own CSS, which follows the shared sheet.
pub fn page(title: &str, style: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(STYLE)) (PreEscaped(style)) }
            }
            body {
                h1 { (title) }
                (body)
                footer { "ttlsim " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    inert(&page.into_string())
}

/// Two texts under their headings, with common lines level and the others marked. The texts come in
/// corresponding parts, such as steps, and each part is diffed alone.
pub fn side_by_side(headings: [&str; 2], parts: &[[impl AsRef<str>; 2]]) -> Markup {
    html! {
        table.sides {
            thead { tr { @for heading in headings { th { (heading) } } } }
            tbody { @for [old, new] in parts { (rows(old.as_ref(), new.as_ref())) } }
        }
    }
}

fn rows(old: &str, new: &str) -> Markup {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let cell = |lines: &[&str], others: &[&str], row: usize, mark: Option<&str>| {
        let line = lines.get(row);
        html! { td class=[line.and(mark)] { (cut_beside(line.unwrap_or(&""), others.get(row).unwrap_or(&""))) } }
    };
    html! {
        @for (tag, left, right) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
            @let changed = tag != DiffTag::Equal;
            @for row in 0..left.len().max(right.len()) {
                tr {
                    (cell(&old[left.clone()], &new[right.clone()], row, changed.then_some("removed")))
                    (cell(&new[right.clone()], &old[left.clone()], row, changed.then_some("added")))
                }
            }
        }
    }
}

/// A sentence in which backquotes mark code, as in the summaries of behaviours.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in cut(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_lines_stay_level() {
        let table = side_by_side(["old", "new"], &[["a\nb\nz\n", "a\n<c>\nd\nz\n"]]).into_string();
        let rows = concat!(
            "<tr><td>a</td><td>a</td></tr>",
            r#"<tr><td class="removed">b</td><td class="added">&lt;c&gt;</td></tr>"#,
            r#"<tr><td></td><td class="added">d</td></tr>"#,
            "<tr><td>z</td><td>z</td></tr>",
        );
        assert!(table.contains(rows), "{table}");
    }
}
