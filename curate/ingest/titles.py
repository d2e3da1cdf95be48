"""The distinctive part of a file's name, which clips cut from one source share."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePath

# What cameras, recorders and editors call a file, and what people call a piece of one.
GENERIC = frozenset(
    """
    am at cam camera capture cap cctv ch channel cimg clip clips copy cut data dcim dji dsc dscf dscn export file
    film final footage frame frames game gameplay gh gopr gopro gp gx image images img input mah mov movie mvi new
    obs out output part pict pm pt pxl rec record recorded recording replay sample scene screen screencast
    screenrecording seg segment seq sequence shot take temp test tmp train trim untitled val vid video videos wa
    whatsapp win
    """.split()
)
# So many files of one name that fill a folder are a numbered collection, not one film.
COLLECTION = 10


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", text).casefold())


def title_of(path: PurePath, class_names: Collection[str]) -> tuple[str, bool]:
    """A name's title, which is empty if it has none, and whether a class's name follows it."""
    words = _words(path.stem)
    labels = sorted(filter(None, map(_words, class_names)), key=len, reverse=True)
    before_class = False
    # `Title_run_1` is the usual form, and in `run_Title_1` the title comes second.
    for start in range(len(words)):
        if label := next((each for each in labels if words[start : start + len(each)] == each), None):
            before_class = start > 0
            words = words[:start] or words[len(label) :]
            break
    numbered = list(words)
    while words and (words[-1].isdecimal() or words[-1] in GENERIC):
        words.pop()
    class_words = tuple(label[0] for label in labels if len(label[0]) > 2)
    telling = "".join(
        word
        for word in words
        if not (word.isdecimal() or word in GENERIC or (not before_class and word.startswith(class_words)))
    )
    # A few letters glued to a counter, as in `fi001`, are a prefix and not a title.
    prefix = len(words) == 1 and len(telling) < 5 and re.match(r"[^\W\d_]+\d", path.stem)
    if len(telling.encode()) < 3 or (prefix and not before_class):
        return "", False
    # `person01_run` and `person02_run` are two people, whereas `The_Matrix_3_run` and `The_Matrix_5_run` are one film.
    return " ".join(numbered if before_class and len(words) == 1 and _is_role(words[0]) else words), before_class


def _is_role(word: str) -> bool:
    return word in ("actor", "person", "player", "subject", "participant", "user", "match", "session")


def shared_titles(paths: Iterable[PurePath], class_names: Collection[str]) -> list[list[PurePath]]:
    """The sets of two or more files that have one title."""
    paths = list(paths)
    in_folder = Counter(path.parent for path in paths)
    titled, bare = defaultdict(list), Counter[tuple[str, PurePath]]()
    for path in paths:
        title, before_class = title_of(path, [*class_names, path.parent.name] if _is_label(path) else class_names)
        titled[title].append(path)
        bare[title, path.parent] += not before_class
    titled.pop("", None)
    sets = [
        [path for path in same if not COLLECTION <= bare[title, path.parent] == in_folder[path.parent]]
        for title, same in titled.items()
    ]
    return [same for same in sets if len(same) > 1]


def _is_label(path: PurePath) -> bool:
    """Whether the folder's name stands in the middle of the file's, as that of a class does."""
    return f" {' '.join(_words(path.parent.name))} " in " ".join(_words(path.stem)) + " "
