/* What the fake CUDA and NVML libraries share. README.md lists the variables that steer them. */
#ifndef FAKE_H
#define FAKE_H

#include <stdbool.h>

#ifdef _WIN32
#define FAKE_API __declspec(dllexport)
#else
#define FAKE_API __attribute__((visibility("default")))
#endif

#define FAKE_MAX_GPUS 64
#define FAKE_DEFAULT_LEVEL 13000

struct fake_gpu {
	char name[96];
	int major; /* 0 if FAKE_GPUS gives no compute capability */
	int minor;
};

/* Reads the number-th GPU of FAKE_GPUS; false if there is none. */
bool fake_gpu(int number, struct fake_gpu *gpu);

int fake_number(const char *variable, int fallback);

void fake_log(const char *call);

/* The error that FAKE_REFUSE asks for an image, or 0. In the fake CUDA only. */
int fake_refusal(const void *image);

#endif
