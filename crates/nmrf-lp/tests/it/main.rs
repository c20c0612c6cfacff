//! One suite, which every solver that is built in has to pass.

mod cliques;
mod oracle;
mod program;
