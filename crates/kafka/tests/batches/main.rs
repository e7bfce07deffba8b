//! The batch reader, on bytes that ksift's own writer never makes.

mod framings;
mod mutations;
mod support;
