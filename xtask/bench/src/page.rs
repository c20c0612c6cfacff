//! Keeps measured tables in the pages of the docs, between markers, and leaves the prose alone.

use std::path::Path;

use anyhow::Context;

const END: &str = "<!-- /bench -->";

/// Replaces the block called `name`. A page that has none gets it at its end.
pub fn update(path: &Path, name: &str, block: &str) -> anyhow::Result<()> {
    let page = std::fs::read_to_string(path).map_err(Into::into);
    let page = page.and_then(|page| with_block(&page, name, block));
    write(path, &page.with_context(|| format!("cannot update {}", path.display()))?)
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    Ok(nmrf::io::write_atomically(path, |file| file.write_all(text.as_bytes()))?)
}

fn with_block(page: &str, name: &str, block: &str) -> anyhow::Result<String> {
    let start = format!("<!-- bench {name} -->");
    let (before, after) = match page.split_once(&start) {
        Some((before, rest)) => {
            let own_end = rest.split_once(END).filter(|(old, _)| !old.contains("<!-- bench "));
            (before.to_owned(), own_end.with_context(|| format!("`{start}` lacks its `{END}`"))?.1)
        }
        None => (format!("{}\n\n## {name}\n\n", page.trim_end()), "\n"),
    };
    Ok(format!("{before}{start}\n\n{block}\n\n{END}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_replaced_and_all_else_stays() {
        let page = with_block("# Title\n", "map", "old").unwrap() + "\nProse.\n";
        let page = with_block(&page, "map on real", "other").unwrap();
        assert_eq!(with_block(&page, "map", "new").unwrap(), page.replace("old", "new"));
        assert!(
            page.starts_with("# Title\n\n## map\n\n<!-- bench map -->\n\nold\n\n<!-- /bench -->\n")
        );
    }

    #[test]
    fn a_block_without_an_end_does_not_swallow_prose() {
        let page = "<!-- bench map -->\nProse.\n<!-- bench bp -->\n<!-- /bench -->\n";
        assert!(with_block(page, "map", "new").is_err());
    }
}
