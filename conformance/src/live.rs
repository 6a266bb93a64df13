//! Servers on real time.
