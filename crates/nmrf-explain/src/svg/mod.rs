//! Draws an explanation: the model with its blocks, signs and obstruction, and a small NMRF.

mod figure;
mod legend;
mod page;
mod style;

use std::fmt;

use nmrf_core::Model;
use nmrf_graph::HoleKind;

use crate::picture::Drawing;
use crate::text::counted;
use crate::{Explanation, Obstruction};
use figure::{Figure, MOST_LABELS};
use page::Page;

/// An NMRF with more edges than this is a tangle.
const MOST_EDGES: usize = 160;

impl Explanation {
    /// A picture as an SVG document. `model` must be the one that was explained.
    ///
    /// Of a large model it shows the variables nearest to the obstruction. A small pruned NMRF is
    /// drawn below it, and so is an odd hole.
    pub fn svg(&self, model: &Model) -> String {
        let mut page = Page::new();
        self.draw(model, &mut page).expect("writing to a string succeeds");
        page.finish()
    }

    fn draw(&self, model: &Model, page: &mut Page) -> fmt::Result {
        let picture = &self.picture;
        page.heading(&format!("Tractable? {}", self.verdict()))?;
        let shown = picture.variables.len();
        if shown < picture.open && !self.blocks.is_empty() {
            page.note(&format!("Showing {shown} of {} variables.", picture.open))?;
        }
        let figure = Figure::of_model(self, model);
        page.figure(&figure)?;
        page.keys(&legend::classes(self))?;
        page.keys(&legend::marks(&figure, self.obstruction()))?;

        if let Some(nmrf) = &picture.nmrf
            && nmrf.edges.len() <= MOST_EDGES
        {
            let vertices = counted(nmrf.vertices.len(), "vertex", "vertices");
            let edges = counted(nmrf.edges.len(), "edge", "edges");
            page.heading(&format!("The pruned NMRF: {vertices} and {edges}"))?;
            page.figure(&Figure::of_nmrf(nmrf, model))?;
        }
        if let Some(Obstruction::OddHole { kind, vertices }) = self.obstruction()
            && vertices.len() <= MOST_LABELS
        {
            let is_hole = *kind == HoleKind::Hole;
            let are_consecutive = |u: usize, v: usize| v - u == 1 || v - u == vertices.len() - 1;
            let cycle = Drawing::new(vertices.clone(), |u, v| are_consecutive(u, v) == is_hole);
            page.heading(if is_hole { "The odd hole" } else { "The odd antihole" })?;
            page.figure(&Figure::of_nmrf(&cycle, model).marked())?;
        }
        Ok(())
    }
}
