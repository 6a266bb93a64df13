//! Commands as `redis-cli` takes them, one a line, or a session copied from it with its prompts.

use ttlsim_engine::commands::{self, find_real};
use ttlsim_engine::{Bytes, Span};
use ttlsim_sim::scenario::read::{MAX_STEPS, split, suggestion};

use super::sink::{Entry, Sink, Stop};
use crate::target::class::is_any;

/// The commands of `redis-cli` itself.
const CLIENT_COMMANDS: &str = "CLEAR EXIT HELP";

pub(super) struct Script {
    /// Whether commands follow a prompt. The other lines are then replies.
    has_prompts: bool,
    /// How many commands have come of counts such as that of `5 INCR k`.
    repeated: u64,
}

/// What follows a prompt such as `127.0.0.1:6379[2](TX)>`, `redis>` or `redis /run/redis.sock>`.
fn after_prompt(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix(b"redis ").or(line.strip_prefix(b"valkey ")).unwrap_or(line);
    let (first, rest) =
        line.split_at(line.iter().position(|&byte| byte == b' ').unwrap_or(line.len()));
    (first.ends_with(b">") && !first.starts_with(b"\"")).then_some(rest)
}

impl Script {
    pub fn new(first_line: &[u8]) -> Self {
        Self { has_prompts: after_prompt(first_line).is_some(), repeated: 0 }
    }

    pub fn line(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), Stop> {
        let Some(line) = (if self.has_prompts { after_prompt(line) } else { Some(line) }) else {
            return Ok(());
        };
        let mut words = Vec::<Bytes>::new();
        split(line, |_, word| words.push(word.into())).map_err(Stop::Bad)?;
        let repeats = words
            .first()
            .filter(|_| words.len() > 1)
            .and_then(|first| first.to_string().parse::<u32>().ok());
        self.repeated += u64::from(repeats.unwrap_or(0));
        if self.repeated > MAX_STEPS {
            let why =
                "the counts before commands add up to over three million, which no scenario holds";
            return Err(Stop::Bad(why.to_owned()));
        }
        let args = &words[usize::from(repeats.is_some())..];
        (0..repeats.unwrap_or(1)).try_for_each(|_| match args {
            [] => Ok(()),
            _ if is_any(args, CLIENT_COMMANDS) => Ok(()),
            [debug, sleep, seconds] if debug.is("DEBUG") && sleep.is("SLEEP") => {
                let seconds = seconds
                    .to_string()
                    .parse()
                    .ok()
                    .filter(|seconds: &f64| (0.0..1e9).contains(seconds));
                let seconds = seconds.ok_or_else(|| {
                    Stop::Bad("`DEBUG SLEEP` needs a number of seconds".to_owned())
                })?;
                sink.put(Entry::Wait(Span::millis((seconds * 1000.0).round() as i64)))
            }
            // The commands of modules have a dot in their names.
            [name, ..] if find_real(name).is_none() && !name.contains(&b'.') => {
                let name = name.to_string();
                let nearest =
                    suggestion(&name, commands::real().iter().map(|command| command.name));
                Err(Stop::Bad(format!(
                    "this is not a command of Redis or Valkey, nor a line of MONITOR{nearest}"
                )))
            }
            _ => sink.command(args.to_vec()),
        })
    }
}
