from rcl_interfaces.msg import Log

from refer_nodes.ros import diagnostics
from refer_nodes.ros.client import connect


def test_a_problem_is_logged_once_while_it_stands(monkeypatch):
    monkeypatch.setattr(diagnostics, "_REPEATED_AFTER", 0.0)
    with connect() as client:
        lines, report = client.collect(Log, "/rosout"), diagnostics.Diagnostics(client.node)
        problems = ["No frames for 3 s", "No frames for 40 s", None, "No frames for 5 s", "No TF"]
        report.checks.append(iter(problems).__next__)
        for _ in problems:
            report.publish()
        assert client.wait(lambda: any(line.msg == "No TF" for line in lines), 10)
        assert [line.msg for line in lines] == ["No frames for 3 s", "No frames for 5 s", "No TF"]
