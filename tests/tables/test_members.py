"""The generated tables agree with the libraries of each runtime."""

# A later release adds a few names, which stay refused until the tables are generated again.
TOLERATED_SHARE_OF_NEW_NAMES = 0.02
WEAKER_KINDS = {"classes": {"functions", "values"}, "functions": {"values"}, "values": set()}


def test_both_folders_hold_the_same_libraries_and_modules(libraries, members):
    offered = {name: sorted(library["modules"]) for name, library in libraries.items()}
    assert offered == {name: sorted(table["modules"]) for name, table in members.items()}


def test_a_runtime_has_hardly_any_unlisted_member(runtimes, listed):
    for runtime in runtimes:
        present = runtime["survey"]["kinds"].keys()
        unlisted = sorted(present - listed.keys())
        assert len(unlisted) <= TOLERATED_SHARE_OF_NEW_NAMES * len(present), unlisted


def test_no_member_is_listed_as_more_than_it_is(runtimes, listed):
    """Where the runtimes differ, the table holds the kind that promises least."""
    wrong = [
        (path, kind, listed[path])
        for runtime in runtimes
        for path, kind in runtime["kinds"].items()
        if path in listed and listed[path] not in {kind, *WEAKER_KINDS[kind]}
    ]
    assert wrong == []


def test_each_listed_kind_is_that_of_some_runtime(all_runtimes, listed):
    found = {pair for runtime in all_runtimes for pair in runtime["survey"]["kinds"].items()}
    assert sorted(listed.items() - found) == []


def test_members_that_are_modules_are_on_offer(runtimes, modules):
    targets = {
        f"{name}.{member}": target
        for name, module in modules.items()
        for member, target in module.get("modules", {}).items()
    }
    assert set(targets.values()) <= modules.keys()
    for runtime in runtimes:
        assert runtime["survey"]["targets"].items() <= targets.items()


def test_the_parent_of_a_module_on_offer_leads_to_it(modules):
    for name in modules:
        parent, _, last = name.rpartition(".")
        if parent:
            assert modules[parent]["modules"][last] == name


def test_omitted_members_are_unlisted(libraries, listed):
    omitted = {path for library in libraries.values() for path in library.get("omit", [])}
    assert omitted and not omitted & listed.keys()


def test_names_of_one_object_have_the_same_entries(runtimes, entries, aliases, listed):
    def applying(path):
        names = {path, aliases.get(path)}
        return tuple(i for i, entry in enumerate(entries) if names & set(entry.get("members", [])))

    for runtime in runtimes:
        for paths in runtime["survey"]["identical"]:
            assert len({applying(path) for path in paths if path in listed}) <= 1, paths


def test_methods_leave_out_what_ordinary_code_assigns(members):
    methods = {name for table in members.values() for name in table["methods"].split()}
    assert {"upper", "pdf", "mean", "max", "to_frame"} <= methods
    assert not {"columns", "index", "name", "shape"} & methods


def test_the_standard_modules_are_known(members):
    assert {"os", "subprocess", "tomllib"} <= set(members["builtins"]["module_names"].split())
