"""The limits on XML, whether it is a file of annotations or a part of a workbook."""

from pathlib import Path
from xml.parsers import expat
from zipfile import ZipFile, ZipInfo

from curate_schemas.text import refuse_large

MAX_DEPTH = 32
MAX_ELEMENTS = 5_000_000


def unpacked(path: Path, archive: ZipFile, member: ZipInfo) -> bytes:
    refuse_large(path, member.file_size)
    with archive.open(member) as file:
        # Without a size, all is unpacked before it is cut to what the archive states.
        return file.read(member.file_size)


def check_xml(xml: bytes) -> None:
    """Raises ValueError, before a tree is built, for what can make a small file take all memory."""
    depth = elements = 0

    def doctype(*_: object) -> None:
        raise ValueError("it has a DOCTYPE, and entities are not read")

    def start(*_: object) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > MAX_DEPTH:
            raise ValueError(f"its elements are nested more than {MAX_DEPTH} deep")
        if elements > MAX_ELEMENTS:
            raise ValueError(f"it has more than {MAX_ELEMENTS:,} elements")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler, parser.EndElementHandler = doctype, start, end
    parser.Parse(xml, True)
