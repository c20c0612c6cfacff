//! `cargo xtask check`: the rules of the workspace that no compiler enforces.

use std::path::Path;

use anyhow::ensure;

use crate::shell::{Run, cargo, read};
use crate::workspace::{Package, Workspace};

const ARCHITECTURE: &str = "docs/architecture.md";

/// The proof checker is to be trusted because it can reach no solver.
const CHECKER: (&str, [&str; 2]) = ("nmrf-proof", ["nmrf-core", "nmrf-io"]);

/// The crates through which build scripts reach a C compiler or a system library.
const SYSTEM_TOOLS: [&str; 7] =
    ["autotools", "bindgen", "cc", "cmake", "pkg-config", "system-deps", "vcpkg"];

pub fn run(workspace: &Workspace) -> anyhow::Result<()> {
    let page = read(&workspace.root.join(ARCHITECTURE))?;
    let mut faults = layering(&layers(&page), &Vec::from_iter(workspace.published()));
    faults.extend(system_tools(&dependency_tree(workspace)?));
    for package in workspace.published() {
        faults.extend(packaging(workspace, package)?);
    }
    ensure!(faults.is_empty(), "the workspace breaks its rules:\n  {}", faults.join("\n  "));
    Ok(())
}

/// The published crates, each after all that it needs from the registry, if the rules hold.
pub fn publishing_order(root: &Path) -> anyhow::Result<Vec<String>> {
    Ok(layers(&read(&root.join(ARCHITECTURE))?).into_iter().map(String::from).collect())
}

/// The crates in the table under the heading "Crates", from the top.
fn layers(page: &str) -> Vec<&str> {
    let section = page.lines().skip_while(|line| *line != "## Crates");
    let table = section.skip_while(|line| !line.starts_with('|'));
    table.take_while(|line| line.starts_with('|')).filter_map(|row| row.split('`').nth(1)).collect()
}

fn layering(layers: &[&str], packages: &[&Package]) -> Vec<String> {
    let unknown =
        layers.iter().filter(|&name| packages.iter().all(|package| package.name != *name));
    let mut faults = Vec::from_iter(
        unknown.map(|name| format!("{ARCHITECTURE} lists {name}, which is no crate")),
    );
    for Package { name, dependencies, .. } in packages {
        let Some(row) = layers.iter().position(|layer| layer == name) else {
            faults.push(format!("{name} has no row in {ARCHITECTURE}"));
            continue;
        };
        for dependency in dependencies.iter().filter(|dependency| dependency.path.is_some()) {
            let used = dependency.name.as_str();
            let is_above = layers[..row].contains(&used);
            if dependency.kind.as_deref() == Some("dev") {
                // Packaging drops it if it has no version. Otherwise the registry must have it already.
                if dependency.req != "*" && !is_above {
                    faults.push(format!(
                        "{name} is published before {used}, so its dev-dependency needs a path and no version"
                    ));
                }
            } else if !is_above {
                faults.push(format!(
                    "{name} depends on {used}, which is not above it in {ARCHITECTURE}"
                ));
            } else if name == CHECKER.0 && !CHECKER.1.contains(&used) {
                faults.push(format!(
                    "{name} depends on {used}, but may use only {}",
                    CHECKER.1.join(" and ")
                ));
            }
        }
    }
    faults
}

/// A line for each crate that building and testing compile. Criterion, which `cargo bench` alone
/// builds, needs a C compiler.
fn dependency_tree(workspace: &Workspace) -> anyhow::Result<String> {
    let words =
        "tree --locked --workspace --exclude nmrf-benches --edges normal,build,dev --prefix none";
    cargo(&workspace.root, words).read()
}

fn system_tools(tree: &str) -> Vec<String> {
    let is_used = |tool: &&str| tree.lines().any(|line| line.split(' ').next() == Some(tool));
    let fault =
        |tool| format!("default features need {tool}: `cargo tree --invert {tool}` shows why");
    SYSTEM_TOOLS.into_iter().filter(is_used).map(fault).collect()
}

fn packaging(workspace: &Workspace, package: &Package) -> anyhow::Result<Vec<String>> {
    let (name, mut faults) = (&package.name, Vec::new());
    // Comparing the text also finds a link that was checked out as a plain file.
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        if read(&package.folder().join(licence)).ok() != Some(read(&workspace.root.join(licence))?)
        {
            faults.push(format!("{name} needs a link to the workspace's {licence}"));
        }
    }
    let needs_example = package.is_library();
    match read(&package.folder().join("README.md")) {
        Ok(readme) if !needs_example || readme.lines().any(|line| line == "```rust") => {}
        Ok(_) => faults.push(format!("{name} needs a Rust example in its README.md")),
        Err(_) => faults.push(format!("{name} needs a README.md")),
    }
    let manifest: toml_edit::DocumentMut = read(&package.manifest_path)?.parse()?;
    if manifest["package"].get("include").is_none() {
        faults.push(format!("{name} needs `include.workspace = true` in its manifest"));
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Dependency;

    const PAGE: &str = "| `stage` |\n## Crates\n\nText.\n\n| Crate | Job |\n|---|---|\n\
        | `nmrf-core` | `Model` |\n| `nmrf-flow` | Cuts |\n| `nmrf-proof` | Proofs |\n\n| `other` |\n";

    /// The faults when each of the page's crates has one dependency.
    fn faults(used: [&str; 3], kind: Option<&str>, req: &str) -> Vec<String> {
        let package = |(name, used): (&str, &str)| {
            let path = used.starts_with("nmrf").then(|| used.into());
            let kind = kind.map(Into::into);
            let dependency =
                Dependency { name: used.into(), req: req.into(), path, kind, ..Default::default() };
            Package { name: name.into(), dependencies: vec![dependency], ..Default::default() }
        };
        let packages = Vec::from_iter(layers(PAGE).into_iter().zip(used).map(package));
        layering(&layers(PAGE), &Vec::from_iter(&packages))
    }

    #[test]
    fn crates_depend_only_on_rows_above_and_the_checker_on_no_solver() {
        assert_eq!(layers(PAGE), ["nmrf-core", "nmrf-flow", "nmrf-proof"]);
        assert!(faults(["pulp", "nmrf-core", "nmrf-core"], None, "^1").is_empty());
        let wrong = ["nmrf-flow", "nmrf-core", "nmrf-flow"];
        assert!(faults(wrong, Some("dev"), "*").is_empty());
        assert_eq!(
            faults(wrong, Some("dev"), "^1"),
            [
                "nmrf-core is published before nmrf-flow, so its dev-dependency needs a path and no version"
            ]
        );
        assert_eq!(
            faults(wrong, None, "^1"),
            [
                "nmrf-core depends on nmrf-flow, which is not above it in docs/architecture.md",
                "nmrf-proof depends on nmrf-flow, but may use only nmrf-core and nmrf-io",
            ]
        );
    }

    #[test]
    fn the_table_and_the_workspace_have_the_same_crates() {
        let new = Package { name: "nmrf-new".into(), ..Default::default() };
        assert_eq!(
            layering(&["nmrf-old"], &[&new]),
            [
                "docs/architecture.md lists nmrf-old, which is no crate",
                "nmrf-new has no row in docs/architecture.md"
            ]
        );
    }

    #[test]
    fn a_c_compiler_is_noticed() {
        assert!(system_tools("nmrf v0.1.0\nccl v5.0.0\n").is_empty());
        assert_eq!(system_tools("alloca v0.4.0\ncc v1.2.0\ncc v1.2.0 (*)\n").len(), 1);
    }
}
