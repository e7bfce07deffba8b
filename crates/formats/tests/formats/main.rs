//! The formats crate, through its public interface.

mod auto;
mod number;
mod support;
