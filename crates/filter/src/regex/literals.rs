//! The literals that every match of a regex contains.
//!
//! The walk follows only what each match must pass through, and ends the current run of
//! characters at anything of unknown length or content. It may so forget a literal, which costs
//! speed, but it never invents one.

use super::Node;
use crate::prefilter::{Clause, Literal};

/// A class with more members than the hexadecimal digits says too little to be part of a literal.
const MAX_CLASS: usize = 16;
/// How much of `\d{1000}` is spelled out.
const MAX_COPIES: u32 = 16;

pub(super) fn required(node: &Node) -> Vec<Clause> {
    required_after(Literal::default(), node)
}

fn required_after(run: Literal, node: &Node) -> Vec<Clause> {
    let mut walk = Walk { run, clauses: Vec::new() };
    walk.visit(node);
    walk.end_run();
    walk.clauses
}

struct Walk {
    /// Characters known to stand side by side, just before the node being visited.
    run: Literal,
    clauses: Vec<Clause>,
}

impl Walk {
    fn end_run(&mut self) {
        self.clauses.extend(Clause::of(std::mem::take(&mut self.run)));
    }

    fn visit(&mut self, node: &Node) {
        match node {
            Node::Class(class) => {
                let members = class.iter().flat_map(|range| range.start()..=range.end());
                let members: Vec<char> = members.take(MAX_CLASS + 1).collect();
                if members.len() > MAX_CLASS || !self.run.push(members) {
                    self.end_run();
                }
            }
            Node::Sequence(nodes) => nodes.iter().for_each(|node| self.visit(node)),
            Node::Capture(node) | Node::Atomic(node) => self.visit(node),
            Node::Either(branches) => {
                let each = branches.iter().map(|branch| required_after(self.run.clone(), branch));
                self.clauses.extend(Clause::either(each));
                self.end_run();
            }
            Node::Repeat { node, min, max, .. } => {
                let most = if matches!(**node, Node::Class(_)) { MAX_COPIES } else { 1 };
                let copies = most.min(*min);
                (0..copies).for_each(|_| self.visit(node));
                if *max != Some(copies) {
                    self.end_run();
                }
            }
            Node::Look { node, negated: false, .. } => self.clauses.extend(required(node)),
            Node::Look { negated: true, .. } | Node::Anchor(_) => {}
            Node::BackReference { .. } => self.end_run(),
        }
    }
}
