//! Edits of JSON's structure: types, numbers, members, order, repeats and depth.

use std::ops::Range;

use super::material::quoted;
use super::{Edit, Editor};
use crate::fuzz::outline::{Kind, Node, outline};
use crate::fuzz::random::pick;
use crate::fuzz::tables;

pub const EDITS: &[Edit] = &[
    (12, replace_value),
    (12, replace_number),
    (5, respell_number),
    (22, add_member),
    (12, graft),
    (5, delete_member),
    (8, add_twins),
    (3, repeat_member),
    (4, swap),
    (3, copy_value),
    (5, nest),
    (1, hoist),
    (4, add_blank),
    (2, pad),
];

/// For the member whose edit made the input worth keeping.
pub const AT_THE_FOCUS: &[Edit] = &[(1, replace_value), (1, add_member)];

fn is_value(node: &Node) -> bool {
    !node.is_key
}

fn is_member(node: &Node) -> bool {
    !node.is_key && node.parent.is_some()
}

fn replace_value(editor: &mut Editor<'_>) -> Option<()> {
    let takes_containers = editor.is_intent || editor.chance(25);
    let node = editor.node(|it| is_value(it) && (takes_containers || it.kind != Kind::Object))?;
    let key = node.name(&editor.data).to_vec();
    let value = editor.value(&key, 2);
    editor.replace(node.span, value)
}

fn replace_number(editor: &mut Editor<'_>) -> Option<()> {
    let (node, number) = (editor.node(|it| it.kind == Kind::Number)?, editor.number());
    editor.replace(node.span, number)
}

fn respell_number(editor: &mut Editor<'_>) -> Option<()> {
    let node = editor.node(|it| it.kind == Kind::Number)?;
    let text = str::from_utf8(&editor.data[node.span.clone()]).ok()?;
    let new = match (editor.rng.u8(..10), text.parse::<i128>()) {
        (0..4, Ok(number)) => number.checked_add(*pick(editor.rng, &[-2, -1, -1, 1, 1, 2]))?.to_string(),
        (4, Ok(number)) => (number / 2 + 1).to_string(),
        (5, _) => format!("{}{text}", pick(editor.rng, &["-", "-", "0"])),
        (6, _) => format!("\"{text}\""),
        _ => format!("{text}{}", pick(editor.rng, &[".0", ".0", ".00", "e0", "E+0", "0e-1", ".5", "0", "."])),
    };
    editor.replace(node.span, new)
}

/// Puts an item first or last in a container.
fn add_to(editor: &mut Editor<'_>, container: &Node, item: &[u8]) -> Option<()> {
    let inside = container.inside();
    if editor.data[inside.clone()].trim_ascii().is_empty() {
        editor.insert(inside.start, item)
    } else if editor.rng.bool() {
        editor.insert(inside.start, [item, b","].concat())
    } else {
        editor.insert(inside.end, [b",", item].concat())
    }
}

fn add_member(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let container = editor.node_in(&nodes, |it| matches!(it.kind, Kind::Object | Kind::Array))?;
    let is_held =
        |it: &Node| !it.key().is_empty() && it.parent.is_some_and(|up| nodes[up].span == container.span);
    let sibling = editor.node_in(&nodes, is_held).filter(|_| container.key().is_empty() || editor.rng.bool());
    let near = sibling.as_ref().unwrap_or(&container).name(&editor.data).to_vec();
    let item = if container.kind == Kind::Object { editor.member(&near, 1) } else { editor.value(&near, 1) };
    add_to(editor, &container, &item)
}

/// Takes a member from another input: in place of one with the same key, or into a container like its own.
fn graft(editor: &mut Editor<'_>) -> Option<()> {
    let donor = editor.donor()?;
    let (nodes, theirs) = (outline(&editor.data), outline(donor));
    let scion = editor.node_in(&theirs, is_member)?;
    let home = &theirs[scion.parent?];
    let data = editor.data.clone();
    let is_like = |ours: &Node, theirs: &Node| is_value(ours) && data[ours.key()] == donor[theirs.key()];
    if !scion.key().is_empty()
        && let Some(node) = editor.node_in(&nodes, |it| is_like(it, &scion))
    {
        return editor.replace(node.span, &donor[scion.span]);
    }
    let is_container = |it: &Node| matches!(it.kind, Kind::Object | Kind::Array) && it.kind == home.kind;
    let container = editor.node_in(&nodes, |it| is_container(it) && is_like(it, home))?;
    add_to(editor, &container, &donor[scion.member()])
}

fn delete_member(editor: &mut Editor<'_>) -> Option<()> {
    let node = editor.node(is_member)?;
    editor.replace(node.with_comma(&editor.data), "")
}

fn add_twins(editor: &mut Editor<'_>) -> Option<()> {
    let node = editor.node(is_member)?;
    editor.twins(node.member(), b",")
}

fn repeat_member(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let node = editor.node_in(&nodes, is_member)?;
    let siblings = nodes.iter().filter(|it| is_value(it) && it.parent == node.parent).count();
    editor.multiply(node.member(), b",", siblings)
}

/// Two members of one container change places, or only their values do.
fn swap(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let a = editor.node_in(&nodes, is_value)?;
    let b = editor.node_in(&nodes, |it| is_value(it) && it.parent == a.parent && it.lead != a.lead)?;
    if editor.chance(75) { editor.exchange(a.member(), b.member()) } else { editor.exchange(a.span, b.span) }
}

fn copy_value(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let from = editor.node_in(&nodes, |_| true)?;
    let to = editor.node_in(&nodes, |it| it.kind == from.kind && it.span != from.span)?;
    let copy = editor.data[from.span].to_vec();
    editor.replace(to.span, copy)
}

fn nest(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let node = editor.node_in(&nodes, is_value)?;
    let (open, close) = *pick(editor.rng, &[("[", "]"), ("[", "]"), ("{\"a\":", "}")]);
    let around = std::iter::successors(node.parent, |index| nodes[*index].parent).count();
    let depth =
        if editor.chance(25) { 1 } else { editor.length(open.len() + 1).saturating_sub(around).max(1) };
    let [open, close] = [open, close].map(|bracket| bracket.repeat(depth));
    editor.replace(node.span.clone(), [open.as_bytes(), &editor.data[node.span], close.as_bytes()].concat())
}

/// A value takes its container's place, as it is or as a string.
fn hoist(editor: &mut Editor<'_>) -> Option<()> {
    let nodes = outline(&editor.data);
    let node = editor.node_in(&nodes, is_member)?;
    let text = editor.data[node.span.clone()].to_vec();
    let text = if node.kind == Kind::Word { quoted(&text) } else { text };
    editor.replace(nodes[node.parent?].span.clone(), text)
}

fn edge(editor: &mut Editor<'_>) -> Option<usize> {
    let Range { start, end } = editor.node(|_| true)?.span;
    Some(if editor.rng.bool() { start } else { end })
}

fn add_blank(editor: &mut Editor<'_>) -> Option<()> {
    let at = edge(editor)?;
    let blank = if editor.chance(85) { tables::BLANKS } else { &[",", ":", "//", "/**/", "]", "}"] };
    let blank = pick(editor.rng, blank);
    editor.insert(at, blank)
}

/// Spaces between tokens bring a line, or the whole input, to a length.
fn pad(editor: &mut Editor<'_>) -> Option<()> {
    let at = edge(editor)?;
    let missing = editor.shortfall(at)?;
    editor.insert(at, " ".repeat(missing))
}
