"""Reports each result to Dojo. Python imports this at start-up; it acts only in pytest. PYTEST_DONT_REWRITE"""
import json
import os
import sys
import time

FOLDER = os.environ.get("DOJO_REPORT")
LONGEST_MESSAGE = 4000
NO_TESTS_COLLECTED = 5


class Reporter:
    def __init__(self, config):
        self.root = str(config.rootdir)
        self.out = open(os.path.join(FOLDER, "%d-%d.jsonl" % (time.time() * 1000, os.getpid())), "a", buffering=1)
        self.states = {}

    def file_of(self, nodeid, location):
        # The id of a test outside the root folder, as under `-c config/pytest.ini`, does not name its file.
        path = os.path.join(self.root, nodeid.partition("::")[0])
        return path if os.path.isfile(path) else os.path.normpath(os.path.join(self.root, location[0]))

    def report(self, file, nodeid, state, message="", title=""):
        name = nodeid.partition("::")[2].replace("::", " > ")
        record = {"key": file + "::" + nodeid, "file": file, "name": name, "state": state}
        if str(title).startswith("[doctest] "):
            record["kind"] = "doctest"
        self.out.write(json.dumps(dict(record, message=message[-LONGEST_MESSAGE:] or None)) + "\n")

    def pytest_collectreport(self, report):
        if report.failed:
            self.report(os.path.join(self.root, report.nodeid.partition("::")[0]), "", "error", report.longreprtext)

    def pytest_runtest_logstart(self, nodeid, location):
        # A test is an error until it is torn down, so one that exits the process is not lost, even after a subtest.
        self.states[nodeid] = "skip"
        self.report(self.file_of(nodeid, location), nodeid, "error", title=location[2])

    def pytest_runtest_logreport(self, report):
        state = self.states.get(report.nodeid, "skip")
        if state in ("fail", "error"):
            return
        if report.failed:
            state = "fail" if report.when == "call" else "error"
        elif report.when == "call":
            state = "pass" if report.passed else "skip"
        self.states[report.nodeid] = state
        if report.failed or report.when == "teardown":
            message = report.longreprtext if report.failed else ""
            self.report(self.file_of(report.nodeid, report.location), report.nodeid, state, message, report.location[2])


class Narrower:
    """Takes files away from those that the command chose, so its own filters still hold."""

    def __init__(self, config, skipped):
        self.skipped = set(skipped)
        config.args = [arg for arg in config.args if os.path.abspath(str(arg).partition("::")[0]) not in self.skipped]

    def pytest_make_collect_report(self, collector):
        import pytest
        from _pytest.reports import CollectReport

        if isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package):
            if str(getattr(collector, "path", None) or collector.fspath) in self.skipped:
                return CollectReport(collector.nodeid, "passed", None, [])

    def pytest_sessionfinish(self, session):
        # A later step of the command may hold the wanted files.
        if session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0


def pytest_configure(config):
    # Tests see the user's own environment, and a pytest that they start is left alone.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    if os.environ.pop("DOJO_REPORT", None) is None:
        return
    # One file that cannot be imported must not hide the results of the rest.
    config.option.continue_on_collection_errors = True
    # Nor must one failure, under -x or --maxfail, wherever those were set.
    config.option.maxfail = 0
    stepwise = config.pluginmanager.get_plugin("stepwiseplugin")
    if stepwise is not None:
        config.pluginmanager.unregister(stepwise)
    config.option.stepwise = config.option.stepwise_skip = False
    config.pluginmanager.register(Reporter(config))
    narrowing = os.path.join(FOLDER, "narrow.json")
    if os.path.exists(narrowing):
        with open(narrowing) as stream:
            config.pluginmanager.register(Narrower(config, json.load(stream)["skip"]))


class PytestWatch:
    """Names this plugin only in a process that has it loaded, where pytest cannot fail to import it."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.config" and "DOJO_REPORT" in os.environ:
            named = os.environ.get("PYTEST_PLUGINS")
            os.environ["PYTEST_PLUGINS"] = named + "," + __name__ if named else __name__


if FOLDER and sys.version_info[0] > 2:
    sys.meta_path.insert(0, PytestWatch())
