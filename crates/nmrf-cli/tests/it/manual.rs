//! Holds the READMEs and docs/ to the code. `docs/architecture.md` has the rules.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[derive(Default)]
struct Page {
    /// From the root of the repository.
    path: PathBuf,
    /// The language and text of each fenced block.
    blocks: Vec<(String, String)>,
    /// The target of each link or picture, and its text if that is code.
    links: Vec<(String, Option<String>)>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let source = fs::read_to_string(Path::new(ROOT).join(&path)).unwrap();
        let (mut page, mut text) = (Self { path, ..Self::default() }, String::new());
        let mut events = Parser::new_ext(&source, Options::ENABLE_TABLES).peekable();
        let mut language = None;
        while let Some(event) = events.next() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    let code = match events.peek() {
                        Some(Event::Code(code)) => Some(code.to_string()),
                        _ => None,
                    };
                    page.links.push((dest_url.to_string(), code));
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    language = Some(name.to_string());
                    text.clear();
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.extend(language.take().map(|name| (name, text.clone())));
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Text(piece) | Event::Code(piece) => text.push_str(&piece),
                _ => {}
            }
        }
        page
    }

    fn follow(&self, target: &str, code: Option<&str>) -> Result<(), &'static str> {
        let (file, heading) = target.split_once('#').unwrap_or((target, ""));
        let path = if file.is_empty() { self.path.clone() } else { self.path.with_file_name(file) };
        let full = Path::new(ROOT).join(&path);
        if !full.exists() {
            return Err("no such file");
        }
        if !heading.is_empty() && !Self::read(path).anchors.iter().any(|own| own == heading) {
            return Err("no such heading");
        }
        match code.filter(|_| file.ends_with(".rs")) {
            Some(item) if !defines(&fs::read_to_string(full).unwrap(), item) => Err("no such item"),
            _ => Ok(()),
        }
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let dashed = heading.to_lowercase().replace(' ', "-");
    dashed.replace(|own: char| !own.is_alphanumeric() && !"-_".contains(own), "")
}

fn defines(source: &str, item: &str) -> bool {
    let name = item.rsplit("::").next().unwrap();
    let words = Vec::from_iter(source.split(|own: char| !own.is_alphanumeric() && own != '_'));
    words.windows(2).any(|pair| ["fn", "struct", "enum"].contains(&pair[0]) && pair[1] == name)
}

fn listed(folder: &'static str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    entries.map(move |entry| Path::new(folder).join(entry.unwrap().file_name()))
}

fn pages() -> impl Iterator<Item = Page> {
    let readmes = listed("crates").map(|folder| folder.join("README.md"));
    let paths = ["", "docs", "docs/benchmarks"].into_iter().flat_map(listed).chain(readmes);
    paths
        .filter(|path| path.extension() == Some("md".as_ref()))
        .filter(|path| Path::new(ROOT).join(path).exists())
        .map(Page::read)
}

#[test]
fn links_lead_to_files_headings_and_items() {
    let mut broken = Vec::new();
    for page in pages() {
        for (target, code) in page.links.iter().filter(|(target, _)| !target.contains("://")) {
            if let Err(fault) = page.follow(target, code.as_deref()) {
                broken.push(format!("{}: {target} {code:?}: {fault}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read("README.md".into());
    for page in pages().filter(|page| page.path.parent() == Some("docs".as_ref())) {
        let is_listed = readme.links.iter().any(|(target, _)| page.path == Path::new(target));
        assert!(is_listed, "{}", page.path.display());
    }
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let included = fs::read_to_string(format!("{ROOT}/crates/nmrf-testkit/src/manual.rs")).unwrap();
    for page in pages().filter(|page| !page.path.starts_with("crates")) {
        let has_rust = page.blocks.iter().any(|(language, _)| language.starts_with("rust"));
        let name = page.path.file_name().unwrap().to_str().unwrap();
        assert!(!has_rust || included.contains(name), "{}", page.path.display());
    }
}

#[cfg(unix)]
mod commands {
    use std::env;
    use std::process::Command;

    use super::*;
    use crate::program::Folder;

    /// All that a successful script prints.
    fn run(folder: &Folder, script: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_nmrf")).parent().unwrap();
        let output = Command::new("sh")
            .args(["-ec", &format!("exec 2>&1\n{script}")])
            .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{script}\n{printed}");
        printed
    }

    fn untimed(text: &str) -> Vec<&str> {
        text.lines().filter(|line| !line.starts_with("Time ")).map(str::trim_end).collect()
    }

    fn fits(shown: &[&str], printed: &[&str]) -> bool {
        match shown {
            [] => printed.is_empty(),
            ["...", rest @ ..] => (0..=printed.len()).any(|skip| fits(rest, &printed[skip..])),
            [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
        }
    }

    fn replay(folder: &Folder, session: &str) {
        for exchange in format!("\n{session}").split("\n$ ").skip(1) {
            let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let printed = run(folder, command);
            assert!(fits(&untimed(shown), &untimed(&printed)), "{exchange}\nprinted\n{printed}");
        }
    }

    #[test]
    fn they_succeed_and_print_what_is_shown() {
        let is_ours = |line: &str| line.starts_with("nmrf ") || line.starts_with("cat ");
        for page in pages() {
            let folder = Folder::with(&[]);
            std::os::unix::fs::symlink(format!("{ROOT}/testdata"), folder.path("testdata"))
                .unwrap();
            for (language, text) in &page.blocks {
                if language == "console" {
                    replay(&folder, text);
                } else if language == "sh" && text.lines().any(is_ours) {
                    let lines = text.lines().filter(|line| !line.starts_with("cargo "));
                    run(&folder, &Vec::from_iter(lines).join("\n"));
                }
            }
        }
    }
}
