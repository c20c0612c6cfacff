//! Line charts with logarithmic axes, side by side, as SVG.

use std::ops::RangeInclusive;

const WIDTH: f64 = 240.0;
const HEIGHT: f64 = 220.0;
const MARGIN: f64 = 60.0;
const GUTTER: f64 = 30.0;
const COLORS: [&str; 3] = ["#e69f00", "#009e73", "#0072b2"];

/// Titles and names are the suites' own words, and are not escaped.
pub struct Panel {
    pub title: &'static str,
    pub lines: Vec<(&'static str, Vec<(f64, f64)>)>,
}

/// An axis's label, and the powers of ten that it spans.
pub type Axis = (&'static str, RangeInclusive<i32>);

pub fn log_log(panels: &[Panel], across: Axis, up: Axis) -> String {
    let (width, height) = (MARGIN + panels.len() as f64 * (WIDTH + GUTTER), HEIGHT + 2.0 * MARGIN);
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        format!(r#"<g transform="rotate(-90)">{}</g>"#, text(-height / 2.0, 16.0, "middle", up.0)),
    ];
    for (index, ((name, _), color)) in panels[0].lines.iter().zip(COLORS).enumerate() {
        let left = MARGIN + 100.0 * index as f64;
        parts.extend([
            polyline([(left, 16.0), (left + 24.0, 16.0)], color, 2.0),
            text(left + 30.0, 20.0, "start", name),
        ]);
    }
    for (index, panel) in panels.iter().enumerate() {
        let left = MARGIN + index as f64 * (WIDTH + GUTTER);
        let x = |value: f64| left + WIDTH * position(value, &across.1);
        let y = |value: f64| MARGIN + HEIGHT * (1.0 - position(value, &up.1));
        parts.push(text(left + WIDTH / 2.0, MARGIN - 10.0, "middle", panel.title));
        parts.push(text(left + WIDTH / 2.0, MARGIN + HEIGHT + 38.0, "middle", across.0));
        for tick in across.1.clone().map(|power| 10_f64.powi(power)) {
            parts.push(polyline([(x(tick), MARGIN), (x(tick), MARGIN + HEIGHT)], "#ddd", 1.0));
            parts.push(text(x(tick), MARGIN + HEIGHT + 18.0, "middle", &format!("{tick:e}")));
        }
        for power in up.1.clone().step_by(up.1.clone().count().div_ceil(4)) {
            let level = y(10_f64.powi(power));
            parts.push(polyline([(left, level), (left + WIDTH, level)], "#ddd", 1.0));
            parts.extend(
                (index == 0).then(|| text(left - 6.0, level + 4.0, "end", &format!("1e{power}"))),
            );
        }
        for ((_, points), color) in panel.lines.iter().zip(COLORS) {
            let mut placed: Vec<_> = points
                .iter()
                .map(|&(a, b)| (x(a), y(b)))
                .filter(|point| point.0 < left + WIDTH)
                .collect();
            placed.dedup_by(|next, last| (next.0 - last.0).hypot(next.1 - last.1) < 1.5);
            parts.push(polyline(placed, color, 2.0));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}

/// Where `value` lies along an axis, from 0 to 1.
fn position(value: f64, powers: &RangeInclusive<i32>) -> f64 {
    let (least, most) = (f64::from(*powers.start()), f64::from(*powers.end()));
    ((value.max(f64::MIN_POSITIVE).log10() - least) / (most - least)).clamp(0.0, 1.0)
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}

fn polyline(points: impl IntoIterator<Item = (f64, f64)>, color: &str, width: f64) -> String {
    let points: Vec<String> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!(
        r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="{width}"/>"#,
        points.join(" ")
    )
}
