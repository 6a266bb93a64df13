//! `ttlsim bisect --git`, on throwaway repositories whose "server" is a script that runs a release.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{DEAD_ON_ARRIVAL, FATAL_TOUCH, alternating, old_and_new, serving};
use crate::support::{Ran, Workdir, eventually};

/// Like `make`, it leaves alone a server that is already there.
const BUILD: &str =
    r#"echo >> "$COUNT" && test ! -e broken && (test -e server || cp source server)"#;

struct Project {
    workdir: Workdir,
    releases: [PathBuf; 2],
}

impl Project {
    /// A repository with one commit, tagged `start`, that has the old behaviour.
    fn new() -> Self {
        let project = Self { workdir: Workdir::new(), releases: old_and_new() };
        project.workdir.write("case.yaml", DEAD_ON_ARRIVAL);
        project.source(&serving(&project.releases[0], ""));
        project.git("init -q -b main");
        project.commit();
        project.git("tag start");
        project
    }

    fn git(&self, args: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.org"]);
        git.args(["-c", "protocol.file.allow=always"]).args(args.split(' '));
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.workdir.path().join("repo"));
        Ran::of(&mut git).exits(0).stdout.trim().to_owned()
    }

    fn source(&self, body: &str) {
        self.workdir.script("repo/source", body);
    }

    fn commit(&self) -> String {
        self.git("add -A");
        let branch = self.git("branch --show-current");
        self.git(&format!("commit -q --allow-empty -m {branch}"));
        self.git("rev-parse HEAD")
    }

    fn commits(&self, number: usize) -> String {
        (0..number).map(|_| self.commit()).fold(String::new(), |_, last| last)
    }

    fn plant(&self) -> String {
        self.source(&serving(&self.releases[1], ""));
        self.commit()
    }

    fn set_broken(&self, broken: bool) {
        let path = self.workdir.path().join("repo/broken");
        if broken { fs::write(path, "") } else { fs::remove_file(path) }.unwrap();
    }

    fn command(&self, [good, bad]: [&str; 2], build: &str, binary: &str) -> Command {
        let mut command = self.workdir.command(&["bisect", "case.yaml", "--git", "repo"]);
        command.args(["--good", good, "--bad", bad, "--build", build, "--binary", binary]);
        command.env("TTLSIM_CACHE", "cache").env("COUNT", self.workdir.write("count", ""));
        command
    }

    fn bisect(&self, good: &str, bad: &str) -> Ran {
        Ran::of(&mut self.command([good, bad], BUILD, "server"))
    }

    /// How many builds the last command made.
    fn builds(&self) -> usize {
        self.workdir.read("count").len()
    }
}

impl Ran {
    #[track_caller]
    fn blames(&self, commits: &[&str]) -> &Self {
        let lines = self.exits(0).stdout.lines();
        let blamed = lines.filter_map(|line| line.strip_prefix("  by commit ")?.split(' ').next());
        assert_eq!(blamed.collect::<Vec<_>>(), commits, "{}", self.said());
        self
    }
}

#[test]
fn a_change_on_a_merged_branch_is_found_past_a_broken_commit() {
    let project = Project::new();
    project.commits(23);
    project.set_broken(true);
    project.commit();
    project.set_broken(false);
    project.commits(4);
    project.git("switch -q -c topic");
    let parent = project.commits(9);
    let planted = project.plant();
    project.commits(6);
    project.git("switch -q main");
    project.commits(5);
    project.git("merge -q --no-edit topic");
    project.commits(14);

    // A checkout with an edit and a stale build, reached as from one of git's own hooks.
    project.source("exit 1");
    project.workdir.script("repo/server", "exit 1");
    let state =
        || ["status --porcelain", "reflog", "worktree list", "diff"].map(|c| project.git(c));
    let before = state();
    let mut command = project.command(["start", "main"], BUILD, "server");
    let ran = Ran::of(command.env("GIT_DIR", project.workdir.path().join("repo/.git")));
    ran.blames(&[&planted]).says("64 commits").says("does not build").says("uncommitted changes");
    assert_eq!(ran.changes(), [(&*parent, &*planted)]);
    assert_eq!(state(), before);
    // Both ends, the broken commit, 48 commits on the main line and 16 on the branch.
    assert!(project.builds() <= 2 + 1 + 6 + 4 + 1, "{}", ran.stderr);

    project.bisect("main", "start").blames(&[&planted]).says("`main` is newer than `start`");
    assert_eq!(project.builds(), 0);
}

#[test]
fn the_cache_is_by_build_command_and_can_be_overruled() {
    let project = Project::new();
    let planted = project.plant();
    assert_eq!(project.bisect("start", "main").blames(&[&planted]).changes(), [("start", "main")]);
    let always_old = "git show start:source > server && chmod +x server";
    Ran::of(&mut project.command(["start", "main"], always_old, "server"))
        .exits(4)
        .says("no change");
    Ran::of(project.command(["start", "main"], BUILD, "server").arg("--rebuild")).exits(0);
    assert_eq!(project.builds(), 2);
}

#[test]
fn commits_that_do_not_build_leave_a_range_until_they_do() {
    let project = Project::new();
    let before = project.commits(2);
    project.set_broken(true);
    let (first, planted) = (project.commit(), project.plant());
    project.set_broken(false);
    let after = project.commit();
    project.commit();
    let build = r#"(test ! -e broken || test -n "$TOOL") && cp source server"#;

    let ran = Ran::of(&mut project.command(["start", "main"], build, "server"));
    assert_eq!(ran.blames(&[]).changes(), [(&*before, &*after)]);
    ran.says("one of 3 commits").says(&first).says(&planted);
    Ran::of(project.command(["start", "main"], build, "server").env("TOOL", "1"))
        .blames(&[&planted]);
}

#[test]
fn each_of_several_changes_is_found_on_either_branch() {
    let project = Project::new();
    project.workdir.write("case.yaml", "steps: [SET k v EXAT 1, DBSIZE, TOUCH nosave]");
    project.git("switch -q -c stable");
    project.commits(2);
    let planted = project.plant();
    project.commit();
    project.source(&serving(&project.releases[1], FATAL_TOUCH));
    let fatal = project.commit();
    project.git("switch -q main");
    project.commits(2);
    project.bisect("stable", "main").blames(&[&planted, &fatal]).says("crashes");
}

#[test]
fn an_unsteady_commit_is_not_blamed_alone() {
    let project = Project::new();
    project.source(&alternating(&project.workdir, &project.releases));
    let fickle = project.commit();
    project.plant();
    let ran = project.bisect("start", "main");
    assert_eq!(ran.exits(5).changes(), [("start", "main")]);
    ran.says("one of 2 commits").says(&format!("{fickle}: it does not behave the same"));
    project.bisect("start", &fickle).exits(5).says("no answer");
}

#[test]
fn a_change_in_a_submodule_is_found_without_its_origin() {
    let project = Project::new();
    project.plant();
    project.git("clone -q . ../library");
    project.git("submodule add -q ../library library");
    project.git("-C library checkout -q start");
    let good = project.commits(2);
    project.git("-C library checkout -q main");
    let bumped = project.commit();
    project.commit();
    fs::remove_dir_all(project.workdir.path().join("library")).unwrap();
    Ran::of(&mut project.command([&good, "main"], "true", "library/source")).blames(&[&bumped]);
}

#[test]
fn a_partial_clone_is_checked_out_whole_or_not_built() {
    let project = Project::new();
    // The build takes the old server unless a file of the commit names another.
    let build = "if test -e newer; then cp newer server; else cp source server; fi";
    let newer = serving(&project.releases[1], "");
    let [planted, ..] = [1, 2, 3].map(|edit| {
        project.workdir.script("repo/newer", &format!("# edit {edit}\n{newer}"));
        project.commit()
    });
    let [repo, remote] = ["repo", "remote"].map(|name| project.workdir.path().join(name));
    project.git("config uploadpack.allowFilter true");
    fs::rename(&repo, &remote).unwrap();
    fs::create_dir(&repo).unwrap();
    project.git(&format!("clone -q --filter=blob:none -o upstream file://{} .", remote.display()));
    let bisect = || Ran::of(project.command(["start", "main"], build, "server").arg("--rebuild"));
    bisect().blames(&[&planted]);

    // Without a promisor remote, git leaves out the files that it lacks.
    project.git("config --unset remote.upstream.promisor");
    bisect().blames(&[]).says("cannot be checked out").says("one of 3 commits");
}

#[test]
fn a_submodule_that_the_repository_lacks_is_fetched() {
    let project = Project::new();
    project.plant();
    project.git("clone -q . ../library");
    let library = project.workdir.path().join("library");
    project.git(&format!("submodule add -q {} library", library.display()));
    project.git("-C library checkout -q start");
    let good = project.commit();
    project.git("-C library checkout -q main");
    let bumped = project.commit();
    project.git("submodule deinit -q -f library");
    fs::remove_dir_all(project.workdir.path().join("repo/.git/modules")).unwrap();
    let mut command = project.command([&good, "main"], "true", "library/source");
    Ran::of(command.env("GIT_ALLOW_PROTOCOL", "file")).blames(&[&bumped]);
}

#[test]
fn the_binary_is_each_commits_own_however_it_is_named() {
    let project = Project::new();
    let planted = project.plant();
    let theirs = project.workdir.script("repo/server", "exit 1");
    let bisect = |binary: &str| Ran::of(&mut project.command(["start", "main"], BUILD, binary));
    for binary in [&theirs, "./server", "repo/../repo/server"] {
        bisect(binary).blames(&[&planted]);
    }
    bisect("cmd:./server --bind 127.0.0.1 --port {port} --dir {dir}").blames(&[&planted]);
    bisect("/bin/sh").exits(2).says("is outside");
    bisect("src/server").exits(3).says("its build makes no src/server");
}

#[test]
fn a_binary_that_a_later_build_overwrote_is_built_again() {
    let project = Project::new();
    project.commit();
    let planted = project.plant();
    let shared = project.workdir.path().join("shared");
    let build = format!("cp source '{0}' && ln -s '{0}' server", shared.display());
    Ran::of(&mut project.command(["start", "main"], &build, "server")).blames(&[&planted]);
}

#[test]
fn ends_that_cannot_be_used_are_refused() {
    let project = Project::new();
    project.commits(3);
    project.bisect("start", "nowhere").exits(2).says("`nowhere` is not a commit");
    project.bisect("main", "HEAD").exits(2).says("the same commit");
    project.bisect("start", "main").exits(4).says("no change");
    assert_eq!(project.builds(), 2);
    let failing = "echo no compiler >&2; exit 7";
    Ran::of(&mut project.command(["start", "main"], failing, "server"))
        .exits(3)
        .says("no compiler");
}

#[test]
fn an_interrupted_build_leaves_no_process_and_is_resumed() {
    let project = Project::new();
    project.commit();
    let planted = project.plant();
    // It stalls at the middle commit, with a server half made.
    let build = format!(
        r#"if test -n "$STALL" && test $(git rev-list --count HEAD) = 2
        then touch server; sleep 600 & echo $! > "$STALL"; wait; fi; {BUILD}"#
    );
    let stall = project.workdir.write("stall", "");
    let mut command = project.command(["start", "main"], &build, "server");
    let mut bisect = command.env("STALL", stall).stderr(Stdio::null()).spawn().unwrap();
    eventually("the build stalls", || project.workdir.read("stall").ends_with('\n'));
    let pid = rustix::process::Pid::from_child(&bisect);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    bisect.wait().unwrap();
    let sleeper = Path::new("/proc").join(project.workdir.read("stall").trim()).join("cmdline");
    eventually("the build has ended", || fs::read(&sleeper).unwrap_or_default().is_empty());

    Ran::of(&mut project.command(["start", "main"], &build, "server")).blames(&[&planted]);
    assert_eq!(project.builds(), 1);
}
