"""Prints results as Markdown."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def target(name: str, figure: float, most: float) -> bool:
    met = figure <= most
    print(f"\n{name}: {figure:.2f}; the target is at most {most:g}: {'met' if met else 'MISSED'}.")
    return met
