import argparse
import dataclasses

from .report import FULL, QUICK, Report, machine, table
from .workload import KEYS_PER_SECOND


def main() -> None:
    parser = argparse.ArgumentParser(
        "tools/bench", description="Time Clean Mic beside its peers, and print Markdown tables."
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="one format and quantum, briefly")
    length.add_argument("--every-hour", action="store_true", help="1 h for every row (slow)")
    parser.add_argument("--only", choices=["files", "live"])
    parser.add_argument(
        "--peer",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "COMMAND"),
        help="also time a command, such as 'denoise {input} {output}'; {keys} is the key times",
    )
    options = parser.parse_args()
    plan = (
        QUICK if options.quick else dataclasses.replace(FULL, times_every_hour=options.every_hour)
    )
    report = Report(plan, dict(options.peer))

    targets, details = [], []
    if options.only != "live":
        targets += list(report.file_targets())
        details += ["### Files", report.file_table()]
    if options.only != "files":
        targets += list(report.live_targets())
        details += ["### Live", report.live_table()]
    print(
        f"{machine()}. Typing is {KEYS_PER_SECOND} keys a second. 1x is the CPU time of "
        "SpeexDSP's preprocessor on the same audio; for live figures it is paced in real time. "
        "The CPU targets are timed through `cleanmic process`, less its start-up.",
        "### Targets",
        table(("What", "Measured", "Must", "Aim", "Verdict"), targets),
        *details,
        sep="\n\n",
    )


main()
