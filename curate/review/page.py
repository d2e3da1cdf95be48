"""The web page: FiftyOne's own, arranged so that the wall is up before FiftyOne has loaded."""

import hashlib
import re
from pathlib import Path

from curate.catalog.folder import ProjectFolder
from curate.review.mongod import fiftyone_folder

DATASET = "curate"
PLUGIN_FOLDER = Path(__file__).with_name("plugin")
PLUGIN_URL = "/curate/plugin"


def project_key(folder: ProjectFolder) -> str:
    """What a browser knows a project by, since one port serves different projects in turn."""
    return hashlib.sha256(bytes(folder.root)).hexdigest()[:12]


def map_path(folder: ProjectFolder) -> Path:
    """Where the embedding map passes from the worker that draws it to FiftyOne's process."""
    return folder.cache / "review" / "map.npz"


def static_folder() -> Path:
    return fiftyone_folder() / "server" / "static"


def page_html() -> str:
    """FiftyOne's scripts and styles wait in a template, which the wall unpacks once its first page is moving."""
    stock = (static_folder() / "index.html").read_text(encoding="utf-8").replace('"./', '"/')
    assets = "".join(re.findall(r'<(?:script|link)[^>]*"/assets/[^>]*>(?:</script>)?', stock))
    body = stock[stock.index("<body>") :]
    modules = "".join(
        f'<link rel="modulepreload" href="{PLUGIN_URL}/wall/{path.name}">' for path in PLUGIN_FOLDER.glob("wall/*.js")
    )
    styles = "".join(
        f'<link rel="stylesheet" href="{PLUGIN_URL}/styles/{path.name}">'
        for path in sorted(PLUGIN_FOLDER.glob("styles/*.css"))
    )
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="UTF-8"><title>curate review</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="/favicon.ico">'
        f'{styles}{modules}<script type="module" src="{PLUGIN_URL}/wall/main.js"></script>'
        f'<template id="fiftyone-assets">{assets}</template></head>{body}'
    )
