//! Files of known differences.
