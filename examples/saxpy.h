/* SPDX-License-Identifier: MIT */
#ifndef SAXPY_H
#define SAXPY_H

#ifdef __cplusplus
extern "C" {
#endif

/* y = a * x + y on GPU 0. Returns the cudaError_t, and changes y only if that is 0. */
int saxpy_gpu(int count, float a, const float *x, float *y);

#ifdef __cplusplus
}
#endif

#endif
