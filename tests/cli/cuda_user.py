"""What the commands under --run do with the fake driver: the calls that CUDA's runtimes make."""

import struct
from ctypes import CDLL, CFUNCTYPE, addressof, byref, c_int, c_void_p, create_string_buffer, memset
from pathlib import Path

BINARY_IS_PRESERVED = 1
driver = CDLL("libcuda.so.1")
alive = []


def function(name, get_address=driver.cuGetProcAddress):
    address = c_void_p()
    assert get_address(name.encode(), byref(address)) == 0
    return CFUNCTYPE(c_int)(address.value)


def call(name, *arguments):
    """Runtimes ask cuGetProcAddress for itself, and that for all else."""
    return function(name, function("cuGetProcAddress"))(*arguments)


def address_in(library, word):
    """Loads a library, and finds the container that holds a word."""
    path = Path(library).resolve()
    CDLL(str(path))
    content = path.read_bytes()
    offset = content.rindex(b"\x50\xed\x55\xba", 0, content.index(word.encode()))
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, _, start = line.split()[:3]
        low, high = (int(end, 16) for end in span.split("-"))
        if line.endswith(str(path)) and 0 <= offset - int(start, 16) < high - low:
            return low + offset - int(start, 16)
    raise LookupError(word)


def wrapper_of(library, word):
    alive.append(
        create_string_buffer(struct.pack("IIPP", 0x466243B1, 1, address_in(library, word), 0))
    )
    return alive[-1]


def load_library(image, preserved=True):
    handle = c_void_p()
    options = byref(c_int(BINARY_IS_PRESERVED)), None, int(preserved)
    assert call("cuLibraryLoadData", byref(handle), image, None, None, 0, *options) == 0
    return handle


def launch_from(handle, name):
    kernel = c_void_p()
    error = call("cuLibraryGetKernel", byref(kernel), handle, name.encode())
    return error or call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None)


def launch(library, kernel, name=None):
    """As runtime 13 does. This and the functions below return the error."""
    return launch_from(load_library(wrapper_of(library, kernel)), name or kernel)


def load_unit(library, kernel):
    """As a static runtime 12 does."""
    return call("cuLibraryGetModule", byref(c_void_p()), load_library(wrapper_of(library, kernel)))


def launch_with_runtime(runtime, library, kernel):
    cudart = CDLL(runtime)
    register = cudart["__cudaRegisterFatBinary"]
    register.restype = c_void_p
    key, name = c_void_p(), create_string_buffer(kernel.encode())
    alive.extend((key, name))
    handle = c_void_p(register(wrapper_of(library, kernel)))
    cudart["__cudaRegisterFunction"](handle, byref(key), name, name)
    return cudart.cudaLaunchKernel(byref(key))


def launch_from_memory(code, kernel):
    """As a user of NVRTC does, who frees the code once it is loaded."""
    image = create_string_buffer(code)
    handle = load_library(image, preserved=False)
    memset(addressof(image), 0, len(code))
    error = launch_from(handle, kernel)
    call("cuLibraryUnload", handle)
    return error


def load_module(code):
    return driver.cuModuleLoadData(byref(c_void_p()), code)


def load_file(path):
    return driver.cuModuleLoad(byref(c_void_p()), path.encode())
