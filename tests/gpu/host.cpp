// host PLUGIN KERNEL...: loads all plug-ins, starts a kernel of each, and prints the first error.
#include <cstdio>
#include <dlfcn.h>
#include <string>

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2)
		dlopen(argv[i], RTLD_NOW);
	for (int i = 1; i + 1 < argc; i += 2) {
		void *plugin = dlopen(argv[i], RTLD_NOW);
		void *start = plugin ? dlsym(plugin, (std::string("start_") + argv[i + 1]).c_str())
				     : nullptr;

		if (!start) {
			fprintf(stderr, "%s\n", dlerror());
			return 2;
		}
		if (int error = reinterpret_cast<int (*)()>(start)()) {
			printf("%d\n", error);
			return 1;
		}
	}
}
