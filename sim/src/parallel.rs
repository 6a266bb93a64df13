//! Work on several threads, with results in the order of one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

/// One job a core.
pub fn default_jobs() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Calls `work` for each item and hands the results to `take` in the items' order, until that
/// breaks. Each thread keeps a state from one item to the next: a server, say.
pub fn in_order<Item: Send, State: Default, Out: Send>(
    jobs: NonZeroUsize,
    items: impl Iterator<Item = Item> + Send,
    work: impl Fn(&mut State, Item) -> Out + Sync,
    mut take: impl FnMut(Out) -> ControlFlow<()>,
) {
    let threads = jobs.get().min(items.size_hint().1.unwrap_or(usize::MAX));
    let items = Mutex::new(items.enumerate());
    let next = || items.lock().ok()?.next();
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..threads {
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                let mut state = State::default();
                while let Some((index, item)) = next() {
                    if sender.send((index, work(&mut state, item))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, out) in results {
            early.insert(index, out);
            while let Some(out) = early.remove(&due) {
                due += 1;
                if take(out).is_break() {
                    return;
                }
            }
        }
    });
}

/// [`in_order`] on every core, for work without a state.
pub fn map<Item: Send, Out: Send>(
    items: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> Out + Sync,
) -> Vec<Out> {
    let mut all = Vec::new();
    let take = |out| {
        all.push(out);
        ControlFlow::Continue(())
    };
    in_order(default_jobs(), items, |(), item| work(item), take);
    all
}
