"""A small convolutional network, in TensorFlow 1's sessions or TensorFlow 2's functions."""

import os
from typing import Any, List, Tuple

import numpy
import tensorflow as tf

from envbuild.payload.measure import HALF_STEPS, Facts, TrainingJob, half_precision, synthetic_images, timed_steps

RATE = 0.05
_BOOKKEEPING = ("Const", "NoOp", "Identity", "Placeholder", "Shape", "ShapeN", "VariableV2", "GeOp")


def _initial_weights() -> List[Any]:
    random = numpy.random.RandomState(1)
    return [
        random.normal(0, scale, shape).astype("float32") for scale, shape in ((0.3, (3, 3, 1, 8)), (0.02, (1152, 4)))
    ]


def _loss(images: Any, labels: Any, weights: List[Any], dtype: Any) -> Any:
    kernel, dense = (tf.cast(weight, dtype) for weight in weights)
    features = tf.nn.relu(tf.nn.conv2d(tf.cast(images, dtype), kernel, [1, 1, 1, 1], "SAME"))
    logits = tf.cast(tf.matmul(tf.reshape(features, [-1, 1152]), dense), tf.float32)
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


def card_count(device: str) -> int:
    """0 for an adapter's cards, which TensorFlow does not list."""
    if not hasattr(getattr(tf, "config", None), "experimental"):  # before 1.14
        return int(bool(device == "GPU" and tf.test.is_gpu_available()))
    return len(tf.config.experimental.list_physical_devices(device))


def train(job: TrainingJob) -> Facts:
    facts = _in_session(job) if tf.__version__.startswith("1.") else _in_function(job)
    builds = (name for name in ("cuda", "rocm") if getattr(tf.test, "is_built_with_" + name, bool)())
    return dict(facts, builds=list(builds))


def _same(first: List[Any], second: List[Any]) -> bool:
    return all(numpy.array_equal(one, other) for one, other in zip(first, second))


def _in_session(job: TrainingJob) -> Facts:
    v1 = getattr(tf.compat, "v1", tf)
    pixels, answers = synthetic_images()
    config = v1.ConfigProto(allow_soft_placement=True, device_count={} if job.on_device else {"GPU": 0})
    configure = job.hook("configure")
    if configure:
        configure(config)
    # Placeholders, or the optimizer would fold the convolution's input away.
    images, labels = v1.placeholder(tf.float32, pixels.shape), v1.placeholder(tf.int32, answers.shape)
    feed = {images: pixels, labels: answers}
    with tf.device("/{}:0".format(job.probe["device"]) if job.on_device and not configure else None):
        weights = [tf.Variable(values) for values in _initial_weights()]
        losses = [_loss(images, labels, weights, dtype) for dtype in (tf.float32, tf.float16)]
        full, half = ([loss, v1.train.GradientDescentOptimizer(RATE).minimize(loss)] for loss in losses)
    saver, initialize = v1.train.Saver(), v1.global_variables_initializer()
    with v1.Session(config=config) as session:
        session.run(initialize)
        facts = timed_steps(lambda: float(session.run(full, feed)[0]))
        trace = v1.RunMetadata()
        session.run(full, feed, options=v1.RunOptions(output_partition_graphs=True), run_metadata=trace)
        nodes = [node for graph in trace.partition_graphs for node in graph.node]
        trained = session.run(weights)
        checkpoint = saver.save(session, os.path.join(job.folder, "model"), write_meta_graph=False)
        session.run(initialize)
        saver.restore(session, checkpoint)
        facts.update(
            weights_changed=not any(_same([one], [other]) for one, other in zip(trained, _initial_weights())),
            checkpoint=_same(session.run(weights), trained),
            # An adapter that takes the whole graph leaves no convolution for TensorFlow to place.
            placement=sorted({node.device for node in nodes if "Conv2D" in node.op}),
            placement_expected=not configure,
            on_cpu=sorted({node.op for node in nodes if "CPU" in node.device and _computes(node.op)}),
        )
        facts.update(half_precision(job, lambda: [float(session.run(half, feed)[0]) for _ in range(HALF_STEPS)]))
    return facts


def _computes(operator: str) -> bool:
    return not operator.startswith("_") and operator not in _BOOKKEEPING


def _in_function(job: TrainingJob) -> Facts:
    open_device = job.hook("open")
    if open_device:
        open_device()
    elif not job.on_device:
        tf.config.experimental.set_visible_devices([], "GPU")
    tf.config.set_soft_device_placement(bool(open_device))  # so that a missing kernel is an error
    with tf.device(None if open_device else "/{}:0".format(job.probe["device"] if job.on_device else "CPU")):
        images, labels = (tf.identity(array) for array in synthetic_images())
        weights = [tf.Variable(values) for values in _initial_weights()]

        def descend(dtype: Any) -> Tuple[Any, Any]:
            with tf.GradientTape() as tape:
                loss = _loss(images, labels, weights, dtype)
            gradients = tape.gradient(loss, weights)
            for weight, gradient in zip(weights, gradients):
                weight.assign_sub(RATE * gradient)
            return loss, gradients[0]

        step = tf.function(descend)
        facts = timed_steps(lambda: float(step(tf.float32)[0]))
        placement = {weights[0].device}
        if not open_device:  # an adapter hands a function's results back as host tensors
            placement.add(step(tf.float32)[1].backing_device)
        trained = [weight.numpy() for weight in weights]
        facts.update(half_precision(job, lambda: [float(step(tf.float16)[0]) for _ in range(HALF_STEPS)]))
    tf.config.set_soft_device_placement(True)
    saved = [weight.numpy() for weight in weights]
    checkpoint = tf.train.Checkpoint(weights=weights)
    path = checkpoint.save(os.path.join(job.folder, "model"))
    for weight in weights:
        weight.assign(tf.zeros_like(weight))
    checkpoint.restore(path)
    facts.update(
        weights_changed=not any(_same([one], [other]) for one, other in zip(trained, _initial_weights())),
        checkpoint=_same([weight.numpy() for weight in weights], saved),
        placement=sorted(placement),
    )
    return facts
