//! The arguments of the commands that take `FIELDS n field...`.
//!
//! There are three dialects. Redis 7.4 wants each part in its place, later Redis takes the parts in
//! any order, and Valkey takes any options before the list. They differ in their errors too, and in
//! whether those come before the key is looked up.

use std::ops::Range;

use super::set::Guard;
use super::timeouts::{Condition, Timeout, Unit};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err, err_with};
use crate::notifications::Classes;
use crate::numbers::{int, parse_int};
use crate::store::{Hash, Slot};
use crate::{Behaviour, Bytes, Reply, Role, UnixMs};

/// Redis keeps a field's deadline in 46 bits.
const LATEST: UnixMs = UnixMs((1 << 46) - 1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `HEXPIRE` and its variants.
    Expire(Unit),
    /// `HTTL` and its variants.
    Ttl,
    /// `HPERSIST` and `HGETDEL`.
    Plain,
    GetEx,
    SetEx,
}

#[derive(Default)]
pub struct FieldArgs<'a> {
    /// The hash, if the key exists.
    pub slot: Option<Slot>,
    /// The places of the fields, and of their values if they have any.
    pub list: Range<usize>,
    pub timeout: Timeout<'a>,
    pub deadline: Option<UnixMs>,
    pub condition: Condition,
    /// `FNX` or `FXX`.
    pub field_guard: Option<Guard>,
    /// `NX` or `XX`, of `HSETEX`.
    pub key_guard: Option<Guard>,
    /// `PERSIST` was given to `HSETEX`, or `KEEPTTL` to `HGETEX`.
    foreign_timeout: bool,
}

/// Checks the arguments and looks the key up, in the release's order.
pub fn parse<'a>(cx: &mut Context, args: &'a [Bytes], form: Form) -> Fallible<FieldArgs<'a>> {
    let mut parsed = FieldArgs::default();
    if let Form::Expire(unit) = form {
        parsed.timeout = Timeout::Given(unit, &args[2]);
    }
    let shows = cx.node.role == Role::Replica || cx.node.settings.events.has(Classes::MISS);
    let reads = form == Form::Ttl
        || (form == Form::GetEx && shows && cx.meets(Behaviour::HgetexLooksUpAsRead));
    let access = if reads { Access::Read } else { Access::Write };
    let look_up = |cx: &mut Context| cx.find_as::<Hash>(&args[1], access);

    if cx.has(Behaviour::FieldsComeLast) {
        let outcome = parsed.list_last(cx, args, form);
        outcome.inspect_err(|_| _ = cx.meets(Behaviour::FieldsComeLast))?;
        if matches!(form, Form::Expire(_)) {
            parsed.resolve(cx)?;
        }
        parsed.slot = look_up(cx)?;
        if parsed.key_guard.is_none_or(|guard| guard.allows(parsed.slot.is_some())) {
            parsed.resolve(cx)?;
        }
    } else if form == Form::SetEx {
        parsed.any_order(cx, args, form)?;
        parsed.slot = look_up(cx)?;
    } else {
        parsed.slot = look_up(cx)?;
        parsed.resolve(cx)?;
        match form {
            Form::GetEx => parsed.any_order(cx, args, form)?,
            Form::Expire(_) if cx.meets(Behaviour::FieldOptionsInAnyOrder) => {
                parsed.any_order(cx, args, form)?
            }
            _ => parsed.in_place(args, form)?,
        }
    }
    Ok(parsed)
}

fn count_of_fields(word: &Bytes, form: Form, most: i64) -> Fallible<usize> {
    let count = parse_int(word).filter(|count| (1..=most).contains(count));
    count.map(|count| count as usize).ok_or_else(|| match form {
        Form::Expire(_) => err("Parameter `numFields` should be greater than 0"),
        Form::Ttl | Form::Plain => err("Number of fields must be a positive integer"),
        Form::GetEx | Form::SetEx => err("invalid number of fields"),
    })
}

impl Form {
    fn words_per_field(self) -> usize {
        if self == Self::SetEx { 2 } else { 1 }
    }

    /// Whether the word is an option that only the other of `HGETEX` and `HSETEX` has.
    fn disowns(self, word: &Bytes) -> bool {
        match self {
            Self::SetEx => word.is("PERSIST"),
            _ => word.is("KEEPTTL") || Guard::of_field_option(word).is_some(),
        }
    }

    /// The command's timeout option that takes no number.
    fn bare_timeout(self) -> (&'static str, Timeout<'static>) {
        if self == Self::SetEx { ("KEEPTTL", Timeout::Keep) } else { ("PERSIST", Timeout::Persist) }
    }
}

impl<'a> FieldArgs<'a> {
    /// Turns the timeout into a deadline. Zero is allowed.
    fn resolve(&mut self, cx: &mut Context) -> Fallible<()> {
        let Timeout::Given(unit, count) = self.timeout else { return Ok(()) };
        let count = int(count)?;
        if count < 0 && cx.meets(Behaviour::FieldDeadlinesAreBounded) {
            return Err(err("invalid expire time, must be >= 0"));
        }
        self.deadline = unit.deadline(count, cx.now).filter(|&deadline| {
            count >= 0 && !(deadline > LATEST && cx.meets(Behaviour::FieldDeadlinesAreBounded))
        });
        self.deadline.map(|_| ()).ok_or_else(|| cx.invalid_expire_time())
    }

    fn in_place(&mut self, args: &[Bytes], form: Form) -> Fallible<()> {
        let at = match form {
            Form::Expire(_) => 3 + usize::from(self.condition.add(&args[3])),
            _ => 2,
        };
        if !args[at].is("FIELDS") {
            return Err(err("Mandatory argument FIELDS is missing or not at the right position"));
        }
        self.list = at + 2..args.len();
        if count_of_fields(&args[at + 1], form, i64::MAX)? != self.list.len() {
            return Err(err("The `numfields` parameter must match the number of arguments"));
        }
        Ok(())
    }

    fn any_order(&mut self, cx: &mut Context, args: &'a [Bytes], form: Form) -> Fallible<()> {
        let is_expire = matches!(form, Form::Expire(_));
        let mut at = if is_expire { 3 } else { 2 };
        while let Some(word) = args.get(at) {
            at += 1;
            if word.is("FIELDS") {
                at = self.counted_list(cx, args, at, form)?;
            } else if is_expire {
                if !self.condition.add(word) {
                    return Err(unknown_argument(word));
                }
            } else if form.disowns(word) && !cx.meets(Behaviour::TerseUnknownArgument) {
                return Err(unknown_argument(word));
            } else if let Some(guard) = Guard::of_field_option(word) {
                if self.field_guard.replace(guard).is_some() {
                    return Err(err("Only one of FXX or FNX arguments can be specified"));
                }
            } else {
                at = self.sole_timeout(cx, args, at, form)?;
            }
        }
        if self.list.is_empty() && !cx.meets(Behaviour::LastFieldListWins) {
            return Err(err("missing FIELDS argument"));
        }
        if self.foreign_timeout || (form == Form::GetEx && self.field_guard.is_some()) {
            return Err(err("unknown argument"));
        }
        if self.condition.count() > 1 {
            Err(err("Multiple condition flags specified"))
        } else {
            Ok(())
        }
    }

    /// Reads the list whose count is at `at`, and returns the place after it.
    fn counted_list(
        &mut self,
        cx: &mut Context,
        args: &[Bytes],
        at: usize,
        form: Form,
    ) -> Fallible<usize> {
        if !self.list.is_empty()
            && (matches!(form, Form::Expire(_)) || !cx.meets(Behaviour::LastFieldListWins))
        {
            return Err(err("FIELDS keyword specified multiple times"));
        }
        if at + usize::from(matches!(form, Form::Expire(_))) >= args.len() {
            return Err(match form {
                Form::Expire(_) => err("FIELDS requires at least numfields and one field argument"),
                _ => errors::arity(cx.name()),
            });
        }
        let words = count_of_fields(&args[at], form, i32::MAX.into())? * form.words_per_field();
        self.list = at + 1..at + 1 + words;
        if matches!(form, Form::Expire(_)) && i32::try_from(self.list.end).is_err() {
            cx.survive(Behaviour::HugeFieldCountCrashes)?;
        }
        if self.list.end > args.len() {
            Err(err("wrong number of arguments"))
        } else {
            Ok(self.list.end)
        }
    }

    /// Reads the timeout whose first word is before `at`, and returns the place after it.
    fn sole_timeout(
        &mut self,
        cx: &mut Context,
        args: &'a [Bytes],
        at: usize,
        form: Form,
    ) -> Fallible<usize> {
        let (word, (bare_name, bare)) = (&args[at - 1], form.bare_timeout());
        let unit = Unit::of_option(word);
        if unit.is_none() && !word.is("KEEPTTL") && !word.is("PERSIST") {
            return Err(unknown_argument(word));
        }
        let is_foreign = form.disowns(word);
        let clashes = match (unit, is_foreign) {
            (Some(_), _) => self.timeout != Timeout::Unspecified || self.foreign_timeout,
            (None, true) => matches!(self.timeout, Timeout::Given(..)) || self.foreign_timeout,
            (None, false) => self.timeout != Timeout::Unspecified,
        };
        if clashes {
            return Err(err(&format!(
                "Only one of EX, PX, EXAT, PXAT or {bare_name} arguments can be specified"
            )));
        }
        let Some(unit) = unit else {
            if is_foreign {
                self.foreign_timeout = true;
            } else {
                self.timeout = bare;
            }
            return Ok(at);
        };
        let count = args.get(at).ok_or_else(|| err("missing expire time"))?;
        self.timeout = Timeout::Given(unit, count);
        self.resolve(cx).map(|()| at + 1)
    }

    fn list_last(&mut self, cx: &mut Context, args: &'a [Bytes], form: Form) -> Fallible<()> {
        let mismatch = || match form {
            Form::Ttl => errors::syntax(),
            _ => err("numfields should be greater than 0 and match the provided number of fields"),
        };
        let keyword_from =
            |first| (first..args.len() - 1).find(|&at| args[at].is("FIELDS")).ok_or_else(mismatch);
        let keyword = match form {
            Form::Ttl | Form::Plain => 2,
            Form::Expire(_) => {
                let keyword = keyword_from(3)?;
                self.condition = Condition::parse(&args[3..keyword])?;
                keyword
            }
            Form::GetEx | Form::SetEx => {
                let keyword = keyword_from(1)?;
                self.loose_options(cx, &args[..keyword], form).ok_or_else(errors::syntax)?;
                keyword
            }
        };
        self.list = keyword + 2..args.len();
        let words = int(&args[keyword + 1])?.wrapping_mul(form.words_per_field() as i64);
        if self.list.is_empty() || words != self.list.len() as i64 {
            Err(mismatch())
        } else {
            Ok(())
        }
    }

    /// Reads options as `SET` does: each can be repeated, and the last counts.
    fn loose_options(&mut self, cx: &mut Context, args: &'a [Bytes], form: Form) -> Option<()> {
        let mut words = args.iter().skip(2);
        while let Some(word) = words.next() {
            if let Some(guard) = Guard::of_field_option(word).filter(|_| form == Form::SetEx) {
                guard.join(&mut self.field_guard)?;
            } else if let Some(guard) = Guard::of_option(word).filter(|_| form == Form::SetEx) {
                cx.meets(Behaviour::HsetexKeyConditions).then_some(())?;
                guard.join(&mut self.key_guard)?;
            } else {
                self.timeout.join(word, &mut words, form.bare_timeout().1)?;
            }
        }
        Some(())
    }
}

fn unknown_argument(word: &Bytes) -> Reply {
    err_with("unknown argument: ", word, "")
}
