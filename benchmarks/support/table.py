"""Printing results."""

from statistics import median

from benchmarks.support.rounds import Round


def print_table(results: dict[str, list[Round]]) -> None:
    """Medians over the rounds. The ratio is the first row's rate to each other row's."""
    rates = {name: median(one.per_second for one in rounds) for name, rounds in results.items()}
    print(f"{'':<12}{'acks/s':>8}{'p99 ms':>9}  rounds")
    for name, rounds in results.items():
        each = " ".join(f"{one.per_second:.0f}" for one in rounds)
        print(f"{name:<12}{rates[name]:>8.0f}{median(one.p99_ms for one in rounds):>9.1f}  {each}")
    subject, *peers = rates
    for peer in peers:
        print(f"{subject} / {peer}: {rates[subject] / rates[peer]:.2f}x")
