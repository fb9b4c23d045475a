"""A sheet's legend. It lists only what was drawn, in the same styles."""

from collections import defaultdict

import attrs

from sim.drawing import Arrow, Kind, Mark, TransferStatus
from sim.report.diagram.layout import Sheet

_NAMES_MAX = 3


@attrs.frozen
class Legend:
    boxes: dict[str, list[str]]  # each meaning, with the styles that stand for it
    arrows: dict[str, Arrow]  # each meaning, with an arrow that has it
    kinds: list[Kind]
    has_sends: bool


def legend(sheet: Sheet) -> Legend:
    subjects = [each.row.subject for each in sheet.rows if not each.pill]
    kinds = {each.kind for each in subjects if isinstance(each, Mark)}
    arrows = sorted((each.arrow for each in sheet.arrows), key=_order)
    return Legend(
        _boxes(sheet),
        {_arrow_meaning(arrow): arrow for arrow in arrows},
        [kind for kind in Kind if kind in kinds],
        any(each.pill and each.pill.style == "mail" for each in sheet.rows),
    )


def _boxes(sheet: Sheet) -> dict[str, list[str]]:
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)  # on the bars of each colour
    for box in sheet.boxes:
        if box.name:
            names[box.style][box.name] = None
    styles: defaultdict[str, set[str]] = defaultdict(set)
    for style, held in names.items():
        styles[_names_meaning(list(held))].add(style)
    for box in sheet.boxes:
        if not box.name:
            styles[box.word].add(box.style)
    return {meaning: sorted(each) for meaning, each in styles.items()}


def _names_meaning(names: list[str]) -> str:
    shown = [*names[:_NAMES_MAX], "another name"] if len(names) > _NAMES_MAX else names
    return "holds " + " or ".join(shown)


def _order(arrow: Arrow) -> tuple[str, int]:
    return arrow.weight, list(TransferStatus).index(arrow.status)


def _arrow_meaning(arrow: Arrow) -> str:
    if arrow.weight == "main":
        return arrow.status.value
    if arrow.status is TransferStatus.ARRIVED:
        return "receipt or answer"
    return f"receipt or answer, {arrow.status.value}"
