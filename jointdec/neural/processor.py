"""What makes training fast on the processor at hand."""

import ctypes
import platform
from functools import cache

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@cache
def product_type(device: torch.device) -> torch.dtype:
    """The type in which training multiplies matrices. The weights themselves stay in float32.

    A CPU without instructions for bfloat16 would emulate it, far more slowly than float32.
    """
    has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.bfloat16 if device.type == "cpu" and has_bfloat16() else torch.float32


def fast_products(device: torch.device) -> torch.autocast:
    """Within this, layers multiply in the `product_type`."""
    return torch.autocast("cpu", torch.bfloat16, enabled=product_type(device) == torch.bfloat16)


def keep_freed_memory() -> None:
    """Otherwise glibc returns each update's tensors to the kernel, and the next faults them in."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
