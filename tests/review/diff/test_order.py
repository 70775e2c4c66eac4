"""A policy that is called stricter never allows more, and equal ones agree.

`check` is the judge. SNIPGATE_DIFF_SEED and SNIPGATE_DIFF_PAIRS set another or a longer search.
"""

import json
import os
import random
from collections import Counter

import tomllib

SEED = int(os.environ.get("SNIPGATE_DIFF_SEED", "1"))
PAIRS = int(os.environ.get("SNIPGATE_DIFF_PAIRS", "40"))

MODULES = [
    "numpy",
    "numpy.linalg",
    "numpy.random",
    "numpy.ctypeslib",
    "scipy",
    "scipy.stats",
    "pandas",
    "json",
    "os",
    "os.path",
    "io",
    "csv",
    "pathlib",
    "sklearn",
    "sklearn.cluster",
    "matplotlib",
    "seaborn",
    "requests",
    "pyarrow",
    "pickle",
    "mylib",
    "mylib.sub",
    "mylib.os",
    "builtins",
]
MEMBERS = [
    "pandas.read_csv",
    "pandas.DataFrame.to_csv",
    "numpy.load",
    "numpy.save",
    "numpy.mean",
    "builtins.print",
    "builtins.eval",
    "builtins.open",
    "builtins.getattr",
    "pandas.DataFrame.iterrows",
    "mylib.run",
    "mylib.Thing.run",
    "numpy.random.seed",
]
RULES = ["literal-data", "missing-df", "ignored-input", "text-pattern", "undefined-name"]
LISTS = {
    "imports.allow": MODULES,
    "imports.deny": MODULES,
    "members.allow": MEMBERS,
    "members.deny": MEMBERS,
    "capabilities.grant": [
        "read-file",
        "write-file",
        "network",
        "process",
        "evaluate",
        "reflect",
        "deserialise",
        "raw-memory",
        "plot",
    ],
    "text.deny": ["import", "import n", "^x", "(?i)CSV", r"\d{3}"],
    "predefined.names": ["sales", "open", "np"],
    "network.domains": ["a.example", "*.a.example", "b.a.example", "a.example:8443"],
    "language.private_attributes": ["_mine", "__class__", "__class__.__name__", "__init__"],
    "language.special_methods": ["__init__", "__getattr__", "__slots__"],
}
VALUES = {
    "python": ["3.10", "3.11", "3.12", "3.14", "3.15"],
    "source.max_bytes": [150, 400, 16384],
    "source.max_characters": [100, 300, 6000],
    "source.max_lines": [4, 12, 6000],
    "source.max_nesting": [2, 4, 50],
    "language.classes": [False, True],
    "language.async": [False, True],
    "literals.enabled": [False, True],
    "literals.per_container": [2, 20, 60],
    "literals.per_file": [5, 40, 100],
    "result.df": ["required", "optional", "lenient", "ignored"],
    "result.depends_on_input": [False, True],
    **{f"rules.{rule}.severity": ["error", "warning"] for rule in RULES},
}


def mutated(policy, chance):
    key = chance.choice([*LISTS, *LISTS, *VALUES])
    if key in VALUES:
        return {**policy, key: chance.choice([it for it in VALUES[key] if it != policy.get(key)])}
    held = policy.get(key, [])
    entry = chance.choice(held if held and chance.random() < 0.4 else LISTS[key])
    return {**policy, key: sorted(set(held) ^ {entry})}


def generated_snippets():
    for module in MODULES:
        yield f"import {module}"
        yield f"import {module}\nx = {module}.run"
    for member in MEMBERS:
        root, name = member.split(".")[0], member.split(".")[-1]
        for call in ("", '("a.csv")', '("../a.csv")'):
            yield (
                f"x = {name}{call}" if root == "builtins" else f"import {root}\nx = {member}{call}"
            )
            yield f"def use(value):\n    return value.{name}{call}"
    for name in [*LISTS["language.private_attributes"], "canvas", "savefig", "chmod", "conn"]:
        yield f"def use(value):\n    return value.{name}"
    for name in LISTS["language.special_methods"]:
        yield f"class Row:\n    def {name}(self):\n        pass"
    for name in LISTS["predefined.names"]:
        yield f"x = {name}"
        yield f'if len("a"):\n    {name} = "{{}}"\nx = {name}.format(1)'
    for host in ("a.example", "b.a.example", "c.a.example", "a.example:8443"):
        yield f'import requests\nx = requests.get("https://{host}/")'
    yield "async def step():\n    pass"
    yield 'def inside(folder):\n    return folder / "../other"'


def write_snippets(gate):
    for at, path in enumerate(sorted((gate.root / "corpus/cases").glob("*/*.toml"))):
        case = tomllib.loads(path.read_text())
        source = case.get("source", "").encode(case.get("encoding", "utf-8"))
        # Most cases assign no result, and would be refused for that alone.
        gate.write(f"snippets/{path.stem}-{at}.py", source + b"\ndf = given\n")
    for at, body in enumerate(generated_snippets()):
        gate.write(f"snippets/generated-{at}.py", body + "\ndf = given\n")
    gate.write("snippets/no-result.py", "x = given\n")
    gate.write("snippets/no-input.py", "df = 1\n")


def allowed_under(gate, side, policy):
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in policy.items())
    gate.write(f"{side}.toml", text)
    report = gate.json("check", "--policy", f"{side}.toml", "--input", "given", "snippets")[1]
    return {it["path"] for it in report["results"] if it["verdict"] == "allow"}


def test_the_verdict_bounds_what_is_allowed(gate):
    write_snippets(gate)
    chance = random.Random(SEED)
    seen = Counter()
    for at in range(PAIRS):
        if at % 8 == 0:
            new = {"extends": chance.choice(["data", "data", "plot", "analysis", "research"])}
            for _ in range(chance.randrange(6)):
                new = mutated(new, chance)
            allows = allowed_under(gate, "new", new)
        old, allowed = new, allows
        (gate.folder / "new.toml").replace(gate.folder / "old.toml")
        for _ in range(chance.choice([1, 1, 2])):
            new = mutated(new, chance)
        allows = allowed_under(gate, "new", new)
        report = gate.json("policy", "diff", "old.toml", "new.toml")[1]
        # The command's own replay would mend a wrong verdict wherever a case shows it.
        assert "replay" not in [it["key"] for it in report["changes"]], (old, new)
        verdict = report["verdict"]
        if verdict in ("equal", "stricter"):
            assert not allows - allowed, (verdict, old, new)
        if verdict in ("equal", "looser"):
            assert not allowed - allows, (verdict, old, new)
        seen[verdict] += verdict == "equal" or allows != allowed
    assert min(seen[it] for it in ("equal", "stricter", "looser")) >= 3, seen
