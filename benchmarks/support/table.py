"""Printing results."""

from collections.abc import Mapping
from statistics import median

from benchmarks.support.rounds import Round


def print_table(results: dict[str, list[Round]], targets: Mapping[str, float]) -> None:
    """Medians, and the most memory after a round. The first row must reach each peer's rate times its target."""
    rates = {name: median(one.per_second for one in rounds) for name, rounds in results.items()}
    print(f"{'':<24}{'a second':>9}{'p99 ms':>9}{'MiB':>10}  rounds")
    for name, rounds in results.items():
        latency, peak = median(one.p99_ms for one in rounds), max(one.mib for one in rounds)
        each = " ".join(f"{one.per_second:.0f}" for one in rounds)
        print(f"{name:<24}{rates[name]:>9.0f}{latency:>9.1f}{peak:>10.0f}  {each}")
    subject, *others = [name for name in rates if name not in targets]
    for peer, target in targets.items():
        ratio = rates[subject] / rates[peer]
        verdict = f"{subject} / {peer}: {ratio:.2f}x; at least {target:g}x: {'yes' if ratio >= target else 'NO'}"
        print(verdict, *(f"({name}: {rates[name] / rates[peer]:.2f}x)" for name in others), flush=True)
