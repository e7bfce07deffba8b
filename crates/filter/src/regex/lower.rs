//! A parsed regex, rewritten for each of the two engines.

use regex_syntax::hir::{Class, ClassUnicode, Hir, Look, Repetition};

use super::{Anchor, Node, named};

/// How far the linear pattern can be believed when it matches. It never misses a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fidelity {
    Exact,
    /// Only line anchors were loosened, which changes nothing in text without line breaks.
    ExactOnOneLine,
    Approximate,
}

/// Whether nothing of the regex comes before a node, and after it. There, an anchor can be
/// written as the line break that it looks at.
#[derive(Clone, Copy)]
struct Place {
    first: bool,
    last: bool,
}

pub(super) fn linear(node: &Node) -> (Hir, Fidelity) {
    let mut fidelity = Fidelity::Exact;
    let hir = loosen(node, Place { first: true, last: true }, &mut fidelity);
    (hir, fidelity)
}

/// Linear patterns for the look-arounds that hold in every match.
pub(super) fn looked_for(node: &Node) -> Vec<Hir> {
    match node {
        Node::Sequence(nodes) => nodes.iter().flat_map(looked_for).collect(),
        Node::Capture(node) | Node::Atomic(node) => looked_for(node),
        Node::Look { node, negated: false, .. } => vec![linear(node).0],
        _ => Vec::new(),
    }
}

/// Whether a look-around or atomic group may read on to the end of ordinary text.
pub(super) fn has_long_steps(node: &Node) -> bool {
    let is_wide = |node: &Node| matches!(node, Node::Class(class) if !class.is_ascii());
    let is_endless =
        |node: &Node| matches!(node, Node::Repeat { node, max: None, .. } if holds(node, &is_wide));
    holds(node, &|node| {
        matches!(node, Node::Look { .. } | Node::Atomic(_)) && holds(node, &is_endless)
    })
}

/// Whether `wanted` is true of `node` or of any node within it.
fn holds(node: &Node, wanted: &dyn Fn(&Node) -> bool) -> bool {
    wanted(node)
        || match node {
            Node::Sequence(nodes) | Node::Either(nodes) => {
                nodes.iter().any(|node| holds(node, wanted))
            }
            Node::Repeat { node, .. }
            | Node::Capture(node)
            | Node::Atomic(node)
            | Node::Look { node, .. } => holds(node, wanted),
            Node::Class(_) | Node::BackReference { .. } | Node::Anchor(_) => false,
        }
}

fn loosen(node: &Node, place: Place, fidelity: &mut Fidelity) -> Hir {
    if matches!(node, Node::Atomic(_) | Node::Look { .. } | Node::BackReference { .. }) {
        *fidelity = Fidelity::Approximate;
    }
    match node {
        Node::Class(class) => one_of(class.clone()),
        Node::Sequence(nodes) => {
            let place_of = |index| Place {
                first: place.first && index == 0,
                last: place.last && index + 1 == nodes.len(),
            };
            let nodes = nodes.iter().enumerate();
            Hir::concat(
                nodes.map(|(index, node)| loosen(node, place_of(index), fidelity)).collect(),
            )
        }
        Node::Either(nodes) => {
            Hir::alternation(nodes.iter().map(|node| loosen(node, place, fidelity)).collect())
        }
        &Node::Repeat { ref node, min, max, greedy } => {
            let sub = Box::new(loosen(node, Place { first: false, last: false }, fidelity));
            Hir::repetition(Repetition { min, max, greedy, sub })
        }
        Node::Capture(node) | Node::Atomic(node) => loosen(node, place, fidelity),
        Node::Look { .. } => Hir::empty(),
        Node::BackReference { .. } => {
            let sub = Box::new(one_of(named::anything()));
            Hir::repetition(Repetition { min: 0, max: None, greedy: false, sub })
        }
        Node::Anchor(anchor) => {
            let (hir, kept) = loosen_anchor(*anchor, place);
            *fidelity = kept.max(*fidelity);
            hir
        }
    }
}

fn loosen_anchor(anchor: Anchor, place: Place) -> (Hir, Fidelity) {
    let exactly = |look| (Hir::look(look), Fidelity::Exact);
    let line_break = |unix| one_of(named::line_breaks(unix));
    let edge_or_break = |edge, unix| {
        (Hir::alternation(vec![Hir::look(edge), line_break(unix)]), Fidelity::ExactOnOneLine)
    };
    match anchor {
        Anchor::Start => exactly(Look::Start),
        Anchor::End => exactly(Look::End),
        Anchor::WordEdge { negated: false, unicode: false } => exactly(Look::WordAscii),
        Anchor::WordEdge { negated: true, unicode: false } => exactly(Look::WordAsciiNegate),
        Anchor::WordEdge { negated: false, unicode: true } => exactly(Look::WordUnicode),
        Anchor::WordEdge { negated: true, unicode: true } => exactly(Look::WordUnicodeNegate),
        Anchor::LineStart { unix } if place.first => edge_or_break(Look::Start, unix),
        Anchor::LineEnd { unix } if place.last => edge_or_break(Look::End, unix),
        Anchor::LastLineEnd { unix } if place.last => {
            let endings = vec![Hir::empty(), Hir::literal(*b"\r\n"), line_break(unix)];
            let hir = Hir::concat(vec![Hir::alternation(endings), Hir::look(Look::End)]);
            (hir, Fidelity::ExactOnOneLine)
        }
        _ => (Hir::empty(), Fidelity::Approximate),
    }
}

fn one_of(class: ClassUnicode) -> Hir {
    Hir::class(Class::Unicode(class))
}

/// The regex in the syntax of `fancy-regex`, using no flag or class whose meaning could differ.
pub(super) fn backtracking(node: &Node) -> String {
    match node {
        Node::Class(class) => spell_class(class),
        Node::Sequence(nodes) => nodes.iter().map(backtracking).collect(),
        Node::Either(nodes) => {
            format!("(?:{})", nodes.iter().map(backtracking).collect::<Vec<_>>().join("|"))
        }
        // `fancy-regex` refuses to repeat what takes no room; once is as good as many times.
        Node::Repeat { node, min: 0, .. } if takes_no_room(node) => {
            format!("(?:{}|)", backtracking(node))
        }
        Node::Repeat { node, .. } if takes_no_room(node) => backtracking(node),
        Node::Repeat { node, min, max, greedy } => {
            let max = max.map(|max| max.to_string()).unwrap_or_default();
            let lazy = if *greedy { "" } else { "?" };
            format!("(?:{}){{{min},{max}}}{lazy}", backtracking(node))
        }
        Node::Capture(node) => format!("({})", backtracking(node)),
        Node::Atomic(node) => format!("(?>{})", backtracking(node)),
        Node::Look { node, behind, negated } => {
            let direction = if *behind { "<" } else { "" };
            let sign = if *negated { '!' } else { '=' };
            format!("(?{direction}{sign}{})", backtracking(node))
        }
        Node::BackReference { group, ignore_case: true } => format!(r"(?i:\{group})"),
        Node::BackReference { group, ignore_case: false } => format!(r"(?:\{group})"),
        Node::Anchor(anchor) => spell_anchor(*anchor),
    }
}

fn takes_no_room(node: &Node) -> bool {
    match node {
        Node::Class(_) | Node::BackReference { .. } => false,
        Node::Sequence(nodes) | Node::Either(nodes) => nodes.iter().all(takes_no_room),
        Node::Repeat { node, .. } | Node::Capture(node) | Node::Atomic(node) => takes_no_room(node),
        Node::Look { .. } | Node::Anchor(_) => true,
    }
}

fn spell_class(class: &ClassUnicode) -> String {
    let code = |c: char| format!(r"\x{{{:X}}}", u32::from(c));
    match class.ranges() {
        [] => r"[^\x{0}-\x{10FFFF}]".to_owned(),
        [only] if only.start() == only.end() => code(only.start()),
        ranges => {
            let ranges = ranges.iter().map(|range| code(range.start()) + "-" + &code(range.end()));
            format!("[{}]", ranges.collect::<String>())
        }
    }
}

fn spell_anchor(anchor: Anchor) -> String {
    let line_break = |unix| spell_class(&named::line_breaks(unix));
    // Java takes `\r\n` for one line break, with no anchor in its middle.
    let outside_pair = |unix| if unix { "" } else { r"(?!(?<=\r)\n)" };
    match anchor {
        Anchor::Start => r"\A".to_owned(),
        Anchor::End => r"\z".to_owned(),
        Anchor::LastLineEnd { unix: true } => r"(?=\n?\z)".to_owned(),
        Anchor::LastLineEnd { unix } => {
            format!(r"(?=(?:\r\n|{})?\z){}", line_break(unix), outside_pair(unix))
        }
        Anchor::LineStart { unix } => {
            format!(r"(?:\A|(?<={}))(?!\z){}", line_break(unix), outside_pair(unix))
        }
        Anchor::LineEnd { unix } => format!(r"(?={}|\z){}", line_break(unix), outside_pair(unix)),
        Anchor::WordEdge { negated, unicode: true } => {
            if negated { r"\B" } else { r"\b" }.to_owned()
        }
        Anchor::WordEdge { negated, unicode: false } => {
            let word = "[a-zA-Z0-9_]";
            let (after_word, after_other) = if negated { ('=', '!') } else { ('!', '=') };
            format!("(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))")
        }
    }
}
