"""The settings that decide what a sample shows. A version and a run each keep the ones they were made with."""

import json
from typing import Literal, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

CropMode = Literal["steady", "tight", "context"]


class Section(BaseModel):
    """A part of curate.toml. An unknown key is an error, since it is nearly always a typing mistake.

    A new project's file is written from these models, with each field's description as its comment.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _choice_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        is_choice = get_origin(cls.model_fields[str(info.field_name)].annotation) is Literal
        return value.strip().lower() if is_choice and isinstance(value, str) else value


class Sampling(Section):
    frames_per_s: float = Field(default=12.0, ge=1, le=60, description="A sample's ten frames are taken at this rate.")
    max_per_track: int = Field(
        default=20,
        ge=1,
        description="A long track gives at most this many samples, spread over it and favouring change.",
    )


class Crop(Section):
    mode: CropMode = Field(
        default="steady",
        description="steady: one undistorted box around the person's whole movement in the sample.\n"
        "context: the same, taking in the people close by.\n"
        "tight: follows the person frame by frame, stretched to fit.",
    )
    margin: float = Field(
        default=0.1, ge=0, le=2, description="Room added around the person, as a share of their size."
    )


def slicing_key(sampling: Sampling, crop: Crop) -> str:
    """Equal for two videos whose samples were cut in the same way. The catalog stores it."""
    return sampling.model_dump_json() + crop.model_dump_json()


def slicing_of(key: str) -> tuple[Sampling, Crop]:
    sampling, end = json.JSONDecoder().raw_decode(key)
    return Sampling.model_validate(sampling), Crop.model_validate_json(key[end:])
