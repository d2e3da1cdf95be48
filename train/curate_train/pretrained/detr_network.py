"""The layers of DETR with a ResNet-50 (Carion et al., 2020), for pictures of any size."""

from pathlib import Path

from curate_train.backend import keras
from curate_train.pretrained.published import Published, Tensor, normalised

RESNET = "model.backbone.conv_encoder.model"
BLOCKS_BY_STAGE = (3, 4, 6, 3)
LAYERS = 6
HEADS = 8
WIDTH = 256


def _bottleneck(weights: Published, x: Tensor, name: str, stride: int, widens: bool) -> Tensor:
    y = weights.conv(x, f"{name}.conv1", norm=f"{name}.bn1", relu=True)
    y = weights.conv(y, f"{name}.conv2", norm=f"{name}.bn2", stride=stride, relu=True)
    y = weights.conv(y, f"{name}.conv3", norm=f"{name}.bn3")
    if widens:
        x = weights.conv(x, f"{name}.downsample.0", norm=f"{name}.downsample.1", stride=stride)
    return keras.ops.relu(x + y)


def _resnet(weights: Published, x: Tensor) -> Tensor:
    x = weights.conv(x, f"{RESNET}.conv1", norm=f"{RESNET}.bn1", stride=2, relu=True)
    # After a ReLU nothing is below zero, so zeros pad a maximum correctly.
    x = keras.layers.MaxPooling2D(3, 2)(keras.layers.ZeroPadding2D(1)(x))
    for stage, blocks in enumerate(BLOCKS_BY_STAGE, start=1):
        for block in range(blocks):
            stride = 2 if block == 0 and stage > 1 else 1
            x = _bottleneck(weights, x, f"{RESNET}.layer{stage}.{block}", stride, widens=block == 0)
    return x


def _attend(weights: Published, name: str, x: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    return weights.layer_norm(x + weights.attention(query, key, value, name, HEADS), f"{name}_layer_norm")


def _feed_forward(weights: Published, name: str, x: Tensor) -> Tensor:
    y = weights.dense(weights.dense(x, f"{name}.fc1", "relu"), f"{name}.fc2")
    return weights.layer_norm(x + y, f"{name}.final_layer_norm")


def build_detr(path: Path) -> keras.Model:
    """Pixels and their cells' positions in; logits (N, 100, 92) and boxes as centre and size out."""
    weights = Published(path)
    pixels = keras.Input((None, None, 3), dtype="uint8", name="pixels")
    positions = keras.Input((None, WIDTH), batch_size=1, name="positions")

    cells = weights.conv(_resnet(weights, normalised(pixels)), "model.input_projection")
    memory = keras.layers.Reshape((-1, WIDTH))(cells)
    for layer in range(LAYERS):
        name = f"model.encoder.layers.{layer}"
        placed = memory + positions
        memory = _attend(weights, f"{name}.self_attn", memory, placed, placed, memory)
        memory = _feed_forward(weights, name, memory)

    queries = weights["model.query_position_embeddings.weight"][None]
    placed_memory = memory + positions
    x = keras.ops.repeat(keras.ops.zeros_like(memory[:, :1]), queries.shape[1], axis=1)
    for layer in range(LAYERS):
        name = f"model.decoder.layers.{layer}"
        placed = x + queries
        x = _attend(weights, f"{name}.self_attn", x, placed, placed, x)
        x = _attend(weights, f"{name}.encoder_attn", x, x + queries, placed_memory, memory)
        x = _feed_forward(weights, name, x)
    x = weights.layer_norm(x, "model.decoder.layernorm")

    boxes = x
    for layer, activation in enumerate(("relu", "relu", "sigmoid")):
        boxes = weights.dense(boxes, f"bbox_predictor.layers.{layer}", activation)
    return keras.Model([pixels, positions], [weights.dense(x, "class_labels_classifier"), boxes])
