"""Deleting rows from a sheet as a spreadsheet does: those below move up, and all that refers to them follows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import Any

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, range_boundaries

from workings.core.errors import UsageError
from workings.documents.formats.workbook_package import Package, merged_ranges, numbered_cells, numbered_rows

_LOST = "#REF!"
_AREA = re.compile(r"(\$?[A-Z]{0,3}\$?)(\d+)(?::(\$?[A-Z]{0,3}\$?)(\d+))?")
_WHOLE_COLUMNS = re.compile(r"\$?[A-Z]{1,3}:\$?[A-Z]{1,3}")
_NOTE_SHAPE = re.compile(rb"<(\w+):shape[ >](?:(?!<\1:shape[ >]).)*?</\1:shape>", re.DOTALL)
_NOTE_ROW = re.compile(rb"(?<=:Row>)\d+")
_RULE_TAGS = ("{*}formula", "{*}formula1", "{*}formula2")
_LISTS_THAT_CANNOT_BE_EMPTY = ("{*}mergeCells", "{*}hyperlinks", "{*}dataValidations", "{*}ignoredErrors")


def delete_rows(package: Package, sheet_name: str, rows: Collection[int], first_record: int) -> None:
    """Nothing of their cells stays in the file. The rows above `first_record` are the title and the header."""
    parts, shift = package.sheets(), _Shift(sheet_name, rows)
    part = parts[sheet_name]
    charts = [name for name in package.names if re.fullmatch(r"xl/charts/[^/]+\.xml", name)]
    for other in parts.values():
        _move_cell_formulas(package.open(other), shift, first_record if other == part else None)
        _move_rules(package.open(other), shift, is_own=other == part)
    for chart in charts:
        _move_references(package.open(chart), "{*}f", shift)
    _move_references(package.open(package.workbook), "{*}definedName", shift)

    sheet = package.open(part)
    _pass_merged_values_down(sheet, shift)
    for number, row in numbered_rows(sheet):
        if (moved := shift.row(number)) is None:
            row.getparent().remove(row)
            continue
        row.set("r", str(moved))
        for column, cell in numbered_cells(row):
            cell.set("r", f"{get_column_letter(column)}{moved}")

    _move_ranges(sheet, shift)
    for name in (*package.related(part, "comments"), *package.related(part, "threadedComment")):
        _move_ranges(package.open(name), shift)
    for table in map(package.open, package.related(part, "table")):
        _move_table(table, shift)
    for name in package.related(part, "vmlDrawing"):
        package.replace(name, _NOTE_SHAPE.sub(lambda shape: _moved_note(shape[0], shift), package.read(name)))
    _drop_unused_links(package, part)
    _drop_unused_strings(package)
    _recalculate_on_opening(package)


class _Shift:
    def __init__(self, sheet_name: str, deleted: Collection[int]) -> None:
        self._sheet_name, self._deleted = sheet_name.casefold(), sorted(deleted)

    def row(self, number: int) -> int | None:
        """Its new number, unless it is deleted."""
        above = bisect_left(self._deleted, number)
        return None if self._deleted[above : above + 1] == [number] else number - above

    def next_kept(self, number: int) -> int:
        """The old number of this row, or of the first below it that stays."""
        while self.row(number) is None:
            number += 1
        return number

    def area(self, area: str) -> str | None:
        """What is left of a cell or a range, such as $A$2:B9. A name or a whole column stays as it is."""
        if not (match := _AREA.fullmatch(area)):
            return area
        left, top, right, bottom = match.groups()
        first, last = int(top), int(bottom or top)
        first, last = first - bisect_left(self._deleted, first), last - bisect_right(self._deleted, last)
        if first > last:
            return None
        return f"{left}{first}:{right}{last}" if bottom else f"{left}{first}"

    def cuts(self, area: str) -> bool:
        """Whether a range loses any row."""
        if not (match := _AREA.fullmatch(area)):
            return bool(_WHOLE_COLUMNS.fullmatch(area))
        _, top, _, bottom = match.groups()
        return bisect_left(self._deleted, int(top)) < bisect_right(self._deleted, int(bottom or top))

    def formula(self, formula: str, *, is_own: bool) -> tuple[str, bool]:
        """Its new text, and whether it loses any cell. In the sheet's own, a reference needs no sheet's name."""
        is_cut = False
        if not is_own and "!" not in formula:
            return formula, is_cut
        try:
            tokens = Tokenizer(f"={formula}").items
        except (TokenizerError, IndexError):
            raise UsageError(f"the formula ={formula[:60]} cannot be moved", "Name the output .csv.") from None
        for token in (token for token in tokens if token.subtype == Token.RANGE):
            sheet, mark, area = token.value.rpartition("!")
            is_meant = sheet.strip("'").replace("''", "'").casefold() == self._sheet_name if mark else is_own
            if is_meant:
                token.value = sheet + mark + (self.area(area) or _LOST)
                is_cut |= self.cuts(area)
        return "".join(token.value for token in tokens), is_cut


def _move_cell_formulas(sheet: Any, shift: _Shift, first_record: int | None) -> None:
    """Only the sheet that loses rows has a `first_record`.

    A record keeps its values, so a formula in it that loses a cell becomes its last result. A total elsewhere is
    calculated again, unless it refers to nothing now.
    """
    _spell_out_shared_formulas(sheet)
    for number, row in numbered_rows(sheet):
        for formula in [formula for formula in row.iter("{*}f") if formula.text]:
            cell, (moved, is_cut) = formula.getparent(), shift.formula(formula.text, is_own=first_record is not None)
            result = cell.find("{*}v")
            formula.text = moved
            if not is_cut or result is None or not (result.text or cell.get("t") == "str"):
                continue
            is_in_record = first_record is not None and number >= first_record
            cell.remove(formula if is_in_record or _LOST in moved else result)


def _move_rules(sheet: Any, shift: _Shift, *, is_own: bool) -> None:
    """The formula of a conditional format or a validation is written for the first row of its range, which may go."""
    for rule in sheet.iter("{*}conditionalFormatting", "{*}dataValidation"):
        first_row = re.search(r"\d+", rule.get("sqref", ""))
        rows_down = shift.next_kept(int(first_row[0])) - int(first_row[0]) if first_row and is_own else 0
        for formula in (formula for formula in rule.iter(*_RULE_TAGS) if formula.text):
            text = Translator(f"={formula.text}", "A1").translate_formula(row_delta=rows_down).removeprefix("=")
            formula.text, _ = shift.formula(text, is_own=is_own)


def _move_references(root: Any, tag: str, shift: _Shift) -> None:
    for element in (element for element in root.iter(tag) if element.text):
        element.text, _ = shift.formula(element.text, is_own=False)


def _pass_merged_values_down(sheet: Any, shift: _Shift) -> None:
    """A merged cell's value lies in its first row."""
    rows = dict(numbered_rows(sheet))
    for left, top, _, bottom in merged_ranges(sheet):
        heir = shift.next_kept(top)
        if top < heir <= bottom and top in rows and heir in rows:
            cell, cells = dict(numbered_cells(rows[top])).get(left), dict(numbered_cells(rows[heir]))
            if cell is not None:
                cells[left] = cell
                rows[heir][:] = [cells[column] for column in sorted(cells)]


def _spell_out_shared_formulas(sheet: Any) -> None:
    """A formula that was filled down is stored once, in a cell that may be deleted."""
    originals: dict[str, Translator] = {}
    for number, row in numbered_rows(sheet):
        for column, cell in numbered_cells(row):
            if (formula := cell.find("{*}f")) is None or formula.get("t") != "shared":
                continue
            address = f"{get_column_letter(column)}{number}"
            if formula.text:
                originals[formula.get("si")] = Translator(f"={formula.text}", address)
            elif original := originals.get(formula.get("si")):
                formula.text = original.translate_formula(address).removeprefix("=")
            formula.attrib.clear()


def _move_ranges(root: Any, shift: _Shift) -> None:
    """Merged cells, links, notes, filters, validations and conditional formats all name theirs in the same way."""
    for attribute in ("ref", "sqref"):
        for element in root.xpath(f"./*//*[@{attribute}] | ./*[@{attribute}]"):
            if areas := list(filter(None, map(shift.area, element.get(attribute).split()))):
                element.set(attribute, " ".join(areas))
            else:
                element.getparent().remove(element)
    for container in list(root.iterchildren(*_LISTS_THAT_CANNOT_BE_EMPTY)):
        container.attrib.pop("count", None)
        if not len(container):
            root.remove(container)


def _move_table(table: Any, shift: _Shift) -> None:
    _move_ranges(table, shift)
    if shift.row(range_boundaries(table.get("ref"))[-1] or 1) is None:
        table.attrib.pop("totalsRowCount", None)
    left, top, right, bottom = range_boundaries(shift.area(table.get("ref")) or table.get("ref"))
    assert left and top and right and bottom
    if bottom == top:  # a table needs a row under its header
        bottom += 1
    table.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(right)}{bottom}")


def _moved_note(shape: bytes, shift: _Shift) -> bytes:
    """The box of a note. Its part need not be well-formed XML, and counts rows from 0."""
    if not (row := _NOTE_ROW.search(shape)):
        return shape
    moved = shift.row(int(row[0]) + 1)
    return b"" if moved is None else _NOTE_ROW.sub(b"%d" % (moved - 1), shape)


def _drop_unused_links(package: Package, part: str) -> None:
    used = {value for link in package.open(part).iter("{*}hyperlink") for value in link.values()}
    package.unlink(part, lambda link: link.get("Type", "").endswith("/hyperlink") and link.get("Id") not in used)


def _drop_unused_strings(package: Package) -> None:
    sheets = map(package.open, package.sheets().values())
    used = {cell.findtext("{*}v") for sheet in sheets for cell in sheet.iter("{*}c") if cell.get("t") == "s"}
    for strings in map(package.open, package.related(package.workbook, "sharedStrings")):
        for number, string in enumerate(strings.findall("{*}si")):
            if str(number) not in used:
                string[:] = [string.makeelement(string.tag.removesuffix("si") + "t")]


def _recalculate_on_opening(package: Package) -> None:
    for chain in package.related(package.workbook, "calcChain"):
        package.remove(chain, package.workbook)
    for settings in package.open(package.workbook).findall("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
