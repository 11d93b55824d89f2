// loader stored|module|library: a user of the driver API, which prints the error that it gets. The
// code is PTX of its own that no driver can read yet, or a cubin that NVRTC makes for Turing.
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <nvrtc.h>
#include <vector>

static const char future_ptx[] = ".version 9.9\n.target sm_75\n.address_size 64\n"
				 ".visible .entry stored()\n{\n\tret;\n}\n";

static std::vector<char> compile()
{
	const char *option = "-arch=sm_75";
	nvrtcProgram program;
	size_t size = 0;

	nvrtcCreateProgram(&program, "extern \"C\" __global__ void made() {}", "made.cu", 0, 0, 0);
	nvrtcCompileProgram(program, 1, &option);
	nvrtcGetCUBINSize(program, &size);
	std::vector<char> cubin(size);
	nvrtcGetCUBIN(program, cubin.data());
	return cubin;
}

static CUresult launch_from_library()
{
	std::vector<char> cubin = compile();
	CUlibrary library;
	CUkernel kernel;
	CUresult error = cuLibraryLoadData(&library, cubin.data(), 0, 0, 0, 0, 0, 0);

	cubin.assign(cubin.size(), 0);
	if (!error)
		error = cuLibraryGetKernel(&kernel, library, "made");
	return error ? error : cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0);
}

int main(int argc, char **argv)
{
	CUcontext context;
	CUmodule module;
	CUresult error;

	if (argc != 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
	    cuCtxSetCurrent(context))
		return 2;
	if (strcmp(argv[1], "stored") == 0)
		error = cuModuleLoadData(&module, future_ptx);
	else if (strcmp(argv[1], "module") == 0)
		error = cuModuleLoadData(&module, compile().data());
	else
		error = launch_from_library();
	printf("%d\n", error);
	return error != CUDA_SUCCESS;
}
