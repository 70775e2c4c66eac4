"""Asks a model for code until one snippet is allowed and runs.

`ask` stands for your model: it takes the conversation and gives the next reply. As a script, this
plays back three replies, of which the first is refused and the second fails.
"""

from collections.abc import Callable, Mapping

import pandas as pd

import snipgate

Messages = list[dict[str, str]]


def solve(
    question: str, inputs: Mapping[str, object], ask: Callable[[Messages], str], attempts: int = 4
) -> snipgate.Result:
    tool = snipgate.Tool(inputs=inputs)
    messages = [
        {"role": "system", "content": f"Reply with one ```python block.\n\n{tool.description}"},
        {"role": "user", "content": question},
    ]
    for _ in range(attempts):
        reply = ask(messages)
        try:
            # A refusal comes back at once: the code is checked before anything runs.
            result = snipgate.run(snipgate.extract(reply), inputs=inputs)
        except snipgate.NoCodeError as error:
            feedback = str(error)
        else:
            if result.ok:
                return result
            if result.status == "unavailable":
                raise RuntimeError(result.feedback())
            feedback = result.feedback()
        print(feedback)
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": feedback})
    raise RuntimeError(f"no working code in {attempts} attempts")


if __name__ == "__main__":
    replies = iter(
        [
            'Here:\n```python\nimport pandas as pd\ndf = pd.read_csv("sales.csv")\n```',
            '```python\ndf = sales.groupby("Region").sum()\n```',
            '```python\ndf = sales.groupby("region").sum()\n```',
        ]
    )
    sales = pd.DataFrame({"region": ["north", "south", "north"], "amount": [3, 4, 5]})
    print(solve("What did each region sell?", {"sales": sales}, lambda _: next(replies)).df)
