//! Wrong servers and false checks, which must never pass.
