// Under --run: prints pairs of seconds for a launch of an empty kernel, unwatched and watched. It
// is built with -fno-plt, so its own import goes straight to the driver, and dlsym() gives the
// hook.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <initializer_list>

constexpr int LAUNCHES = 200;
constexpr int PAIRS = 2000;

using launcher = decltype(&cuLaunchKernel);

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
			  ".visible .entry nothing()\n{\n\tret;\n}\n";

static double time_launch(launcher launch, CUfunction kernel)
{
	auto start = std::chrono::steady_clock::now();

	for (int i = 0; i < LAUNCHES; i++)
		if (launch(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr))
			abort();
	std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
	cuCtxSynchronize();
	return taken.count() / LAUNCHES;
}

int main()
{
	launcher ways[] = { cuLaunchKernel, (launcher)dlsym(RTLD_DEFAULT, "cuLaunchKernel") };
	CUcontext context;
	CUfunction kernel;
	CUmodule module;

	if (ways[0] == ways[1] || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
	    cuCtxSetCurrent(context) || cuModuleLoadData(&module, ptx) ||
	    cuModuleGetFunction(&kernel, module, "nothing"))
		return 1;
	for (int pair = 0; pair < PAIRS; pair++) {
		double seconds[2];

		for (int way : { pair % 2, 1 - pair % 2 })
			seconds[way] = time_launch(ways[way], kernel);
		printf("%g %g\n", seconds[0], seconds[1]);
	}
}
