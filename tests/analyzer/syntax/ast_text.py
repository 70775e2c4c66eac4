"""CPython's `ast` in the notation of tree_text.h, so that whole trees can be compared."""

from __future__ import annotations

import ast
import itertools
import re
from typing import Any

OPERATORS = {
    "Sub": "Subtract",
    "Mult": "Multiply",
    "MatMult": "MatMultiply",
    "Div": "Divide",
    "FloorDiv": "FloorDivide",
    "Mod": "Modulo",
    "Pow": "Power",
    "LShift": "ShiftLeft",
    "RShift": "ShiftRight",
    "UAdd": "Plus",
    "USub": "Minus",
}
NUMBERS = {int: "Integer", float: "Float", complex: "Imaginary"}
CONTEXTS = {ast.Load: "", ast.Store: "/Store", ast.Del: "/Delete"}

# For the classes that map directly: "Kind field:Role ...". The field `text` holds the node's text.
LAYOUTS = {
    "Return": "Return value:Value",
    "Delete": "Delete targets:Target",
    "Assign": "Assign targets:Target value:Value",
    "TypeAlias": "TypeAlias name:Target type_params:TypeParam value:Value",
    "AugAssign": "AugAssign target:Target value:Value",
    "AnnAssign": "AnnAssign target:Target annotation:Annotation value:Value",
    "For": "For target:Target iter:Iter body:Body orelse:Else",
    "While": "While test:Test body:Body orelse:Else",
    "If": "If test:Test body:Body orelse:Else",
    "With": "With items:Item body:Body",
    "Match": "Match subject:Value cases:Item",
    "Raise": "Raise exc:Value cause:Cause",
    "Try": "Try body:Body handlers:Handler orelse:Else finalbody:Finally",
    "TryStar": "TryStar body:Body handlers:Handler orelse:Else finalbody:Finally",
    "Assert": "Assert test:Test msg:Value",
    "Import": "Import names:Item",
    "Global": "Global names:Item",
    "Nonlocal": "Nonlocal names:Item",
    "Expr": "Expression value:Value",
    "Pass": "Pass",
    "Break": "Break",
    "Continue": "Continue",
    "BoolOp": "BoolOp values:Element",
    "NamedExpr": "NamedExpr target:Target value:Value",
    "BinOp": "BinOp left:Left right:Right",
    "UnaryOp": "UnaryOp operand:Value",
    "Lambda": "Lambda args:Parameter body:Value",
    "IfExp": "IfExp body:Value test:Test orelse:Else",
    "Set": "Set elts:Element",
    "ListComp": "ListComp elt:Element generators:Generator",
    "SetComp": "SetComp elt:Element generators:Generator",
    "GeneratorExp": "GeneratorExp elt:Element generators:Generator",
    "Await": "Await value:Value",
    "Yield": "Yield value:Value",
    "YieldFrom": "YieldFrom value:Value",
    "Compare": "Compare left:Element comparators:Element",
    "Attribute": "Attribute attr:text value:Value",
    "Subscript": "Subscript value:Value slice:Index",
    "Starred": "Starred value:Value",
    "List": "List elts:Element",
    "Tuple": "Tuple elts:Element",
    "Slice": "Slice lower:Lower upper:Upper step:Step",
    "FunctionDef": "FunctionDef name:text decorator_list:Decorator type_params:TypeParam "
    "args:Parameter returns:Annotation body:Body",
    "comprehension": "Comprehension target:Target iter:Iter ifs:Test",
    "TypeVar": "TypeParam name:text bound:Annotation default_value:Default",
    "ExceptHandler": "ExceptHandler type:Test name:Target body:Body",
    "withitem": "WithItem context_expr:Value optional_vars:Target",
    "alias": "Alias name:text asname:Target",
    "match_case": "MatchCase pattern:Pattern guard:Test body:Body",
    "MatchValue": "MatchValue value:Value",
    "MatchSequence": "MatchSequence patterns:Pattern",
    "MatchStar": "MatchStar name:Target",
    "MatchAs": "MatchAs pattern:Pattern name:Target",
    "MatchOr": "MatchOr patterns:Pattern",
}
VARIANTS = {
    "AsyncFunctionDef": ("FunctionDef", "/Async"),
    "AsyncFor": ("For", "/Async"),
    "AsyncWith": ("With", "/Async"),
    "TypeVarTuple": ("TypeVar", "/Star"),
    "ParamSpec": ("TypeVar", "/DoubleStar"),
}
PLANS = {
    name: (kind, flag, [field.split(":") for field in fields])
    for name, (base, flag) in ({name: (name, "") for name in LAYOUTS} | VARIANTS).items()
    for kind, *fields in [LAYOUTS[base].split()]
}

ESCAPES = [chr(n) if 32 <= n < 127 and chr(n) not in "'%" else f"%{n:02x}" for n in range(256)]
WORD = re.compile(r"(\w+:\w+)('[^']*'|\?)?")


def quoted(text: str | bytes) -> str:
    if isinstance(text, str) and text.isascii() and text.isidentifier():
        return f"'{text}'"
    data = text.encode("utf-8", "surrogatepass") if isinstance(text, str) else text
    return f"'{data.decode('latin-1').translate(ESCAPES)}'" if data else ""


def branch(head: str, children: list[str]) -> str:
    return f"{head}({' '.join(children)})" if children else head


class Writer:
    def __init__(self, text: bytes) -> None:
        self.starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in text.split(b"\n"))]
        self.text = text
        self.with_spans = True

    def span(self, node: Any) -> str:
        if not self.with_spans or not hasattr(node, "lineno"):
            return ""
        starts = self.starts
        begin = starts[node.lineno] + node.col_offset
        return f"@{begin}-{starts[node.end_lineno] + node.end_col_offset}"

    def all(self, role: str, value: Any) -> list[str]:
        if isinstance(value, list):
            return [self.one(role, item) for item in value]
        if isinstance(value, ast.arguments):
            return self.parameters(value)
        return [] if value is None else [self.one(role, value)]

    def one(self, role: str, node: Any) -> str:
        name = type(node).__name__
        if name == "Name":
            return f"{role}:Name{quoted(node.id)}{CONTEXTS[type(node.ctx)]}{self.span(node)}"
        if name not in PLANS:
            return f"{role}:{getattr(self, 'write_' + name.lower())(role, node)}"
        kind, flags, fields = PLANS[name]
        children = []
        for field, child_role in fields:
            if child_role == "text":
                kind += quoted(getattr(node, field))
            else:
                children += self.all(child_role, getattr(node, field, None))
        if hasattr(node, "ctx"):
            flags = CONTEXTS[type(node.ctx)]
        elif hasattr(node, "op"):
            operator = type(node.op).__name__
            flags = "/" + OPERATORS.get(operator, operator)
        elif getattr(node, "is_async", False):
            flags = "/Async"
        elif getattr(node, "is_lazy", False):
            flags = "/Lazy"
        return branch(f"{role}:{kind}{flags}{self.span(node)}", children)

    def write_str(self, role: str, name: str) -> str:
        return f"Identifier{quoted(name)}" if role == "Item" else f"Name{quoted(name)}/Store"

    def write_constant(self, role: str, node: Any) -> str:
        value = node.value
        if isinstance(value, str | bytes):
            head = ("String" if isinstance(value, str) else "Bytes") + quoted(value)
        elif type(value) in NUMBERS:
            head = f"{NUMBERS[type(value)]}'{self.spelling(node)}'"
        else:
            head = repr(value)
        return head + self.span(node)

    def spelling(self, number: Any) -> str:
        if not self.with_spans:
            return spell_number(number.value)
        start = self.starts[number.lineno]
        return self.text[start + number.col_offset : start + number.end_col_offset].decode()

    def write_importfrom(self, role: str, node: Any) -> str:
        module = quoted("." * node.level + (node.module or ""))
        flag = "/Lazy" if getattr(node, "is_lazy", False) else ""
        return branch(f"ImportFrom{module}{flag}{self.span(node)}", self.all("Item", node.names))

    def arguments(self, positional: list[Any], keywords: list[Any]) -> list[str]:
        if not keywords:
            return self.all("Argument", positional)
        in_order = sorted(positional + keywords, key=lambda node: (node.lineno, node.col_offset))
        return self.all("Argument", in_order)

    def write_call(self, role: str, node: Any) -> str:
        children = [self.one("Function", node.func), *self.arguments(node.args, node.keywords)]
        return branch(f"Call{self.span(node)}", children)

    def write_keyword(self, role: str, node: Any) -> str:
        head = f"Keyword{quoted(node.arg)}{self.span(node)}" if node.arg else "DoubleStarred"
        return branch(head, self.all("Value", node.value))

    def write_classdef(self, role: str, node: Any) -> str:
        children = self.all("Decorator", node.decorator_list)
        children += self.all("TypeParam", getattr(node, "type_params", None))
        children += self.arguments(node.bases, node.keywords) + self.all("Body", node.body)
        return branch(f"ClassDef{quoted(node.name)}{self.span(node)}", children)

    def parameters(self, node: Any) -> list[str]:
        rows = [(p, "/PositionalOnly") for p in node.posonlyargs] + [(p, "") for p in node.args]
        defaults = [None] * (len(rows) - len(node.defaults)) + node.defaults
        rows += [(node.vararg, "/Star"), *((p, "/KeywordOnly") for p in node.kwonlyargs)]
        rows += [(node.kwarg, "/DoubleStar")]
        defaults += [None, *node.kw_defaults, None]
        return [
            branch(
                f"Parameter:Parameter{quoted(parameter.arg)}{flag}",
                self.all("Annotation", parameter.annotation) + self.all("Default", default),
            )
            for (parameter, flag), default in zip(rows, defaults, strict=True)
            if parameter
        ]

    def entry(self, key: Any, value: Any) -> str:
        head = "Element:Pair" if key else "Element:DoubleStarred"
        return branch(head, self.all("Key", key) + self.all("Value", value))

    def write_dict(self, role: str, node: Any) -> str:
        return branch(f"Dict{self.span(node)}", list(map(self.entry, node.keys, node.values)))

    def write_dictcomp(self, role: str, node: Any) -> str:
        # What `**` unpacks is kept as the key.
        element = self.entry(node.key, node.value) if node.value else self.entry(None, node.key)
        children = [element, *self.all("Generator", node.generators)]
        return branch(f"DictComp{self.span(node)}", children)

    def write_joinedstr(self, role: str, node: Any) -> str:
        head = type(node).__name__ + self.span(node)
        with_spans, self.with_spans = self.with_spans, False
        # Some releases leave empty or adjacent constants, or a bare constant for a spec.
        parts: list[Any] = []
        for part in getattr(node, "values", [node]):
            if isinstance(part, ast.Constant) and parts and isinstance(parts[-1], ast.Constant):
                parts[-1] = ast.Constant(f"{parts[-1].value!s}{part.value!s}")
            elif part.value != "":
                parts.append(part)
        children = self.all("Element", parts)
        self.with_spans = with_spans
        return branch("JoinedStr" if role == "Spec" else head, children)

    write_templatestr = write_joinedstr

    def write_formattedvalue(self, role: str, node: Any) -> str:
        conversion = quoted(chr(node.conversion)) if node.conversion > 0 else ""
        children = self.all("Value", node.value)
        if node.format_spec:
            children.append("Spec:" + self.write_joinedstr("Spec", node.format_spec))
        return branch(f"FormattedValue{conversion}", children)

    write_interpolation = write_formattedvalue

    def write_matchsingleton(self, role: str, node: Any) -> str:
        return branch(f"MatchValue{self.span(node)}", [f"Value:{node.value}"])

    def write_matchmapping(self, role: str, node: Any) -> str:
        children = []
        for key, pattern in zip(node.keys, node.patterns, strict=True):
            children += [self.one("Key", key), self.one("Pattern", pattern)]
        return branch(f"MatchMapping{self.span(node)}", children + self.all("Target", node.rest))

    def write_matchclass(self, role: str, node: Any) -> str:
        children = self.all("Value", node.cls) + self.all("Pattern", node.patterns)
        for name, pattern in zip(node.kwd_attrs, node.kwd_patterns, strict=True):
            head = f"Pattern:MatchKeyword{quoted(name)}"
            children.append(branch(head, self.all("Pattern", pattern)))
        return branch(f"MatchClass{self.span(node)}", children)


def spell_number(value: Any) -> str:
    return hex(value) if isinstance(value, int) and value >= 10**100 else repr(value)


def ast_text(module: ast.Module, text: bytes) -> str:
    return " ".join(Writer(text).all("Body", module.body))


def first_difference(ours: str, theirs: str) -> str | None:
    """Allows for inexact strings, and for numbers in f-strings, of which we have only the value."""
    if ours == theirs:
        return None
    # Each node gives three items: its role and kind, its text, and what follows up to the next.
    left, right = WORD.split(ours), WORD.split(theirs)
    for index, (one, other) in enumerate(itertools.zip_longest(left, right, fillvalue="")):
        if one == other or one == "?":
            continue
        is_number = index % 3 == 2 and one and left[index - 1].split(":")[1] in NUMBERS.values()
        if is_number and f"'{spell_number(ast.literal_eval(one[1:-1]))}'" == other:
            continue
        context = slice(max(index - 6, 0), index + 6)
        return " <> ".join("".join(filter(None, side[context]))[:300] for side in (left, right))
    return None
