//! Which of a problem's best solutions are to be listed.

/// The best so many solutions, those within some distance of the best value, or the fewer of both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    most: usize,
    window: Option<f64>,
}

impl Selection {
    /// The most solutions that a window lists, unless it is given [another limit](Self::with_most).
    pub const MOST: usize = 1_000_000;

    /// The `count` best, and at least one.
    pub fn top(count: usize) -> Self {
        Self { most: count.max(1), window: None }
    }

    /// All whose score is at most `window` below the best. With zero, that is all the best.
    ///
    /// # Panics
    /// If `window` is negative or NaN.
    pub fn within(window: f64) -> Self {
        assert!(window >= 0.0, "a window is not negative");
        Self { most: Self::MOST, window: Some(window) }
    }

    /// No more than `count` of them, and at least one.
    #[must_use]
    pub fn with_most(self, count: usize) -> Self {
        Self { most: count.max(1), ..self }
    }

    /// The most that are listed.
    pub fn most(self) -> usize {
        self.most
    }

    /// How far below the best score they may be, if that is limited.
    pub fn window(self) -> Option<f64> {
        self.window
    }

    /// The same with a window that is `factor` times as wide, for scores in other units.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { window: self.window.map(|window| window * factor), ..self }
    }
}
