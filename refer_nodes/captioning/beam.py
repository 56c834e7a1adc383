"""Beam search, for all objects at once."""

import torch

from refer_nodes.captioning.network import Memory, RGBD2Cap

_END = 0


@torch.inference_mode()
def beam_search(network: RGBD2Cap, memory: Memory, width: int) -> list[list[tuple[list[int], float]]]:
    """For each object, the finished captions' tokens and log probabilities, best first."""
    count, device = len(memory.summary), memory.summary.device
    memory = memory[torch.arange(count, device=device).repeat_interleave(width)]
    token, state = network.start(memory)
    scores = torch.full((count, width), -torch.inf, device=device)
    scores[:, 0] = 0
    history = token.new_empty(count * width, 0)
    ended = torch.zeros_like(token, dtype=torch.bool)
    for _ in range(network.config.max_tokens):
        following, state = network.step(memory, token, state)
        following[ended] = -torch.inf
        following[ended, _END] = 0
        scores, choice = (scores.view(-1, 1) + following).view(count, -1).topk(width)
        parent = (choice // following.shape[1] + torch.arange(count, device=device)[:, None] * width).flatten()
        token = (choice % following.shape[1]).flatten()
        state, history, ended = state[parent], torch.cat([history[parent], token[:, None]], dim=1), token == _END
        if ended.all():
            break
    beams = zip(history.view(count, width, -1).tolist(), scores.tolist(), strict=True)
    return [
        [
            (tokens[: tokens.index(_END)], score)
            for tokens, score in zip(*beam, strict=True)
            if _END in tokens and score > -1e3
        ]
        for beam in beams
    ]
