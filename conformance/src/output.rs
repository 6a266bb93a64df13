//! What every subcommand's output passes through: the files that options name, and the cleaning of
//! text that came from a user or a server.

pub mod files;
pub mod html;
pub mod passwords;
pub mod terminal;
pub mod text;
