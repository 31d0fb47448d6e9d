"""Reports each result to Dojo. Python imports this at start-up; it acts only in pytest. PYTEST_DONT_REWRITE"""
import json
import os
import sys
import time

FOLDER = os.environ.get("DOJO_REPORT")
LONGEST_MESSAGE = 4000


class Reporter:
    def __init__(self, config):
        self.root = str(config.rootdir)
        self.out = open(os.path.join(FOLDER, "%d-%d.jsonl" % (time.time() * 1000, os.getpid())), "a", buffering=1)
        self.states = {}

    def report(self, nodeid, state, message=""):
        path, _, name = nodeid.partition("::")
        record = {"key": nodeid, "file": os.path.join(self.root, path), "name": name.replace("::", " > ")}
        self.out.write(json.dumps(dict(record, state=state, message=message[-LONGEST_MESSAGE:] or None)) + "\n")

    def pytest_collectreport(self, report):
        if report.failed:
            self.report(report.nodeid.partition("::")[0], "error", report.longreprtext)

    def pytest_runtest_logstart(self, nodeid):
        # A test is an error until it ends, so one that exits the process is not lost.
        self.states[nodeid] = None
        self.report(nodeid, "error")

    def pytest_runtest_logreport(self, report):
        if self.states.get(report.nodeid) in ("fail", "error"):
            return
        if report.failed:
            state = "fail" if report.when == "call" else "error"
        elif report.skipped or report.when == "call" and report.passed:
            state = "skip" if report.skipped else "pass"
        else:
            return
        self.states[report.nodeid] = state
        self.report(report.nodeid, state, report.longreprtext if report.failed else "")


def pytest_configure(config):
    # Tests see the user's own environment, and a pytest that they start is left alone.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    if os.environ.pop("DOJO_REPORT", None) is None:
        return
    # One file that cannot be imported must not hide the results of the rest.
    config.option.continue_on_collection_errors = True
    config.pluginmanager.register(Reporter(config))
    narrowing = os.path.join(FOLDER, "narrow.json")
    if os.path.exists(narrowing):
        with open(narrowing) as stream:
            config.args = [path for path in json.load(stream)["only"] if path.endswith(".py")] or config.args


class PytestWatch:
    """Names this plugin only in a process that has it loaded, where pytest cannot fail to import it."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.config" and "DOJO_REPORT" in os.environ:
            named = os.environ.get("PYTEST_PLUGINS")
            os.environ["PYTEST_PLUGINS"] = named + "," + __name__ if named else __name__


if FOLDER and sys.version_info[0] > 2:
    sys.meta_path.insert(0, PytestWatch())
