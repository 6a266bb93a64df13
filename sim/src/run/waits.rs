//! Putting the replies of commands that blocked on their own steps.

use std::collections::HashMap;

use super::target::{Observation, Wait};
use crate::scenario::action::Action;

/// Moves each late reply to the step that waited for it. If a client is left waiting, returns how
/// many steps had been done when no client last waited.
pub fn place_replies(actions: &[&Action], seen: &mut [Observation]) -> Option<usize> {
    let (mut waiting, mut settled) = (HashMap::new(), 0);
    for at in 0..seen.len() {
        for wait in std::mem::take(&mut seen[at].waits) {
            match wait {
                Wait::Begins if seen[at].reply.is_some() => {}
                Wait::Begins => {
                    let call = actions[at].call().expect("only a command waits");
                    waiting.insert((call.node, call.client.clone()), at);
                }
                Wait::Ends { node, client, reply } => {
                    if let Some(step) = waiting.remove(&(node, client)) {
                        seen[step].reply = reply;
                    }
                }
            }
        }
        if waiting.is_empty() {
            settled = at + 1;
        }
    }
    (!waiting.is_empty()).then_some(settled)
}
