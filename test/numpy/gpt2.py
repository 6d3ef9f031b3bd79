"""Checks the logits of examples/gpt2.c.

gpt2.py PROGRAM          against NumPy, on a small model that this makes
gpt2.py PROGRAM FOLDER   against the transformers library, on a published model
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HEAD, COUNT = 64, 6


def small_model(features=128, layers=2, words=97, places=16):
    shapes = {"wte.weight": (words, features), "wpe.weight": (places, features)}
    parts = {"ln_f": (features,)}
    for i in range(layers):
        parts |= {f"h.{i}.ln_{j}": (features,) for j in (1, 2)}
        sizes = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
        parts |= {f"h.{i}.{name}": (a * features, b * features) for name, (a, b) in sizes.items()}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    random = np.random.default_rng(1)
    return {name: random.normal(0, 0.3 if len(s) == 2 else 1, s).astype("<f4") for name, s in shapes.items()}


def write_safetensors(path, model):
    header, at = {}, 0
    for name, x in model.items():
        header[name] = {"dtype": "F32", "shape": x.shape, "data_offsets": [at, at + x.nbytes]}
        at += x.nbytes
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + b"".join(x.tobytes() for x in model.values()))


def numpy_logits(model, tokens):
    def linear(name, x):
        return x @ model[f"{name}.weight"] + model[f"{name}.bias"]

    def normalised(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * model[f"{name}.weight"] + model[f"{name}.bias"]

    n = len(tokens)
    x = model["wte.weight"][tokens].astype(float) + model["wpe.weight"][:n]
    for h in (name.removesuffix(".ln_1.bias") for name in model if name.endswith(".ln_1.bias")):
        q, k, v = (
            linear(f"{h}.attn.c_attn", normalised(f"{h}.ln_1", x))
            .reshape(n, 3, -1, HEAD)
            .transpose(1, 2, 0, 3)
        )
        scores = np.where(np.tri(n), q @ k.swapaxes(1, 2) / np.sqrt(HEAD), -np.inf)
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        heads = weights / weights.sum(-1, keepdims=True) @ v
        x = x + linear(f"{h}.attn.c_proj", heads.swapaxes(0, 1).reshape(n, -1))
        wide = linear(f"{h}.mlp.c_fc", normalised(f"{h}.ln_2", x))
        gelu = wide * (1 + np.tanh(np.sqrt(2 / np.pi) * (wide + 0.044715 * wide**3))) / 2
        x = x + linear(f"{h}.mlp.c_proj", gelu)
    return normalised("ln_f", x) @ model["wte.weight"].T


def transformers_logits(folder, tokens):
    import torch
    from transformers import GPT2LMHeadModel

    with torch.no_grad():
        return GPT2LMHeadModel.from_pretrained(folder)(torch.tensor([tokens])).logits[0].numpy()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        published, saved = sys.argv[2:], Path(scratch, "logits.npy")
        model = None if published else small_model()
        if model:
            write_safetensors(Path(scratch, "model.safetensors"), model)
        prompt = [15496, 11, 616, 1438, 318] if published else [5, 96, 0, 41]
        command = [sys.argv[1], "--logits", saved, *(published or [scratch]), str(COUNT)]
        printed = subprocess.run([*command, *map(str, prompt)], check=True, stdout=subprocess.PIPE).stdout
        chosen, ours = list(map(int, printed.split())), np.load(saved).T
        for bad in (["60000"], ["1"] * 1025):
            refused = subprocess.run([*command, *bad], capture_output=True, text=True)
            assert refused.returncode == 1 and "the model takes up to" in refused.stderr, refused
    tokens = (prompt + chosen)[:-1]
    theirs = (transformers_logits(published[0], tokens) if published else numpy_logits(model, tokens))[
        -COUNT:
    ]
    error = np.abs(ours - theirs).max() / np.abs(theirs).max()
    print(f"tokens {chosen}; the logits differ by at most {error:.1e} of the largest")
    assert chosen == list(theirs.argmax(1)) and error < 1e-5


if __name__ == "__main__":
    main()
