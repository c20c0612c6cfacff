//! Uploads the crates one by one. It keeps no state: the registry knows which it has.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};

use crate::shell::note;

/// How often crates.io admits a new crate once a burst is used up. New versions are admitted sooner.
const WAIT: Duration = Duration::from_secs(10 * 60);
/// A limit that outlasts this many waits is one for the day.
const MOST_WAITS: usize = 6;

/// Publishes each of `names` with `command`, which is `cargo publish` without a package.
pub fn in_order(
    names: &[String],
    command: impl Fn() -> Command,
    mut wait: impl FnMut(Duration),
) -> anyhow::Result<()> {
    for name in names {
        let mut waits = 0;
        while let Some(complaint) = attempt(command().args(["--package", name]))? {
            // The first is cargo's message, from the index. The second is the registry's, if the index lags.
            if complaint.contains("already exists on") || complaint.contains("already uploaded") {
                note(format_args!("The registry has {name} already"));
                break;
            }
            if !complaint.contains("status 429") || waits == MOST_WAITS {
                bail!("cannot publish {name}");
            }
            note(format_args!(
                "Waiting {} minutes for the registry's rate limit",
                WAIT.as_secs() / 60
            ));
            wait(WAIT);
            waits += 1;
        }
    }
    Ok(())
}

/// Runs `command` and shows its standard error as it comes. Returns that text if the command fails.
fn attempt(command: &mut Command) -> anyhow::Result<Option<String>> {
    let mut child = command.stderr(Stdio::piped()).spawn().context("cannot start cargo")?;
    let mut complaint = String::new();
    for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        note(&line);
        complaint += &line;
    }
    Ok(if child.wait()?.success() { None } else { Some(complaint) })
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::shell::{read, write};

    /// Stands for `cargo publish --package NAME`. Its registry admits as many crates as `quota` says.
    const MOCK_CARGO: &str = r#"
        fail() { echo "error: $1" >&2; exit 101; }
        grep -qx "$2" registry && fail "crate $2@1.0.0 already exists on crates.io index"
        [ -e "unreachable-$2" ] && fail "failed to publish: timeout was reached"
        quota=$(cat quota)
        [ "$quota" -gt 0 ] || fail "the remote server responded with an error (status 429 Too Many Requests)"
        echo $((quota - 1)) > quota
        echo "$2" >> registry
    "#;

    fn registry(quota: &str) -> anyhow::Result<tempfile::TempDir> {
        let folder = tempfile::tempdir()?;
        write(&folder.path().join("registry"), "")?;
        write(&folder.path().join("quota"), quota)?;
        Ok(folder)
    }

    /// Publishes `a` to `d`. Each wait sets the quota to `refill`. Returns the result and the number of waits.
    fn publish(folder: &Path, refill: &str) -> (anyhow::Result<()>, usize) {
        let command = || {
            let mut command = Command::new("sh");
            command.current_dir(folder).args(["-c", MOCK_CARGO, "cargo"]);
            command
        };
        let mut waits = 0;
        let wait = |_| {
            waits += 1;
            write(&folder.join("quota"), refill).unwrap();
        };
        (in_order(&["a", "b", "c", "d"].map(String::from), command, wait), waits)
    }

    #[test]
    fn the_rate_limit_is_waited_out_but_not_for_ever() -> anyhow::Result<()> {
        let folder = registry("2")?;
        let (result, waits) = publish(folder.path(), "0");
        assert_eq!(
            (result.unwrap_err().to_string().as_str(), waits),
            ("cannot publish c", MOST_WAITS)
        );

        let (result, waits) = publish(folder.path(), "1");
        assert_eq!((read(&folder.path().join("registry"))?.as_str(), waits), ("a\nb\nc\nd\n", 2));
        result
    }

    #[test]
    fn a_second_run_goes_on_where_the_first_failed() -> anyhow::Result<()> {
        let folder = registry("9")?;
        let (registry, outage) =
            (folder.path().join("registry"), folder.path().join("unreachable-c"));
        write(&outage, "")?;
        let (result, waits) = publish(folder.path(), "9");
        assert_eq!((result.is_err(), waits, read(&registry)?.as_str()), (true, 0, "a\nb\n"));

        std::fs::remove_file(outage)?;
        publish(folder.path(), "9").0?;
        assert_eq!(read(&registry)?, "a\nb\nc\nd\n");
        Ok(())
    }
}
