//! The report for CI systems: a suite for each topic, and a test for each scenario.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{CaseResult, Report, Status, plain_failures};
use crate::output::text::{cut, inert};

pub fn render(report: &Report) -> String {
    let mut junit = quick_junit::Report::new(format!("ttlsim on {}", report.target));
    junit.set_time(report.took);
    for (topic, results) in report.topics() {
        let mut suite = TestSuite::new(topic);
        suite.add_test_cases(results.into_iter().map(test));
        junit.add_test_suite(suite);
    }
    if let Some(error) = &report.summary.error {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(cut(error.lines().next().unwrap_or_default())).set_description(error);
        let mut suite = TestSuite::new("ttlsim");
        suite.add_test_case(TestCase::new("the server lasts through the run", status));
        junit.add_test_suite(suite);
    }
    let breaches = Vec::from_iter(report.summary.placed_breaches());
    if let Some(first) = breaches.first() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(cut(first)).set_description(breaches.join("\n"));
        let mut suite = TestSuite::new("known differences");
        suite.add_test_case(TestCase::new("the server is as the known file pins it", status));
        junit.add_test_suite(suite);
    }
    inert(&junit.to_string().expect("a string takes any text"))
}

fn test(result: &CaseResult) -> TestCase {
    let mut status = match result.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Skipped | Status::Known(_) => TestCaseStatus::skipped(),
        Status::Failed | Status::Fixed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    match &result.status {
        Status::Known(reason) => status.set_message(format!("known difference: {reason}")),
        _ => status.set_message(cut(result.headline())),
    };
    // The type is what CI systems group failures by.
    if let Some(gravest) = result.causes.iter().min_by_key(|cause| cause.class) {
        status.set_type(&gravest.id);
    }
    if !result.verdict.failures.is_empty() {
        let causes = result.causes.iter().map(|it| format!("cause {}: {}\n", it.id, it.summary));
        status.set_description(String::from_iter(
            causes.chain([plain_failures(result.case, &result.verdict)]),
        ));
    }
    // Names need not be unique, and ids are.
    let mut test = TestCase::new(cut(&result.case.scenario.name), status);
    test.set_classname(result.case.id()).set_time(result.took);
    let remarks = result.verdict.uncompared.iter().map(|what| format!("not compared: {what}\n"));
    if let Some(remarks) = remarks.reduce(|all, one| all + &one) {
        test.set_system_out(remarks);
    }
    test
}
