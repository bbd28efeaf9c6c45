"""Steps of a few milliseconds that return when the GPU is done. The weights are random."""

from __future__ import annotations

import copy
import importlib
import os
import random
import time
from collections.abc import Callable
from typing import Any

Step = Callable[[], None]
NAMES = ("matrix products", "training step", "token generation")


def waiting(torch: Any, launch: Step) -> Step:
    def step() -> None:
        launch()
        torch.cuda.synchronize()

    return step


def graphed(torch: Any, launch: Step) -> Step:
    """Replayed as a CUDA graph, a step does not wait on the CPU, so it draws an even power."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        for _ in range(3):
            launch()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        launch()
    graph.source = launch  # keeps alive the tensors that the graph reads

    def step() -> None:
        graph.replay()
        torch.cuda.synchronize()
        # Steps of one exact length beat against the card's own sampling, even in its counter.
        end_s = time.monotonic() + random.uniform(0, 0.0002)
        while time.monotonic() < end_s:
            pass

    return step


def multiplying(torch: Any, rows: int, size: int, count: int) -> Step:
    left, right = (torch.randn(n, size, dtype=torch.float16) for n in (rows, size))
    product = left @ right

    def multiply() -> None:
        for _ in range(count):
            torch.mm(left, right, out=product)

    return multiply


def training(torch: Any, transformers: Any, dtype: Any) -> Step:
    config = transformers.GPT2Config(n_layer=2, vocab_size=8192)
    model = transformers.GPT2LMHeadModel(config).to(dtype)
    optimiser, batch = torch.optim.SGD(model.parameters(), lr=1e-5), torch.randint(8192, (4, 128))

    def train() -> None:
        model(batch, labels=batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return train


def generating(torch: Any, transformers: Any) -> Step:
    """The token after a prompt of 32, for four sequences."""
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).half().eval()
    model.requires_grad_(False)
    prompt, cache = torch.randint(8192, (4, 32)), transformers.DynamicCache()
    model(prompt, past_key_values=cache)

    def generate() -> None:
        past = copy.copy(cache)
        past.layers = [copy.copy(layer) for layer in cache.layers]
        model(prompt[:, :1], past_key_values=past).logits.argmax()

    return generate


def real() -> tuple[dict[str, Step], dict[str, Step]]:
    """The steps as PyTorch runs them, and as graphs of a size that stays under the power cap."""
    torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    torch.set_default_device("cuda")
    generate = generating(torch, transformers)
    eager = multiplying(torch, 1024, 1024, 200), training(torch, transformers, torch.float32)
    even = multiplying(torch, 16, 8192, 20), training(torch, transformers, torch.bfloat16)
    steps = {name: waiting(torch, launch) for name, launch in zip(NAMES, (*eager, generate))}
    for step in steps.values():
        step()
    return steps, {name: graphed(torch, launch) for name, launch in zip(NAMES, (*even, generate))}


def simulated() -> dict[str, Step]:
    """For a rehearsal on tests/drivers/fake_nvml.c."""

    def drawing(watts: float) -> Step:
        def step() -> None:
            with open(os.environ["FAKE_NVML_LOAD"], "a") as load:
                now_s = time.clock_gettime(time.CLOCK_BOOTTIME)
                load.write(f"{now_s} {watts}\n{now_s + 0.005} 100\n")
            time.sleep(0.005)

        return step

    return {f"simulated {watts} W": drawing(watts) for watts in (450, 300, 150)}
