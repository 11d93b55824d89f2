/* Usage: preflight-host LIBRARY GPU DRIVER. Loads the library, and prints its pre-flight's answer.
 */
#include <dlfcn.h>
#include <fatbin.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct fatbin_preflight_options options = { .size = sizeof(options) };
	const struct fatbin_report *report;
	int blocks;

	if (argc != 4 || !dlopen(argv[1], RTLD_NOW))
		return 2;
	options.gpu_name = argv[2];
	options.driver = argv[3];
	blocks = fatbin_preflight(&options, &report);
	printf("%s\n%s\n", fatbin_verdict_name(report->verdict), report->message);
	fatbin_report_free(report);
	return blocks != 0;
}
