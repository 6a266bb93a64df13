//! Clients that block.

use super::{Served, TARGETS};

#[test]
fn a_push_wakes_the_first_client_and_then_its_pipeline_goes_on() {
    for target in TARGETS {
        let served = Served::on(target);
        let [mut first, mut second, mut writer] = [(); 3].map(|()| served.client());
        let mut clock = served.control();
        first.send("BLPOP jobs 0");
        first.send("LLEN jobs");
        clock.ask("ADVANCE 1h");
        second.send("BLMOVE jobs active LEFT LEFT 1");
        clock.ask("ADVANCE 1s");
        assert_eq!(first.arrived(), [""; 0], "on {target}");
        assert!(writer.ask("INFO clients").contains("blocked_clients:2"), "on {target}");
        assert_eq!(writer.ask("RPUSH jobs a b c"), "3");
        assert_eq!([first.next(), first.next()], [r#"["jobs", "a"]"#, "1"], "on {target}");
        assert_eq!(second.next(), r#""b""#, "on {target}");
    }
}

#[test]
fn nothing_is_popped_for_a_client_that_has_left_or_been_unblocked() {
    for target in TARGETS {
        let served = Served::on(target);
        let [mut leaver, mut waiter, mut writer] = [(); 3].map(|()| served.client());
        let (id, mut clock) = (waiter.ask("CLIENT ID"), served.control());
        leaver.send("BLPOP jobs 0");
        waiter.send("BLPOP jobs 0");
        clock.ask("ADVANCE 1ms");
        drop(leaver);
        clock.ask("ADVANCE 1ms");
        assert_eq!(writer.ask(&format!("CLIENT UNBLOCK {id} ERROR")), "1");
        assert!(waiter.next().contains("UNBLOCKED"), "on {target}");
        assert_eq!(writer.ask(&format!("CLIENT UNBLOCK {id}")), "0");
        writer.ask("RPUSH jobs a");
        assert_eq!(writer.ask("LLEN jobs"), "1", "on {target}");
    }
}

#[test]
fn on_a_real_clock_a_wait_ends_with_no_other_traffic() {
    let served = Served::start(&["--clock", "real"]);
    let mut client = served.client();
    assert_eq!(client.ask("BZPOPMIN jobs 0.01"), "(nil array)");
    client.say("MULTI;XGROUP CREATE log g $ MKSTREAM;PEXPIRE log 100;EXEC");
    client.is_refused("XREADGROUP GROUP g c BLOCK 0 STREAMS log >", "NOGROUP");
}
