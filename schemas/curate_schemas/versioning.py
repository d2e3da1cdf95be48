"""The settings that decide what goes into a version."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from curate_schemas.slicing import Section

MAX_COPIES = 20

Balance = Literal["all", "train", "none"]
Effect = Literal["flip", "shift", "scale", "rotate", "colour", "blur", "noise", "compression", "occlusion"]
Share = Annotated[float, Field(ge=0, le=1)]


class Augmentation(Section):
    copies: int = Field(
        default=0, ge=0, le=MAX_COPIES, description="Augmented copies of each train sample. Val and test get none."
    )
    top_up: int = Field(
        default=1,
        ge=0,
        le=MAX_COPIES,
        description="A rare class gets up to this many copies a sample before the common ones are trimmed.\n"
        "Every class gets the same share of copies. `curate split --augment N` sets both numbers.",
    )
    flip: Share = Field(default=0.5, description="The chance of a mirror image. One draw serves all ten frames.")
    shift: float = Field(default=0.06, ge=0, le=0.5, description="The largest shift, as a share of the crop.")
    scale: float = Field(default=0.1, ge=0, le=0.5, description="The largest zoom in or out, as a share of the size.")
    rotate: float = Field(default=6.0, ge=0, le=45, description="The largest rotation, in degrees.")
    colour: Share = Field(default=0.25, description="The largest change of brightness, contrast and saturation.")
    blur: Share = Field(default=0.2, description="The chance of blur.")
    noise: Share = Field(default=0.2, description="The chance of grain.")
    compression: Share = Field(default=0.2, description="The chance of compression artefacts.")
    occlusion: Share = Field(default=0.2, description="The chance of a patch that hides part of the picture.")
    skip: dict[str, tuple[Effect, ...]] = Field(
        default={}, description='Effects that would change a class\'s meaning, such as {turn-left = ["flip"]}.'
    )


class Splitting(Section):
    ratios: tuple[float, float, float] = Field(
        default=(70.0, 15.0, 15.0), description="The shares of train, val and test that each class aims at."
    )
    balance: Balance = Field(
        default="all", description="The splits in which every class has as many samples: all, train or none."
    )
    seed: int = Field(default=0, ge=0, description="The same catalog and seed give the same version.")

    @field_validator("ratios")
    @classmethod
    def _usable_ratios(cls, ratios: tuple[float, float, float]) -> tuple[float, float, float]:
        if min(ratios) < 0 or ratios[0] == 0 or max(ratios) > 1e9:
            raise ValueError("give three shares such as 70,15,15, with train above 0 and none below")
        return ratios

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(ratio / sum(self.ratios) for ratio in self.ratios)
