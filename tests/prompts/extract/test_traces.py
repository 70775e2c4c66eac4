"""The exports of LangSmith and OpenTelemetry."""

import json

import pytest
from samples import BAD, GOOD, assert_finds_the_secret, fence, findings, pointed_at, rules


def serialised(kind, **fields):
    path = ["langchain", "schema", "messages", kind]
    return {"lc": 1, "type": "constructor", "id": path, "kwargs": fields}


def run(*messages, earlier=()):
    prompt = [serialised("SystemMessage", content=fence("import os\n")), *earlier]
    made = [{"text": it["kwargs"]["content"], "message": it} for it in messages]
    return {"run_type": "llm", "inputs": {"messages": [prompt]}, "outputs": {"generations": [made]}}


def span(attributes, **rest):
    return {"name": "chat", "attributes": attributes, **rest}


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [typed(it) for it in value]}}
    return {"stringValue": value} if isinstance(value, str) else {"intValue": str(value)}


def pairs(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items()]


def otlp(*spans):
    listed = [{"spanId": "01", "name": "step", "attributes": pairs(it)} for it in spans]
    return {"resourceSpans": [{"scopeSpans": [{"scope": {"name": "ours"}, "spans": listed}]}]}


def parts(*content):
    return [{"role": "assistant", "parts": list(content), "finish_reason": "stop"}]


def text_part(code):
    return {"type": "text", "content": fence(code)}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


ARGUMENTS = json.dumps({"code": BAD})
RAW_CALL = {"id": "1", "type": "function", "function": {"name": "run", "arguments": ARGUMENTS}}
CHOICE = {"index": 0, "message": {"content": fence(BAD)}}
OUTPUT = "llm.output_messages.0.message."
SHAPES = {
    "generation": run(serialised("AIMessage", content=fence(BAD))),
    "call in two forms": run(
        serialised(
            "AIMessage",
            content=[{"type": "tool_use", "id": "1", "name": "run", "input": {}}],
            additional_kwargs={"tool_calls": [RAW_CALL]},
            tool_calls=[{"name": "run", "args": {"code": BAD}, "id": "1", "type": "tool_call"}],
        )
    ),
    "raw call": run(
        serialised("AIMessage", content="", additional_kwargs={"tool_calls": [RAW_CALL]})
    ),
    "outputs as text": {"run_type": "llm", "outputs": json.dumps({"choices": [CHOICE]})},
    "chain": {
        "run_type": "chain",
        "outputs": {"messages": [["user", "import os"], {"type": "ai", "data": {"content": BAD}}]},
    },
    "child run": {"run_type": "chain", "child_runs": [run(serialised("AIMessage", content=BAD))]},
    "dataset": {"inputs": {"question": "import os"}, "outputs": {"final_code": BAD}},
    "completion": span(
        {"gen_ai.prompt.0.content": "import os", "gen_ai.completion.0.content": BAD}
    ),
    "completion call": span(
        {
            "gen_ai.completion.0.tool_calls.0.name": "run",
            "gen_ai.completion.0.tool_calls.0.arguments": ARGUMENTS,
        }
    ),
    "flat": {"attributes.gen_ai.completion.0.content": BAD},
    "nested": span({"gen_ai": {"completion": [{"content": BAD}]}}),
    "messages": span({"gen_ai.output.messages": parts(text_part(BAD))}),
    "messages as text": span(
        {
            "gen_ai.output.messages": json.dumps(
                parts({"type": "tool_call", "name": "run", "arguments": ARGUMENTS})
            )
        }
    ),
    "event": span(
        {},
        events=[
            {"name": "gen_ai.user.message", "attributes": {"content": "import os"}},
            {"name": "gen_ai.choice", "attributes": {"gen_ai.event.content": json.dumps(CHOICE)}},
        ],
    ),
    "log": {
        "resourceLogs": [
            {"scopeLogs": [{"logRecords": [{"eventName": "gen_ai.choice", "body": typed(CHOICE)}]}]}
        ]
    },
    "openinference": span({OUTPUT + "contents.0.message_content.text": BAD}),
    "openinference call": span({OUTPUT + "tool_calls.0.tool_call.function.arguments": ARGUMENTS}),
    "otlp": otlp({"http.status": 200}, {"gen_ai.output.messages": parts(text_part(BAD))}),
}


@pytest.mark.parametrize("record", SHAPES.values(), ids=SHAPES)
def test_the_reply_is_found_once(gate, record):
    assert_finds_the_secret(gate, "o.jsonl", lines(record))


@pytest.mark.parametrize(
    "record",
    [
        run(
            serialised("AIMessage", content=fence("print(df)\n")),
            earlier=[serialised("AIMessage", content=fence(GOOD))],
        ),
        span(
            {
                "gen_ai.input.messages": json.dumps(parts(text_part(GOOD))),
                "gen_ai.output.messages": json.dumps(parts(text_part("print(df)\n"))),
            }
        ),
        span(
            {
                **{f"gen_ai.prompt.{at}.role": "assistant" for at in (10, 2)},
                "gen_ai.prompt.10.content": "a = len(df)",
                "gen_ai.prompt.2.content": GOOD,
                "gen_ai.completion.0.content": "print(a)",
            }
        ),
    ],
)
def test_the_earlier_turns_in_a_prompt_are_the_history(gate, record):
    assert gate("check", gate.write("o.jsonl", lines(record))).returncode == 0


OTHERS = [
    {"run_type": "tool", "outputs": {"output": "import os"}},
    {"run_type": "chain", "outputs": {"output": "Done."}},
    {"run_type": "llm", "outputs": None, "error": "Rate limit"},
    otlp({"http.method": "GET"}, {"gen_ai.operation.name": "execute_tool"}),
]


def test_what_is_no_model_call_is_counted(gate):
    replies = otlp(*[{"gen_ai.completion.0.content": code} for code in (GOOD, GOOD, BAD)])
    status, document = gate.json("check", gate.write("o.jsonl", lines(*OTHERS, replies)))
    assert (status, [it["verdict"] for it in document["results"]]) == (1, ["allow"] * 2 + ["deny"])
    nouns = ["tool run", "chain run", "failed model call", "other span", "execute_tool span"]
    assert document["left_out"]["records"] == dict.fromkeys(nouns, 1)
    assert "Left out: 1 chain run, " in gate("check", "o.jsonl").stdout
    done = gate("check", "--min-rate", "0", gate.write("o.jsonl", lines(*OTHERS)))
    assert (done.returncode, "there is no output" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (span({"gen_ai.operation.name": "chat"}), "was not recorded"),
        ({"run_type": "llm", "outputs": {}}, "was not recorded"),
        (span({"gen_ai.output.messages": '[{"role": "assistant", "par'}), "not valid JSON"),
        ({"output." * 300 + "text": GOOD}, "nested"),
    ],
)
def test_a_model_call_without_its_reply_is_broken(gate, record, cause):
    done = gate("check", gate.write("o.jsonl", lines({"output": GOOD}, record)))
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "field",
    ["attributes.app.said.0", 'attributes["app.said.0"]', r"attributes.app\.said\.*", "app.said.0"],
)
def test_a_field_may_have_dots(gate, field):
    for record in (span({"app.said.0": BAD}), otlp({"app.said.0": BAD}, {"db.rows": 1})):
        assert_finds_the_secret(gate, "o.jsonl", lines(record), "--field", field)


@pytest.mark.parametrize("as_one_list", [False, True])
def test_indented_documents_are_records(gate, as_one_list):
    spans = [span({"gen_ai.completion.0.content": code}) for code in (GOOD, BAD)]
    text = "\n".join(json.dumps(it, indent=2) for it in ([spans] if as_one_list else spans))
    status, document = gate.json("check", "--as", "jsonl", gate.write("spans.json", text))
    assert (status, document["outputs"]["total"], rules(document)) == (1, 2, ["private-attribute"])
    assert pointed_at(text, findings(document)[0]) == "_secret"
