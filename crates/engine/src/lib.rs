//! Plans and runs a query: scanning, merging, cursors and live tail.
