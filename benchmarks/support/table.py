"""Printing results."""

from statistics import median

from benchmarks.support.rounds import Round


def print_table(results: dict[str, list[Round]], target: float) -> None:
    """Medians over the rounds, and the highest memory. The first row must reach `target` times the second's rate."""
    rates = {name: median(one.per_second for one in rounds) for name, rounds in results.items()}
    print(f"{'':<18}{'a second':>9}{'p99 ms':>9}{'peak MiB':>10}  rounds")
    for name, rounds in results.items():
        latency, peak = median(one.p99_ms for one in rounds), max(one.peak_mib for one in rounds)
        each = " ".join(f"{one.per_second:.0f}" for one in rounds)
        print(f"{name:<18}{rates[name]:>9.0f}{latency:>9.1f}{peak:>10.0f}  {each}")
    subject, peer, *_ = rates
    ratio = rates[subject] / rates[peer]
    print(f"{subject} / {peer}: {ratio:.2f}x; at least {target:g}x: {'yes' if ratio >= target else 'NO'}", flush=True)
