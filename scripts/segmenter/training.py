"""The training loop."""

from __future__ import annotations

from collections import defaultdict, deque

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from scripts.segmenter.examples import Example, Examples
from scripts.segmenter.model import Segmenter

_BATCH = 32
_COOLING = 0.3


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal for each layer (Jordan et al., 2024). PyTorch's own takes no convolutions."""

    def __init__(self, weights: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.08)
                update = weight.grad.lerp(momentum, 0.92).flatten(1)
                update = update / (update.norm() + 1e-9)
                for _ in range(4):  # Newton-Schulz
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.view(weight.shape), alpha=group["lr"])


def _overlap(mask: Tensor, target: Tensor, beyond: Tensor | float = 0.0) -> Tensor:
    shared = (mask * target).sum((1, 2, 3))
    return shared / ((mask + target).sum((1, 2, 3)) - shared + beyond + 1)


class Trainer:
    """`average` is a moving average of the weights, which is what is kept."""

    def __init__(self, scenes: np.ndarray, seed: int) -> None:
        torch.manual_seed(seed)
        self._examples = Examples(np.random.default_rng(seed), scenes)
        self._network = network = Segmenter().to(memory_format=torch.channels_last)
        self.average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
        hidden = [weight for weight in network.parameters() if weight.ndim == 4 and len(weight) > 4]
        others = [weight for weight in network.parameters() if weight.ndim < 4 or len(weight) <= 4]
        self._optimisers = Muon(hidden, 0.01, 0.02), torch.optim.AdamW(others, 0.004, weight_decay=0, fused=True)
        # An example costs as much to make as to learn, so each is shown again later, mirrored.
        self._echoes: deque[list[Example]] = deque(maxlen=200)
        self._overlaps: dict[str, list[float]] = defaultdict(list)
        self.steps_done = 0

    def step(self, steps: int) -> None:
        """One of `steps`. The learning rate is level until the last part of them, and then falls to nothing."""
        fresh = [self._examples.make() for _ in range(_BATCH // 2)]
        self._echoes.append([e._replace(inputs=e.inputs[..., ::-1], target=e.target[:, ::-1]) for e in fresh])
        inputs, targets, beyond, _ = zip(*fresh, *self._echoes[0], strict=True)
        target = torch.from_numpy(np.array(targets))[:, None]
        odds, quality = self._network(torch.from_numpy(np.array(inputs)).contiguous(memory_format=torch.channels_last))
        mask = odds.sigmoid()
        reached = _overlap((mask > 0.5).float(), (target > 0.5).float(), torch.tensor(beyond))
        loss = 3 * functional.binary_cross_entropy_with_logits(odds, target) - _overlap(mask, target).mean()
        loss = loss + 0.5 * functional.binary_cross_entropy_with_logits(quality.flatten(), reached)
        self._network.zero_grad()
        loss.backward()
        rate = min((self.steps_done + 1) / 50, 1, (1 - self.steps_done / steps) / _COOLING)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate * optimiser.defaults["lr"]
            optimiser.step()
        self.steps_done += 1
        if self.steps_done % 10 == 0:
            self.average.update_parameters(self._network)
        for example, answer, overlap in zip(fresh, mask.detach().numpy(), reached.tolist(), strict=False):
            self._examples.review(example.task, np.ascontiguousarray(answer[0]))
            self._overlaps[example.task.prompt.kind if example.task.prompt else "tracking"].append(overlap)

    def report(self) -> str:
        """The mean overlap on new examples of each kind since the last report."""
        means = [f"{kind} {np.mean(values):.3f}" for kind, values in sorted(self._overlaps.items())]
        self._overlaps.clear()
        return f"step {self.steps_done}: {', '.join(means)}"
