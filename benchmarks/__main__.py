"""`python -m benchmarks [NAME...] [--rounds N] [--seconds N]`."""

import argparse
import sys

from benchmarks import claim, console, mail_growth, webhook
from benchmarks.support.errors import BenchmarkError
from benchmarks.support.rounds import Options

BENCHMARKS = {"claim": claim.run, "console": console.run, "mail_growth": mail_growth.run, "webhook": webhook.run}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Measure Taskgate beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="rounds for each server (default: 3)")
    parser.add_argument("--seconds", type=int, default=5, metavar="N", help="length of a round (default: 5)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; there are: {', '.join(BENCHMARKS)}")
    if min(arguments.rounds, arguments.seconds) < 1:
        parser.error("--rounds and --seconds must be at least 1")
    try:
        for name in arguments.names or BENCHMARKS:
            BENCHMARKS[name](Options(arguments.rounds, arguments.seconds))
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
