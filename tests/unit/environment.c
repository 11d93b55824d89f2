#include "environment.h"

#include <sys/stat.h>

#include "support.h"

#define RUNTIME "libcudart.so.12"

static const struct {
	const char *path;
	struct recipe recipe;
	const char *text;
} files[] = {
	{ "kit/_C.so", { .needs = "libkit.so", .runpath = "$ORIGIN" }, NULL },
	{ "kit/libkit.so", { .units = "sm_80 sm_90", .needs = RUNTIME }, NULL },
	{ "kit/_hopper.so", { .units = "sm_90a" }, NULL },
	{ "kit/_trt.so", { .needs = "libnvinfer.so.99" }, NULL },
	{ "kit/libq_cuda124.so", { .units = "sm_80 sm_90", .needs = RUNTIME }, NULL },
	{ "kit/libq_cuda130.so", { .units = "sm_90", .needs = "libcudart.so.13" }, NULL },
	{ "kit/tests/case.so", { .units = "sm_50" }, NULL },
	{ "kit/csrc/k.cu", { 0 }, "// a source" },
	{ "kit-1.0.dist-info/RECORD",
	  { 0 },
	  "kit/_C.so,,\nkit/libkit.so,,\nkit/_hopper.so,,\nkit/_trt.so,,\nkit/libq_cuda124.so,,\n"
	  "kit/libq_cuda130.so,,\nkit/tests/case.so,,\nkit/csrc/k.cu,,\n" },
	{ "nvidia/lib/" RUNTIME, { .soname = RUNTIME }, NULL },
	{ "nvidia/lib/libnvrtc.so.11.2", { .soname = "libnvrtc.so.11.2" }, NULL },
	{ "nvidia/lib/libnvrtc-builtins.so.11.4", { .soname = "libnvrtc-builtins.so.11.4" }, NULL },
	{ "nvidia_cuda_runtime_cu12-12.4.127.dist-info/RECORD",
	  { 0 },
	  "nvidia/lib/" RUNTIME ",,\n" },
};

static void write_file(char *path, const void *bytes, size_t size)
{
	FILE *stream;

	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	stream = fopen(path, "wb");
	assert_non_null(stream);
	EXPECT_EQ(fwrite(bytes, 1, size, stream), size);
	EXPECT_EQ(fclose(stream), 0);
}

const char *write_environment(const char *name)
{
	static struct blob blob;
	static char root[256];
	char path[512];

	snprintf(root, sizeof(root), SCRATCH "%s/site-packages", name);
	for (size_t i = 0; i < COUNT(files); i++) {
		snprintf(path, sizeof(path), "%s/%s", root, files[i].path);
		build_host(&files[i].recipe, &blob);
		if (files[i].text)
			write_file(path, files[i].text, strlen(files[i].text));
		else
			write_file(path, blob.bytes, blob.size);
	}
	return root;
}
