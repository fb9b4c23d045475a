"""YAML as a tree of text that remembers its lines. Nothing is taken for a number or a boolean."""

from collections.abc import Iterator

import attrs
import yaml

from sim.scenario.model import BadScenario
from sim.text import quoted

FILE_MAX_BYTES = 16 * 1024 * 1024
DEPTH_MAX = 32
ALIASED_MAX = 100_000  # values that aliases may add

_TOO_DEEP = f"values may be nested {DEPTH_MAX} deep at most"


@attrs.define
class Node:
    value: "str | list[Node] | dict[str, Node]"
    line: int  # for a value in a map, the line of its key
    plain: bool = False  # text without quotes
    size: int = 1  # the nodes in this subtree
    depth: int = 1  # of this subtree


def parse(data: bytes) -> Node:
    if len(data) > FILE_MAX_BYTES:
        raise BadScenario(f"a scenario file may have {FILE_MAX_BYTES // 2**20} MB at most")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # PyYAML may be built without libyaml.
    try:
        return _Composer(yaml.parse(data, Loader=loader)).document()
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise BadScenario(f"{error.reason}. Save the file as UTF-8 text.", line) from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, data) from None


def _syntax_error(error: yaml.MarkedYAMLError, data: bytes) -> BadScenario:
    context, problem = error.context or "", error.problem or ""
    mark = error.problem_mark
    if error.context_mark and ("flow" in context or "scanning" in context):
        mark = error.context_mark  # Where the bracket or the quote was opened.
    line = mark.line + 1 if mark else None
    if "nesting depth" in problem:  # The scanner reads ahead, and has a limit of its own.
        return BadScenario(_TOO_DEEP, line)
    if "alias" in context:
        return BadScenario('a bare * begins a YAML alias. Did you mean "*", in quotes?', line)
    nearby = b"".join(data.splitlines()[max(0, line - 2) : line]) if line else b""
    if "\N{NO-BREAK SPACE}".encode() in nearby:
        problem += " (there is a no-break space here or just above: use a plain one)"
    if "cannot start any token" in problem or "tab" in problem:
        problem += " (indent with spaces, and quote text that begins with @, % or `)"
    return BadScenario(f"not valid YAML: {context} {problem}".replace(":  ", ": "), line)


class _Composer:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def document(self) -> Node:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 1)
                if node.value:
                    documents.append(node)
                if len(documents) > 1:
                    raise BadScenario(
                        "this is a second document, but a file holds one scenario", node.line
                    )
        if not documents:
            raise BadScenario("the file is empty. A scenario needs steps.", 1)
        return documents[0]

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark is not None
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line, depth)
        if getattr(event, "tag", None):
            raise BadScenario("! begins a YAML tag. Put the text in quotes.", line)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, line, plain=not event.style)
        else:
            _check_depth(depth + 1, line)
            children = []
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(inner, depth + 1))
            value = children if isinstance(event, yaml.SequenceStartEvent) else _as_map(children)
            node = Node(value, line, size=1 + sum(child.size for child in children))
            node.depth += max((child.depth for child in children), default=0)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, line: int, depth: int) -> Node:
        node = self._anchors.get(anchor)
        if node is None:
            raise BadScenario(f"*{anchor} names no anchor. Put the text in quotes.", line)
        _check_depth(depth + node.depth, line)
        self._aliased += node.size
        if self._aliased > ALIASED_MAX:
            raise BadScenario(f"aliases may add {ALIASED_MAX:,} values at most", line)
        return attrs.evolve(node, line=line)


def _check_depth(depth: int, line: int) -> None:
    if depth > DEPTH_MAX:
        raise BadScenario(_TOO_DEEP, line)


def _as_map(children: list[Node]) -> dict[str, Node]:
    pairs: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise BadScenario("a key must be text", key.line)
        if key.value in pairs:
            raise BadScenario(f"{quoted(key.value)} is given twice", key.line)
        value.line = key.line
        pairs[key.value] = value
    merged = pairs.get("<<")
    if merged is None or isinstance(merged.value, str):
        return pairs
    del pairs["<<"]
    for each in merged.value if isinstance(merged.value, list) else [merged]:
        if not isinstance(each.value, dict):
            raise BadScenario("<< takes a map, or a list of maps", merged.line)
        pairs = each.value | pairs  # The map's own keys win, and then the earlier of the list.
    return pairs
