"""The settings that decide what a sample shows. A version and a run each keep the ones they were made with."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

CropMode = Literal["steady", "tight", "context"]


class Section(BaseModel):
    """A part of curate.toml. An unknown key is an error, since it is nearly always a typing mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Sampling(Section):
    frames_per_s: float = Field(default=12.0, ge=1, le=60)
    max_per_track: int = Field(default=20, ge=1)


class Crop(Section):
    mode: CropMode = "steady"
    margin: float = Field(default=0.1, ge=0, le=2)
