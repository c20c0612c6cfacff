//! Writes a release's version into the manifest and the changelog.

use anyhow::{Context, ensure};
use semver::Version;
use toml_edit::{DocumentMut, Item};

/// The version to release, and the workspace's manifest with it.
pub fn set(manifest: &str, wanted: Option<&Version>) -> anyhow::Result<(Version, String)> {
    let mut manifest: DocumentMut = manifest.parse()?;
    let own = &mut manifest["workspace"]["package"]["version"];
    let current: Version = own.as_str().context("Cargo.toml has no workspace version")?.parse()?;
    let version = wanted.unwrap_or(&current).clone();
    ensure!(version >= current, "version {version} is older than the current {current}");
    replace(own, &version);

    let dependencies = manifest["workspace"]["dependencies"].as_table_mut();
    for (_, dependency) in dependencies.context("Cargo.toml has no dependencies")?.iter_mut() {
        if dependency.get("path").and(dependency.get("version")).is_some() {
            replace(&mut dependency["version"], &version);
        }
    }
    Ok((version, manifest.to_string()))
}

/// Keeps the spaces and comments around the value.
fn replace(item: &mut Item, version: &Version) {
    if let Some(value) = item.as_value_mut() {
        let decor = value.decor().clone();
        *value = version.to_string().into();
        *value.decor_mut() = decor;
    }
}

/// The changelog with its first section, which must say something, headed by `version`.
pub fn name_changes(changelog: &str, version: &Version) -> anyhow::Result<String> {
    let heading = format!("## {version}");
    let mut lines = Vec::from_iter(changelog.lines());
    let first = lines.iter().position(|line| line.starts_with("## "));
    let first = first
        .filter(|&at| ["## Unreleased", &heading].contains(&lines[at].trim_end()))
        .with_context(|| format!("CHANGELOG.md must begin with `## Unreleased` or `{heading}`"))?;
    let later = &lines[first + 1..];
    let text = later.iter().find(|line| !line.trim().is_empty());
    ensure!(text.is_some_and(|line| !line.starts_with("## ")), "CHANGELOG.md lists no changes");
    ensure!(
        !later.contains(&heading.as_str()),
        "CHANGELOG.md has an earlier section for {version}"
    );
    lines[first] = &heading;
    Ok(lines.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANIFEST: &str = r#"[workspace.package]
version = "0.1.0" # shared

[workspace.dependencies]
own = { path = "own", version = "0.1.0" }
kit = { path = "kit" }
other = { version = "0.1" }
plain = "0.1"
"#;

    #[test]
    fn only_the_workspaces_own_versions_change() {
        let version = Version::new(0, 2, 0);
        let expected = (version.clone(), MANIFEST.replace("0.1.0", "0.2.0"));
        assert_eq!(set(MANIFEST, Some(&version)).unwrap(), expected);
        assert_eq!(set(MANIFEST, None).unwrap(), (Version::new(0, 1, 0), MANIFEST.to_owned()));
        assert!(set(MANIFEST, Some(&Version::new(0, 0, 9))).is_err());
    }

    #[test]
    fn the_changelog_must_describe_the_release() {
        let name = |text| name_changes(text, &Version::new(0, 2, 0)).ok();
        let named = "# Log\n\n## 0.2.0\n\nNew.\n\n## 0.1.0\n";
        assert_eq!(name("# Log\n\n## Unreleased\n\nNew.\n\n## 0.1.0\n").unwrap(), named);
        assert_eq!(name(named).unwrap(), named);
        for wrong in [
            "# Log\n",
            "## 0.1.0\nOld.\n",
            "## Unreleased\n\n## 0.1.0\nOld.\n",
            "## Unreleased\nNew.\n## 0.2.0\nOld.\n",
        ] {
            assert_eq!(name(wrong), None, "{wrong}");
        }
    }
}
