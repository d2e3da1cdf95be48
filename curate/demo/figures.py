"""Actors, and the capsules that make their bodies and guns. Points are (ahead, up, left) until placed."""

from dataclasses import dataclass

import numpy as np

from curate.demo.painting import Capsule, Colour, Vector

AHEAD, UP, LEFT = np.eye(3)
DARK = (34, 32, 38)
SKINS = [(250, 205, 172), (150, 100, 70), (228, 176, 134), (112, 74, 54), (204, 148, 106)]
HAIRS = [(42, 34, 32), (104, 66, 38), (220, 180, 96), (28, 26, 30), (164, 76, 40), (170, 168, 166)]
SHIRTS = [
    (222, 58, 52), (44, 116, 222), (250, 196, 48), (34, 166, 150), (246, 244, 238), (148, 84, 200),
    (250, 128, 40), (240, 116, 164), (56, 60, 74),
]  # fmt: skip
TROUSERS = [(54, 80, 134), (48, 50, 60), (150, 124, 88), (78, 92, 66), (92, 126, 172), (98, 62, 54)]


@dataclass(frozen=True)
class Actor:
    stature: float
    girth: float
    skin: Colour
    hair: Colour
    shirt: Colour
    trousers: Colour
    shoes: Colour
    long_hair: bool
    long_sleeves: bool
    shorts: bool


def cast(actor: int, role: int) -> Actor:
    """An actor (role 0) or one of the extras who appear only with that actor, in another shirt."""
    rng = np.random.default_rng([actor, role])
    return Actor(
        stature=rng.uniform(0.95, 1.04),
        girth=rng.uniform(0.92, 1.16),
        skin=SKINS[(actor + 2 * role) % len(SKINS)],
        hair=HAIRS[rng.integers(len(HAIRS))],
        shirt=SHIRTS[(actor + 4 * role) % len(SHIRTS)],
        trousers=TROUSERS[rng.integers(len(TROUSERS))],
        shoes=DARK if rng.random() < 0.5 else (240, 240, 240),
        long_hair=rng.random() < 0.4,
        long_sleeves=rng.random() < 0.4,
        shorts=rng.random() < 0.25,
    )


def _unit(vector: Vector) -> Vector:
    return vector / (vector @ vector) ** 0.5


def _limb(root: Vector, target: Vector, bone_m: float, bend: Vector) -> tuple[Vector, Vector]:
    """The middle joint and the tip of two equal bones that reach for the target and bend towards `bend`."""
    direction = _unit(target - root)
    half = min(float((target - root) @ direction) / 2, bone_m * 0.995)
    outward = _unit(bend - direction * (bend @ direction))
    return root + direction * half + outward * (bone_m**2 - half**2) ** 0.5, root + direction * 2 * half


def _head(actor: Actor, neck: Vector, tilt: float) -> list[Capsule]:
    axes = np.array([(np.cos(tilt), -np.sin(tilt), 0), (np.sin(tilt), np.cos(tilt), 0), LEFT])
    features = [
        ((0, 0, 0), (0.01, 0.12, 0), 0.06, 0.052, actor.skin),
        ((0.02, 0.185, 0), (0.045, 0.125, 0), 0.094, 0.07, actor.skin),
        ((0.115, 0.17, 0), (0.125, 0.148, 0), 0.01, 0.016, actor.skin),
        ((0.099, 0.183, 0.036), (0.1, 0.178, 0.036), 0.011, 0.011, DARK),
        ((0.099, 0.183, -0.036), (0.1, 0.178, -0.036), 0.011, 0.011, DARK),
        ((0.11, 0.112, 0.018), (0.11, 0.112, -0.018), 0.008, 0.008, (150, 66, 62)),
        ((0, 0.215, 0), (-0.025, 0.18, 0), 0.101, 0.09, actor.hair),
    ]
    if actor.long_hair:
        features.append(((-0.03, 0.18, 0), (-0.08, 0.02, 0), 0.092, 0.062, actor.hair))
    return [Capsule(neck + a @ axes, neck + b @ axes, ra, rb, colour) for a, b, ra, rb, colour in features]


def _neck(pose: Vector) -> Vector:
    return pose[0] + 0.52 * (np.sin(pose[1, 0]) * AHEAD + np.cos(pose[1, 0]) * UP)


def body(actor: Actor, pose: Vector) -> list[Capsule]:
    """The clothed figure in the pose."""
    hips, (lean, turn, nod), neck, girth = pose[0], pose[1], _neck(pose), actor.girth
    spine, across = _unit(neck - hips), np.cos(turn) * LEFT + np.sin(turn) * AHEAD
    chest, waist = neck - 0.11 * spine, hips + 0.12 * spine
    capsules = [
        *_head(actor, neck - 0.03 * spine, lean / 2 + nod),
        Capsule(chest, waist, 0.12 * girth, 0.108 * girth, actor.shirt, 0.125 * girth * across),
        Capsule(hips + 0.03 * spine, hips, 0.108 * girth, 0.112 * girth, actor.trousers, 0.125 * LEFT),
    ]
    for side, hand, foot in ((1, pose[2], pose[4]), (-1, pose[3], pose[5])):
        shoulder, hip = neck - 0.065 * spine + side * 0.175 * across, hips + side * 0.085 * LEFT
        elbow, wrist = _limb(shoulder, neck + hand, 0.275, np.array([-0.5, -1, side * 0.35]))
        knee, ankle = _limb(hip, foot, 0.435, np.array([1, 0.5, side * 0.1]))
        shin = _unit(ankle - knee)
        toes = AHEAD if ankle[1] < 0.11 else np.array([-shin[1], shin[0], 0])
        cuff = elbow if actor.long_sleeves else (shoulder + elbow) / 2
        forearm = actor.shirt if actor.long_sleeves else actor.skin
        calf = (0.056, 0.036, actor.skin) if actor.shorts else (0.064 * girth, 0.046, actor.trousers)
        capsules += [
            Capsule(shoulder, cuff, 0.06 * girth, 0.052 * girth, actor.shirt),
            Capsule(cuff, elbow, 0.046 * girth, 0.042 * girth, forearm),
            Capsule(elbow, wrist, 0.044 * girth, 0.03, forearm),
            Capsule(wrist, wrist + 0.05 * _unit(wrist - elbow), 0.034, 0.042, actor.skin),
            Capsule(hip, knee, 0.088 * girth, 0.064 * girth, actor.trousers),
            Capsule(knee, ankle, *calf),
            Capsule(ankle + 0.03 * shin, ankle + 0.04 * shin + 0.15 * toes, 0.05, 0.038, actor.shoes),
        ]
    return capsules


def gun(pose: Vector, *, firing: bool) -> list[Capsule]:
    """A pistol in the right hand, larger than life so that it shows in a crop."""
    grip = _neck(pose) + pose[3] + 0.03 * AHEAD
    barrel = _unit(AHEAD + UP * 3 * (pose[3, 1]))
    breech = grip + 0.07 * UP
    muzzle = breech + 0.18 * barrel
    capsules = [
        Capsule(breech - 0.03 * barrel, muzzle, 0.03, 0.026, DARK),
        Capsule(breech + 0.02 * barrel, grip - 0.07 * UP, 0.027, 0.027, DARK),
    ]
    if firing:
        flash = muzzle + 0.04 * barrel
        for spark in (0.14 * barrel, 0.06 * barrel + 0.1 * UP, 0.06 * barrel - 0.1 * UP):
            # Brighter than white, so that shading leaves it glowing.
            capsules.append(Capsule(flash, flash + spark, 0.042, 0.006, (400, 230, 50)))
    return capsules


def placed(capsules: list[Capsule], position: Vector, heading: float, scale: float = 1) -> list[Capsule]:
    """The capsules in the world. Heading 0 faces along x, and a quarter turn faces along z."""
    cos, sin = np.cos(heading), np.sin(heading)
    axes = scale * np.array([(cos, 0, sin), UP, (-sin, 0, cos)])
    vectors = np.array([(capsule.start, capsule.end, capsule.breadth) for capsule in capsules]) @ axes
    vectors[:, :2] += position
    return [
        Capsule(start, end, old.start_radius * scale, old.end_radius * scale, old.colour, breadth)
        for old, (start, end, breadth) in zip(capsules, vectors, strict=True)
    ]
