"""From raw footage to a person-action dataset you can trust, and from a model's mistakes back to the clips."""

from curate.project import Project
from curate_schemas.errors import CurateError

__all__ = ["CurateError", "Project"]
