//! Text, regex and field filters, and the batch prefilter.
