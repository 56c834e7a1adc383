"""Beam search, for all objects at once."""

import torch

from refer_nodes.captioning.decoder import END, Memory, TopDownDecoder

_HOPELESS = 6.0  # a beam this far behind its object's best, in log probability, is dropped


@torch.inference_mode()
def beam_search(
    decoder: TopDownDecoder, memory: Memory, width: int, longest: int
) -> list[list[tuple[list[int], float]]]:
    """For each object, its captions' tokens and log probabilities, best first. One may be cut off at `longest`."""
    count, device = len(memory.summary), memory.summary.device
    token, state = (part.repeat_interleave(width, dim=0) for part in decoder.start(memory))
    scores = torch.full((count, width), -torch.inf, device=device)
    scores[:, 0] = 0
    history = token.new_empty(count * width, 0)
    ended = torch.zeros_like(token, dtype=torch.bool)
    for _ in range(longest):
        going = (~ended & scores.flatten().isfinite()).nonzero()[:, 0]
        stepped, state[going] = decoder.step(memory[going // width], token[going], state[going])
        following = stepped.new_full((len(token), stepped.shape[1]), -torch.inf)
        following[going], following[ended, END] = stepped, 0
        scores, choice = (scores.view(-1, 1) + following).view(count, -1).topk(width)
        scores = scores.masked_fill(scores < scores[:, :1] - _HOPELESS, -torch.inf)
        parent = (choice // following.shape[1] + torch.arange(count, device=device)[:, None] * width).flatten()
        token = (choice % following.shape[1]).flatten()
        state, history, ended = state[parent], torch.cat([history[parent], token[:, None]], dim=1), token == END
        if (ended | scores.flatten().isinf()).all():
            break
    beams = zip(history.view(count, width, -1).tolist(), scores.tolist(), strict=True)
    return [
        [(tokens[: [*tokens, END].index(END)], score) for tokens, score in zip(*beam, strict=True) if score > -1e3]
        for beam in beams
    ]
