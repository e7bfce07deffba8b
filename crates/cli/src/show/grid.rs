//! A table whose rows are all known before it is printed.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::inert;

pub struct Grid {
    right_aligned: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Grid {
    /// A heading that starts with `>` is that of a column of numbers.
    pub fn new(headings: &[&str]) -> Self {
        let mut grid = Self {
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            rows: Vec::new(),
        };
        grid.row(headings.iter().map(|heading| heading.trim_start_matches('>')));
        grid
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| inert::text(cell.as_ref())).collect());
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.right_aligned.len()).map(width).collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, width), &right) in row.iter().zip(&widths).zip(&self.right_aligned) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if right {
                    [&padding, cell, "  "]
                } else {
                    [cell.as_str(), &padding, "  "]
                });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
