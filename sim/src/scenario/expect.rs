//! What a scenario may expect of a reply.

use ttlsim_engine::{Bytes, Reply};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Any scalar with this text: `6` is the integer or the string.
    Scalar(Bytes),
    /// Either kind of nil.
    Nil,
    /// An array, a set, or a map's keys and values in turn.
    List(Vec<Expect>),
    Int(i64),
    /// A string or a status, never a number.
    Text(Bytes),
    /// An error that starts with this.
    Error(Bytes),
    /// An integer, or the text of one, with both ends included.
    Between(i64, i64),
    OneOf(Vec<Expect>),
    /// The reply as a transcript shows it, which tells every type and byte apart.
    Exactly(String),
    /// Any scalar with the text that was saved under this name.
    Saved(String),
    /// A reply whose [field](super::part::Part::Field) of this name is as expected.
    Field(Bytes, Box<Expect>),
}

/// The text of a reply that is a single value.
pub fn scalar_text(reply: &Reply) -> Option<Bytes> {
    match reply {
        Reply::Status(text) | Reply::Bulk(text) | Reply::Double(text) => Some(text.clone()),
        Reply::Int(number) => Some((*number).into()),
        Reply::Bool(truth) => Some(truth.to_string().into()),
        _ => None,
    }
}

/// The replies inside a reply, if it is one that holds others.
pub fn items(reply: &Reply) -> Option<Vec<&Reply>> {
    match reply {
        Reply::Array(items) | Reply::Set(items) => Some(items.iter().collect()),
        Reply::Map(pairs) => Some(pairs.iter().flat_map(|(key, value)| [key, value]).collect()),
        _ => None,
    }
}

impl Expect {
    /// The simplest expectation that this reply meets and, as far as scalars go, no other does.
    pub fn exact(reply: &Reply) -> Self {
        match reply {
            Reply::Int(number) => Self::Int(*number),
            _ => Self::Exactly(reply.to_string()),
        }
    }

    /// The expectations directly inside this one.
    pub fn inner_mut(&mut self) -> &mut [Expect] {
        match self {
            Self::List(all) | Self::OneOf(all) => all,
            Self::Field(_, value) => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    pub fn saved_names(&self) -> Vec<&str> {
        match self {
            Self::Saved(name) => vec![name],
            Self::List(all) | Self::OneOf(all) => all.iter().flat_map(Self::saved_names).collect(),
            Self::Field(_, value) => value.saved_names(),
            _ => Vec::new(),
        }
    }

    /// Puts in the saved values, each of which comes with its name.
    pub fn recall(&mut self, values: &[(String, Bytes)]) {
        if let Self::Saved(name) = self
            && let Some((_, value)) = values.iter().find(|(saved, _)| saved == name)
        {
            *self = Self::Scalar(value.clone());
        }
        self.inner_mut().iter_mut().for_each(|one| one.recall(values));
    }

    /// Whether an error is what this asks for.
    pub fn is_error(&self) -> bool {
        match self {
            Self::Error(_) => true,
            Self::Exactly(text) => text.starts_with("(error)"),
            Self::OneOf(options) => options.iter().any(Self::is_error),
            _ => false,
        }
    }
}
