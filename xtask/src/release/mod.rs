//! `cargo xtask release`. Versions are set and packages made in a copy of the tree, so nothing
//! changes in the repository until every check has passed.

mod outside;
mod publish;
mod python;
mod version;

use std::path::Path;

use anyhow::{Context, ensure};
use semver::Version;

use crate::check;
use crate::shell::{Run, cargo, git, note, read, write};
use crate::workspace::Workspace;

/// All that a release changes.
const EDITED: [&str; 3] = ["Cargo.toml", "Cargo.lock", "CHANGELOG.md"];

#[derive(clap::Args)]
pub struct Args {
    /// Do everything but commit, tag and publish
    #[arg(long)]
    dry_run: bool,
    /// In a dry run, skip the tests and the API documentation
    #[arg(long, requires = "dry_run")]
    no_tests: bool,
    /// The version to release [default: the one in Cargo.toml]
    version: Option<Version>,
}

pub fn run(workspace: &Workspace, args: &Args) -> anyhow::Result<()> {
    let root = &workspace.root;
    step("Checking the tree, the version, the changelog and the workspace's rules");
    let head = clean_head(root)?;
    let (version, manifest) =
        version::set(&read(&root.join("Cargo.toml"))?, args.version.as_ref())?;
    let tag = format!("v{version}");
    if is_tagged(root, &tag)? {
        if args.dry_run {
            step(&format!(
                "{tag} was checked and tagged before. A real run would publish what is missing"
            ));
            return Ok(());
        }
        step(&format!("{tag} was checked and tagged before. Publishing what is missing"));
        return publish_all(root, &tag);
    }
    let changelog = version::name_changes(&read(&root.join("CHANGELOG.md"))?, &version)?;
    check::run(workspace)?;

    if !args.no_tests {
        step("Running the tests");
        cargo(root, "test --workspace --locked").run()?;
        step("Building the API documentation");
        cargo(root, "doc --workspace --no-deps --locked")
            .env("RUSTDOCFLAGS", "--deny warnings")
            .run()?;
    }

    step(&format!("Setting version {version} in a copy of the tree"));
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("copy");
    git(root, "checkout-index --all").arg(format!("--prefix={}/", copy.display())).run()?;
    write(&copy.join("Cargo.toml"), &manifest)?;
    write(&copy.join("CHANGELOG.md"), &changelog)?;
    cargo(&copy, "update --workspace").run()?;

    step("Packaging the crates");
    // Cargo orders them by their dependencies. It would also build each one apart; they are built together below.
    let target = workspace.target.join("release-check");
    let mut package = cargo(&copy, "package --locked --no-verify --target-dir");
    package.arg(&target).args(workspace.selection()).run()?;

    let outside =
        outside::Outside { folder: scratch.path().join("outside"), target, version: &version };
    outside.assemble(workspace, &copy.join("Cargo.lock"))?;
    step("Building and running an outside program against each packaged library");
    outside.try_libraries()?;
    step("Installing the packaged program, and solving a model with it");
    outside.try_program()?;

    let python =
        python::Python { folder: scratch.path(), target: &outside.target, version: &version };
    step("Building the Python packages, and solving a model with each in a fresh environment");
    python.build(&copy)?;
    python.try_wheel()?;
    python.try_source()?;
    step(&format!("The Python packages are in {}", python.packages().display()));

    ensure!(clean_head(root)? == head, "a commit was made while the checks ran");
    if args.dry_run {
        step(&format!("{tag} is ready. This dry run committed, tagged and published nothing"));
        return Ok(());
    }
    step(&format!("Tagging and publishing {tag}"));
    commit_and_tag(root, &copy, &tag)?;
    publish_all(root, &tag)
}

fn publish_all(root: &Path, tag: &str) -> anyhow::Result<()> {
    let command = || cargo(root, "publish --locked");
    publish::in_order(&check::publishing_order(root)?, command, std::thread::sleep)
        .context("the release is not complete; the same command goes on with it")?;
    step(&format!("Published {tag}. Push it with `git push --follow-tags`"));
    Ok(())
}

/// Whether an earlier run has checked and tagged the commit that is checked out.
fn is_tagged(root: &Path, tag: &str) -> anyhow::Result<bool> {
    if git(root, "tag --list").arg(tag).read()?.is_empty() {
        return Ok(false);
    }
    let is_here = !git(root, "tag --points-at HEAD --list").arg(tag).read()?.is_empty();
    ensure!(
        is_here,
        "the tag {tag} exists already; to finish its release, check it out and run this again"
    );
    let subject = git(root, "log -1 --no-show-signature --format=%s").read()?;
    ensure!(
        subject.trim_end() == commit_message(tag),
        "the tag {tag} exists, but no release made it"
    );
    Ok(true)
}

fn commit_message(tag: &str) -> String {
    format!("Release {tag}")
}

fn step(title: &str) {
    note(format_args!("\n==> {title}"));
}

/// The commit that is checked out, if the tree is exactly that.
fn clean_head(root: &Path) -> anyhow::Result<String> {
    let changes = git(root, "status --porcelain --untracked-files=normal").read()?;
    ensure!(
        changes.is_empty(),
        "the tree has changes that are not committed:\n{}",
        changes.trim_end()
    );
    git(root, "rev-parse HEAD").read()
}

/// Commits the edits that were made and checked in `copy`.
fn commit_and_tag(root: &Path, copy: &Path, tag: &str) -> anyhow::Result<()> {
    for file in EDITED {
        write(&root.join(file), &read(&copy.join(file))?)?;
    }
    let message = commit_message(tag);
    if let Err(error) =
        git(root, "commit --quiet --all --allow-empty --message").arg(&message).run()
    {
        // The tree was clean, and the next run needs it so.
        git(root, "checkout --quiet HEAD --").args(EDITED).run()?;
        return Err(error);
    }
    git(root, "tag --annotate --message").args([&message, tag]).run()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checked_edits_are_tagged_once_and_stray_files_are_noticed() -> anyhow::Result<()> {
        let (root, copy) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let (root, copy) = (root.path(), copy.path());
        for file in EDITED {
            write(&root.join(file), "old")?;
            write(&copy.join(file), "new")?;
        }
        for words in [
            "init --quiet",
            "config user.name test",
            "config user.email test@example.invalid",
            "config commit.gpgSign false",
            "config tag.gpgSign false",
            "add .",
            "commit --quiet --message First",
        ] {
            git(root, words).read()?;
        }
        let before = clean_head(root)?;
        // Git refuses to commit with a setting that it does not know.
        git(root, "config commit.cleanup unknown").run()?;
        assert!(commit_and_tag(root, copy, "v1.2.3").is_err());
        assert_eq!(clean_head(root)?, before);
        git(root, "config --unset commit.cleanup").run()?;

        assert!(!is_tagged(root, "v1.2.3")?);
        commit_and_tag(root, copy, "v1.2.3")?;
        assert!(is_tagged(root, "v1.2.3")?);
        assert_ne!(clean_head(root)?, before);
        assert_eq!(git(root, "show v1.2.3:Cargo.lock").read()?, "new");

        git(root, "commit --quiet --allow-empty --message Later").run()?;
        git(root, "tag --no-sign v2.0.0").run()?;
        assert!(is_tagged(root, "v1.2.3").unwrap_err().to_string().contains("check it out"));
        assert!(is_tagged(root, "v2.0.0").unwrap_err().to_string().contains("no release made it"));

        write(&root.join("stray"), "")?;
        assert!(clean_head(root).unwrap_err().to_string().ends_with("?? stray"));
        Ok(())
    }
}
