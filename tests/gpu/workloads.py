"""What the tests and the benchmark run under --run: python workloads.py NAME [ARGUMENT...]."""

import hashlib
import os
import sys
import time

LAUNCHES = 500
EXTENSION_KERNEL = """
__global__ void double_all(float *values) { values[threadIdx.x] *= 2; }
void start(float *values, int count) { double_all<<<1, count>>>(values); }"""
EXTENSION_OPERATOR = """
#include <ATen/core/Tensor.h>
#include <cuda_runtime.h>
#include <torch/library.h>
void start(float *values, int count);
static void twice(at::Tensor values, bool checked) {
    start(values.data_ptr<float>(), values.numel());
    if (checked) {
        cudaError_t error = cudaGetLastError();
        TORCH_CHECK(!error, cudaGetErrorString(error));
    }
}
TORCH_LIBRARY(turing, library) { library.def("twice", twice); }"""


def show(name, array):
    print(name, hashlib.sha256(array.tobytes()).hexdigest())


def pytorch():
    """Uses cuDNN, cuBLAS, cuFFT, cuSOLVER, cuSPARSE, NVRTC and PyTorch's own kernels."""
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    import torch
    from torch import nn

    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    torch.set_default_device("cuda")
    model = nn.Sequential(
        nn.Conv2d(3, 16, 3, padding=1),
        nn.BatchNorm2d(16),
        nn.Flatten(2),
        nn.TransformerEncoderLayer(256, 4, batch_first=True),
    )
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(10):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            model(torch.randn(8, 3, 16, 16)).float().square().mean().backward()
        optimizer.step()
    matrix = torch.randn(256, 256)
    results = {
        "weights": nn.utils.parameters_to_vector(model.parameters()),
        "product": matrix @ matrix,
        "fft": torch.fft.fft2(matrix),
        "inverse": torch.linalg.inv(matrix),
        "sparse": torch.eye(256).to_sparse_csr() @ matrix,
        "sorted": matrix.flatten().sort().values,
        "compiled": torch.special.bessel_j0(matrix),
        "lstm": nn.LSTM(256, 64)(matrix)[0],
    }
    for name, result in results.items():
        show(name, result.detach().cpu().numpy())


def cupy():
    import cupy

    matrix = cupy.random.default_rng(1).random((256, 256))
    show("cupy", cupy.sort(cupy.tanh(matrix @ matrix / 99)).sum(axis=0).get())


def jax():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    assert jax.default_backend() == "gpu"
    function = jax.jit(lambda x: jax.numpy.sort(jax.numpy.tanh(x) * jax.numpy.array([1, 2, 3])))
    show("jax", jax.device_get(function(jax.random.normal(jax.random.key(1), (256, 3)))))


def triton(capability=None):
    """With a capability, such as 75, the kernel is compiled for that and not for the GPU."""
    import torch
    import triton
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    globals()["tl"] = tl

    @triton.jit
    def count_up(values):
        tl.store(values + tl.arange(0, 32), tl.arange(0, 32))

    values = torch.zeros(32, dtype=torch.int32, device="cuda")
    if capability:
        source = triton.compiler.ASTSource(count_up, {"values": "*i32"})
        count_up = triton.compile(source, target=GPUTarget("cuda", int(capability), 32))
    count_up[(1, 1, 1)](values)
    show("triton", values.cpu().numpy())


def build_extension(directory):
    os.environ["TORCH_CUDA_ARCH_LIST"] = "7.5"
    from torch.utils.cpp_extension import load_inline

    load_inline(
        "turing",
        EXTENSION_OPERATOR,
        EXTENSION_KERNEL,
        build_directory=directory,
        is_python_module=False,
        no_implicit_headers=True,
    )


def use_extension(library, checking):
    import torch

    torch.ops.load_library(library)
    values = torch.ones(32, device="cuda")
    torch.ops.turing.twice(values, checking == "checked")
    print((values + 1).sum().item())


def first_result():
    import torch

    print(torch.ones(8, device="cuda").sum().item(), flush=True)


def launches():
    """For each line of input, prints the seconds for one of many small launches."""
    import torch

    value = torch.zeros(1, device="cuda")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for _ in sys.stdin:
        # The GPU has to come back from another process first.
        value.neg_().item()
        start = time.perf_counter()
        for _ in range(LAUNCHES):
            value.neg_()
        torch.cuda.synchronize()
        print((time.perf_counter() - start) / LAUNCHES, flush=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
