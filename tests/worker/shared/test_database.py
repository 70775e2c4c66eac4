"""The database's URL, its tables and their version."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest
from server import DRAW, eventually, refused

SECRET = "hunter2"
# The names of the tables and their columns, in order.
COLUMNS = """
SELECT table_name || '.' || column_name FROM information_schema.columns
WHERE table_schema = 'snipgate' AND table_name <> 'schema_version'
ORDER BY table_name COLLATE "C", ordinal_position
"""


@pytest.mark.parametrize(
    "url",
    [
        f"host=127.0.0.1 password={SECRET}",
        f"mysql://u:{SECRET}@127.0.0.1/d",
        f"postgresql://u:a@{SECRET}@127.0.0.1/d",
        f"postgresql://u:1/{SECRET}@127.0.0.1/d",
        f"postgresql://u:%zz{SECRET}@127.0.0.1/d",
        f"postgresql://u:{SECRET}/d",
        f"postgresql://127.0.0.1/d&password={SECRET}",
        f"postgresql://127.0.0.1/d?password=a&{SECRET}",
        f"postgresql://u:{SECRET}@[::1/d",
    ],
    ids=range(9),
)
def test_a_malformed_url_is_refused_without_its_password(gate, tmp_path, url):
    messages = [refused(tmp_path, "--store", url)]
    for command in (["records"], ["import-store", "."]):
        done = gate(*command, "--store", url)
        assert done.returncode == 2
        messages.append(done.stderr)
    assert all("the store's URL" in it and SECRET not in it for it in messages)


def test_a_url_in_the_wrong_place_is_not_repeated(gate, tmp_path):
    url = f"postgresql://u:{SECRET}@127.0.0.1/d"
    (tmp_path / "bad.toml").write_text(f"store = {url}")
    for words in (["serve", url], ["serve", "--config=bad.toml"], ["records", f"--state={url}"]):
        done = gate(*words)
        assert done.returncode == 2 and SECRET not in done.stderr
    assert SECRET not in refused(tmp_path, SNIPGATE_STATE=url)
    assert "SNIPGATE_STORE is empty" in refused(tmp_path, SNIPGATE_STORE="")


def test_a_wrong_password_is_logged_as_such_and_the_right_one_never(cluster, gate):
    password = cluster.server.password
    right = cluster.add(SNIPGATE_STORE=cluster.url + "\n")
    right.result(DRAW)
    wrong = cluster.add(SNIPGATE_STORE=cluster.url.replace(password, quote(f"{SECRET}/@", "")))
    assert "password authentication failed" in wrong.log("not-ready")[0]["message"]
    assert wrong("GET", "/readyz").error_type == "store-failed"
    done = gate("records", "--store", wrong.environment["SNIPGATE_STORE"])
    assert done.returncode == 2 and "password authentication failed" in done.stderr
    shown = done.stderr + "".join((it.folder / "log").read_text() for it in (right, wrong))
    assert SECRET not in shown and password not in shown
    assert right.log("listening")[0]["store"] == "postgresql://" + cluster.url.partition("@")[2]


def test_workers_that_start_together_make_the_tables_once(cluster):
    with ThreadPoolExecutor() as pool:
        workers = list(pool.map(lambda _: cluster.add(), range(4)))
    assert [it.log("not-ready") for it in workers] == [[]] * 4
    assert cluster.sql("SELECT version FROM schema_version") == "3"
    assert cluster.sql("SELECT count(*) FROM workers") == "4"


def test_both_databases_have_the_same_tables(cluster, serve):
    cluster.add()
    with serve().sqlite() as file:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        columns = [
            f"{table}.{column[1]}"
            for (table,) in sorted(file.execute(query))
            for column in file.execute(f"PRAGMA table_info({table})")
        ]
    assert cluster.sql(COLUMNS).split() == columns


def test_a_database_of_version_3_opens_whole(cluster):
    cluster.server.sql(Path(__file__).with_name("store-version-3.sql").read_text(), cluster.url)
    worker = cluster.add("--answer-seconds", "1000000000")
    assert [it["job_id"] for it in worker.records()] == ["kept", "cell", "held"]
    assert worker.result("open('a', 'w').write('1')\nresult = 7", job_id="kept", workspace="w") == 7
    assert worker.result("result = open('a').read()", workspace="w") == "1"
    answer = worker.run("result = open('b').read()", session="s")
    assert (answer["result"], answer["cell"], answer["state_lost"]) == ("2", 2, True)
    # The policy's digest changes with the built-in tables.
    digest = worker.check("", profile="held")["policy"]["digest"]
    cluster.sql(f"UPDATE records SET policy_digest = '{digest}' WHERE job_id = 'held'")
    [held] = worker.approver("GET", "/v1/approvals")["approvals"]
    worker.approver("POST", f"/v1/approvals/{held['approval_id']}/release")
    assert worker.ended("held")["result"] == [3, "4"]


def test_a_newer_version_stops_a_worker_and_is_left_alone(cluster, gate, tmp_path):
    worker = cluster.add()
    cluster.sql("UPDATE schema_version SET version = 4")
    eventually(lambda: worker.run(DRAW).error_type == "store-failed")
    words = "a newer snipgate wrote it, in version 4"
    assert words in eventually(lambda: worker.log("not-ready"))[0]["message"]
    assert words in refused(tmp_path, "--store", cluster.url)
    assert words in gate("records", "--store", cluster.url).stderr
    assert cluster.sql("SELECT version FROM schema_version") == "4"


def test_a_database_that_cannot_serve_is_refused(postgres, gate, tmp_path):
    latin = postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0")
    assert "must be UTF8" in refused(tmp_path, "--store", latin)
    assert "permission denied" in refused(tmp_path, "--store", postgres.url("postgres"))
    taken = postgres.new_database()
    assert "no worker has used it" in gate("records", "--store", taken).stderr
    postgres.sql("CREATE SCHEMA snipgate; CREATE TABLE snipgate.notes ()", taken)
    assert "another program's" in refused(tmp_path, "--store", taken)


def test_a_roles_own_defaults_do_not_weaken_it(cluster):
    name = cluster.url.rpartition("/")[2]
    cluster.server.sql(
        f"ALTER DATABASE {name} SET synchronous_commit = off;"
        f"ALTER DATABASE {name} SET default_transaction_isolation = serializable"
    )
    worker = cluster.add()
    cluster.sql(
        "ALTER TABLE records ADD settings text DEFAULT "
        "current_setting('synchronous_commit') || ' ' || current_setting('transaction_isolation')"
    )
    worker.result(DRAW)
    assert cluster.sql("SELECT settings FROM records") == "on read committed"


def test_only_a_shared_store_needs_libpq(serve, tmp_path):
    (tmp_path / "libpq.so.5").write_text("No library.")
    without = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert "needs libpq.so.5" in refused(tmp_path, "--store=postgresql://127.0.0.1/d", **without)
    serve(environment=without).result(DRAW)
