"""The reviewed entries match the real libraries, and miss nothing that a crawl can see."""

import re

PATH_LIKE = re.compile(
    r"(\w*_)?(path|file|filename|fname|url|uri|dir)(_\w*)?|\w+(path|file)|filepath\w*"
    r"|buf|con|fd|fid|fp|io|stream|workers|backend"
)

# Parameters that look as if they led outside and do not, by the function's last name.
REVIEWED = {
    # An open file, which only a buffer can be; text is not opened.
    "fp": {"dump", "load", "interp"},
    "file": {"print"},
    "file_obj": {"from_file"},
    "buf": {"info"},
    "stream": {"PrettyPrinter", "pprint", "to_device"},
    # Labels for the output, keys of a document, a flag, and a filter for stack frames.
    "fromfile": {"context_diff", "diff_bytes", "unified_diff"},
    "tofile": {"context_diff", "diff_bytes", "unified_diff"},
    "record_path": {"json_normalize"},
    "fastpath": {"Categorical", "Series", "validate_categories"},
    "skip_file_prefixes": {"warn"},
    # An object to dispatch to, never a name to import.
    "backend": {"set_backend", "skip_backend"},
}
# Here `workers` counts threads in native code.
THREADED = re.compile(
    r"scipy\.(fft\.\w+|stats\.qmc\.\w+|linalg\.matmul_toeplitz)"
    r"|arg_extractor|default|integers|query|query_ball_point|random"
)

# They take attributes from a protocol, or belong to objects that the tables keep out of reach.
UNSEEN_ATTRIBUTES = re.compile(r"(ag|co|cr|f|tb)_\w+|cell_contents|mro|undo|xp|__array_\w+__")


def rules_for(entries, key, names):
    return [
        rule
        for entry in entries
        if names & set(entry.get(key, []))
        for rule in entry.get("arguments", [])
    ]


def closed(entries, key):
    return {name for entry in entries if "needs" in entry for name in entry.get(key, [])}


def fits(rule, signature):
    if "position" not in rule:
        return rule["name"] in signature
    return signature.get(rule["name"]) == rule["position"]


def signatures_of(entry, runtimes):
    """For each name of an entry, its signatures in all the runtimes."""
    for path in entry.get("members", []):
        yield path, [r["members"][path] for r in runtimes if path in r["members"]]
    for name in entry.get("attributes", []):
        yield name, [found for r in runtimes for found in r["attributes"].get(name, [])]


def test_every_member_of_an_entry_starts_with_a_listed_one(entries, listed):
    for path in (path for entry in entries for path in entry.get("members", [])):
        owner = path.rpartition(".")[0]
        assert listed.get(path, "modules") != "modules" or listed.get(owner) == "classes", path


def test_every_member_of_an_entry_exists(entries, all_runtimes):
    named = {path for entry in entries for path in entry.get("members", [])}
    assert named.difference(*(runtime["members"] for runtime in all_runtimes)) == set()


def test_every_attribute_of_an_entry_exists(entries, all_runtimes):
    named = {name for entry in entries for name in entry.get("attributes", [])}
    unseen = named.difference(*(runtime["attributes"] for runtime in all_runtimes))
    assert [name for name in unseen if not UNSEEN_ATTRIBUTES.fullmatch(name)] == []


def test_prefixes_and_fallbacks_are_modules_on_offer(entries, modules):
    for entry in entries:
        fallbacks = {rule["fallback"] for rule in entry.get("arguments", []) if "fallback" in rule}
        assert {*entry.get("not_on", []), *fallbacks} <= modules.keys()


def test_every_argument_rule_fits_a_real_signature(entries, all_runtimes):
    wrong = []
    for entry in entries:
        for rule in entry.get("arguments", []):
            found = dict(signatures_of(entry, all_runtimes))
            exact = {name for name in found if any(fits(rule, s) for s in found[name])}
            # One name must declare the parameter; the others may take it among their rest.
            rest = "*" if "position" in rule else "**"
            taking = {name for name in found if any(rest in s for s in found[name])}
            if not exact or exact | taking != found.keys():
                wrong.append((rule, sorted(found.keys() - exact)))
    assert wrong == []


def test_no_rule_misses_its_argument_by_position(entries, runtimes):
    """A rule by name alone, or at the wrong place, is passed by writing the argument in order."""

    def covers(rule, position):
        first = rule.get("position")
        return first is not None and (first == position or (rule.get("rest") and first < position))

    missed = set()
    for entry in (entry for entry in entries if "arguments" in entry):
        for name, signatures in signatures_of(entry, runtimes):
            rules = rules_for(entries, "members" if "." in name else "attributes", {name})
            for rule in entry["arguments"]:
                positions = {signature.get(rule["name"]) for signature in signatures} - {None}
                if not all(any(covers(other, place) for other in rules) for place in positions):
                    missed.add((name, rule["name"]))
    # numpy documents `refcheck` in second place, but reads every positional argument as the shape.
    assert missed <= {("resize", "refcheck")}


def test_every_path_like_parameter_is_entered_or_reviewed(entries, runtimes, aliases):
    open_parameters = set()
    for key in ("members", "attributes"):
        refused = closed(entries, key)
        for name, found in (pair for runtime in runtimes for pair in runtime[key].items()):
            names = {name, aliases.get(name)}
            signatures = [found] if key == "members" else found
            suspects = {p for signature in signatures for p in signature if PATH_LIKE.fullmatch(p)}
            if not suspects or names & refused:
                continue
            for parameter in suspects - {rule["name"] for rule in rules_for(entries, key, names)}:
                reviewed = name.rpartition(".")[2] in REVIEWED.get(parameter, ())
                if not reviewed and not (parameter == "workers" and THREADED.fullmatch(name)):
                    open_parameters.add((name, parameter))
    assert sorted(open_parameters) == []


def test_no_open_attribute_yields_a_module_a_frame_or_a_restricted_member(runtimes):
    for runtime in runtimes:
        assert len(runtime["attributes"]) > 1000
        assert runtime["hazards"] == {}


def test_what_returns_a_callable_is_not_iterable(entries, runtimes):
    """pandas would take the elements of an iterable for the names of methods."""
    makers = [entry for entry in entries if entry.get("returns") == "callable"]
    # Every element of a NamedAgg is under a dispatch rule.
    paths = {path for entry in makers for path in entry["members"]} - {"pandas.NamedAgg"}
    for runtime in runtimes:
        assert "numpy.poly1d" in runtime["iterable_classes"]
        assert paths.isdisjoint(runtime["iterable_classes"])


def test_no_method_name_holds_text_on_an_object_with_known_methods(members, runtimes):
    methods = {name for table in members.values() for name in table["methods"].split()}
    for runtime in runtimes:
        assert "pattern" in runtime["text_attributes"]
        assert methods.intersection(runtime["text_attributes"]) == set()


def test_admitted_option_keys_select_only_harmless_options(entries, runtimes):
    (rule,) = rules_for(entries, "members", {"pandas.set_option"})
    admitted = re.compile(rule["pattern"])
    assert admitted.fullmatch("display.max_columns")
    assert not any(map(admitted.fullmatch, ["", "all", "display.*", "backend", "mode"]))
    for options in (runtime["options"] for runtime in runtimes):
        assert "plotting.backend" in options
        tails = {option[start:] for option in options for start in range(len(option))}
        for key in filter(admitted.fullmatch, tails):
            # pandas takes an exact key as it is, and otherwise the only one that the regex finds.
            found = [key] if key in options else [o for o in options if re.search(key, o, re.I)]
            assert len(found) > 1 or found[0].startswith(("display.", "future.", "mode.")), key
