"""Prints, as JSON, a hash of the result of each PyTorch workload and the libraries in use."""

import hashlib
import json
import os
import sys
from pathlib import Path

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch  # noqa: E402
from torch import nn  # noqa: E402
from torch.nn import functional  # noqa: E402
from torch.nn.attention import SDPBackend, sdpa_kernel  # noqa: E402


def matrix(rows=256, columns=256, dtype=torch.float32):
    return torch.randn(rows, columns, dtype=dtype)


def attention(backend, dtype):
    query, key, value = torch.randn(3, 2, 4, 256, 64, dtype=dtype)
    with sdpa_kernel(backend):
        return functional.scaled_dot_product_attention(query, key, value, is_causal=True)


def train(model, batch, optimizer=torch.optim.SGD, **settings):
    steps = optimizer(model.parameters(), lr=0.01, **settings)
    for _ in range(3):
        steps.zero_grad()
        output = model(batch)
        (output[0] if isinstance(output, tuple) else output).square().mean().backward()
        steps.step()
    return list(model.parameters())


def convolutions():
    layers = nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)
    return train(nn.Sequential(*layers, nn.Conv2d(16, 16, 3, groups=16)), torch.randn(8, 3, 32, 32))


def transformer():
    layer = nn.TransformerEncoderLayer(64, 4, 128, batch_first=True)
    return train(layer, torch.randn(4, 32, 64), torch.optim.AdamW, fused=True)


def rowwise_fp8():
    left, right = (matrix().to(torch.float8_e4m3fn) for _ in range(2))
    scales = torch.rand(256, 1), torch.rand(1, 256)
    return torch._scaled_mm(left, right.t(), *scales, out_dtype=torch.bfloat16)


def factorizations():
    square = matrix(64, 64, torch.float64)
    positive = square @ square.T + torch.eye(64)
    return [torch.linalg.cholesky(positive), *torch.linalg.qr(square), square.inverse()]


WORKLOADS = {
    "elementwise": lambda: (matrix().sin() * matrix().exp()).tanh().erf(),
    "reductions": lambda: [matrix().sum(0), matrix().std(), matrix().argmax(1), matrix().norm()],
    "matrix products": lambda: [
        matrix(dtype=dtype) @ matrix(dtype=dtype)
        for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64)
    ],
    "sort": lambda: torch.randn(1 << 20).sort(stable=True),
    "top k": lambda: matrix().topk(10),
    "scan": lambda: torch.randint(100, (1 << 20,)).cumsum(0),
    "unique": lambda: torch.randint(1000, (100000,)).unique(return_counts=True),
    "indexing": lambda: [matrix()[torch.randperm(256)], (matrix() > 1).nonzero()],
    "random numbers": lambda: [torch.poisson(matrix().abs()), matrix().abs().multinomial(1)],
    "softmax": lambda: [matrix().softmax(1), matrix(dtype=torch.bfloat16).log_softmax(0)],
    "normalization": lambda: [
        functional.layer_norm(matrix(), (256,)),
        functional.group_norm(matrix(), 8),
    ],
    "interpolation": lambda: functional.interpolate(matrix()[None, None], 300, mode="bicubic"),
    "fft": lambda: torch.view_as_real(torch.fft.rfft2(matrix())),
    "factorizations": factorizations,
    "sparse": lambda: (matrix().relu().to_sparse() + matrix().relu().to_sparse()).to_dense(),
    "flash attention": lambda: attention(SDPBackend.FLASH_ATTENTION, torch.bfloat16),
    "efficient attention": lambda: attention(SDPBackend.EFFICIENT_ATTENTION, torch.float32),
    "embedding training": lambda: train(nn.Embedding(100, 32), torch.randint(100, (512,))),
    "convolution training": convolutions,
    "lstm training": lambda: train(nn.LSTM(32, 64), torch.randn(16, 4, 32)),
    "transformer training": transformer,
    "row-wise fp8 product": rowwise_fp8,
}


def digest(workload):
    torch.manual_seed(1)
    try:
        result = workload()
    except RuntimeError as error:
        return f"error: {error}"
    hashed = hashlib.sha256()
    for tensor in [result] if isinstance(result, torch.Tensor) else result:
        hashed.update(bytes(tensor.detach().cpu().reshape(-1).view(torch.uint8).tolist()))
    return hashed.hexdigest()


torch.set_default_device(sys.argv[1])
torch.use_deterministic_algorithms(True)
results = {name: digest(workload) for name, workload in WORKLOADS.items()}
mapped = {word for word in Path("/proc/self/maps").read_text().split() if "libtorch_cuda" in word}
json.dump({"results": results, "libraries": sorted(mapped)}, sys.stdout)
