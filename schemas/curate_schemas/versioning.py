"""The settings that decide what goes into a version."""

from curate_schemas.slicing import Section


class Augmentation(Section):
    pass


class Splitting(Section):
    pass
