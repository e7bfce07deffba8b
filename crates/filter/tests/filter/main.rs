mod generate;
mod java;
mod prefilter;
mod regex;
mod search;
mod support;
