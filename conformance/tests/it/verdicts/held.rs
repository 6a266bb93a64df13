//! Driving a server on a held clock: sound ones pass, and wrong ones fail.
