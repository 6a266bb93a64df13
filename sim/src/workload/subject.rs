//! What a workload is played on.

use ttlsim_engine::cycle::VolatileKeys;
use ttlsim_engine::{Profile, UnixMs};

use super::{Key, Operation, Workload};
use crate::run::target::TargetError;

/// One empty server with the workload's effort, whose clock is ours. It may put off operations
/// until the next tick, provided that they then run at their own times.
pub trait Subject {
    fn apply(&mut self, now: UnixMs, key: Key, operation: Operation) -> Result<(), TargetError>;

    /// Runs the background cycle once, and returns how many keys are then stored. `expired` is given
    /// the key's deadline for each `expired` event since the last tick.
    fn tick(&mut self, now: UnixMs, expired: &mut Vec<UnixMs>) -> Result<u64, TargetError>;
}

pub struct EngineSubject {
    keys: VolatileKeys,
    expired_by_reads: Vec<UnixMs>,
}

impl EngineSubject {
    pub fn new(profile: Profile, workload: &Workload) -> Self {
        let keys = VolatileKeys::new(profile, workload.effort, workload.seed);
        Self { keys, expired_by_reads: Vec::new() }
    }
}

impl Subject for EngineSubject {
    fn apply(&mut self, now: UnixMs, key: Key, operation: Operation) -> Result<(), TargetError> {
        let name = &key.name();
        match operation {
            Operation::Write(deadline) => self.keys.insert(name, deadline),
            Operation::Refresh(deadline) if self.keys.remove(name) => {
                self.keys.insert(name, deadline)
            }
            Operation::Refresh(_) => {}
            Operation::Read => self.expired_by_reads.extend(self.keys.access(now, name)),
            Operation::Delete => _ = self.keys.remove(name),
        }
        Ok(())
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<UnixMs>) -> Result<u64, TargetError> {
        expired.append(&mut self.expired_by_reads);
        expired.extend(self.keys.tick(now));
        Ok(self.keys.stored() as u64)
    }
}
