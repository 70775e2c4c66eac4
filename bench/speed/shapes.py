"""Snippets that can be made at any size. They are checked, never run."""

from collections.abc import Callable
from dataclasses import dataclass

PRELUDE = "import numpy as np\nimport pandas as pd\ndf = pd.DataFrame({'a': np.arange(3)})\n"


@dataclass(frozen=True)
class Shape:
    """`step` is repeated, with {0} for its number and {1} for the next. `last` gets their count."""

    step: str
    first: str = ""
    last: str = ""

    def of_size(self, size: int) -> str:
        parts = [PRELUDE, self.first]
        length, count = len(PRELUDE + self.first), 0
        while length < size:
            # Numbers of one width, so that ten times the size is ten times the steps.
            parts.append(self.step.format(f"{count:06}", f"{count + 1:06}"))
            length += len(parts[-1])
            count += 1
        return "".join([*parts, self.last.format(f"{count:06}")])


def nested_calls(depth: int) -> str:
    return f"x = {'np.abs(' * depth}df{')' * depth}\n"


def nested_containers(depth: int) -> str:
    return f"x = {'[df, ' * depth}df{']' * depth}\n"


def nested_blocks(depth: int) -> str:
    return "".join(f"{' ' * at}if df.empty:\n" for at in range(depth)) + " " * depth + "x = df\n"


def nested_functions(depth: int) -> str:
    heads = (f"{' ' * at}def f(v{at}):\n{' ' * at} w = v0 + df\n" for at in range(depth))
    return "".join(heads)


BY_SIZE = {
    "statements": Shape("df = df.assign(c{0}=df['a'].apply(np.sqrt))\n"),
    "functions": Shape("def f{0}(v):\n    return v.agg('sum')\ndf['c{0}'] = f{0}(df)\n"),
    "branches": Shape("if x > len('{0}'):\n    x = x + 1\n", "x = 0\n"),
    "short lines": Shape("df\n"),
    "one long list": Shape("df.c{0}, ", "x = [", "]\n"),
    "one long text": Shape("word {0} ", "x = '", "'\n"),
    "alias chain": Shape("a{1} = a{0}\n", "a000000 = np\n", "a{0}.sqrt(2)\n"),
    "alias chain, backwards in a loop": Shape(
        " a{0} = a{1}\n", "while df.empty:\n a000000.sqrt(2)\n", " a{0} = np\n"
    ),
    "chain of texts": Shape("a{1} = a{0}\n", "a000000 = 'sum'\n", "df.agg(a{0})\n"),
    "calls nested 45 deep": Shape(nested_calls(45)),
    "blocks nested 45 deep": Shape(nested_blocks(45)),
    "findings": Shape("df._c{0}\n"),
    "findings on one line": Shape("df._c{0}, ", "x = [", "]\n"),
}

# Each with its greatest depth: Python takes 200 open brackets and 100 levels of indentation.
BY_DEPTH: dict[str, tuple[Callable[[int], str], int]] = {
    "calls": (nested_calls, 190),
    "containers": (nested_containers, 190),
    "blocks": (nested_blocks, 90),
    "functions": (nested_functions, 90),
}
