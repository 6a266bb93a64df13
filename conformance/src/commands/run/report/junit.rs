//! The report for CI systems: a suite for each topic, and a test for each scenario.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{CaseResult, Report, Status, plain_failures};
use crate::output::text::{cut, inert};

pub fn render(report: &Report) -> String {
    let mut junit = quick_junit::Report::new(format!("ttlsim on {}", report.target));
    junit.set_time(report.took);
    for (topic, outcomes) in report.topics() {
        let mut suite = TestSuite::new(topic);
        suite.add_test_cases(outcomes.into_iter().map(test));
        junit.add_test_suite(suite);
    }
    inert(&junit.to_string().expect("a string takes any text"))
}

fn test(outcome: &CaseResult) -> TestCase {
    let mut status = match outcome.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Skipped | Status::Known(_) => TestCaseStatus::skipped(),
        Status::Failed | Status::Fixed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    match &outcome.status {
        Status::Known(reason) => status.set_message(format!("known difference: {reason}")),
        _ => status.set_message(cut(outcome.headline())),
    };
    if !outcome.verdict.failures.is_empty() {
        status.set_description(plain_failures(outcome));
    }
    // Names need not be unique, and ids are.
    let mut test = TestCase::new(cut(&outcome.case.scenario.name), status);
    test.set_classname(outcome.case.id()).set_time(outcome.took);
    let remarks = outcome.verdict.uncompared.iter().map(|what| format!("not compared: {what}\n"));
    if let Some(remarks) = remarks.reduce(|all, one| all + &one) {
        test.set_system_out(remarks);
    }
    test
}
