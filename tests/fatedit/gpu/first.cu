// With second.cu, a program of two units that have kernels and variables. Under -rdc, a kernel of
// one calls a function of the other.
#include <cstdio>

__constant__ int factor;
__device__ int offset = 5;

cudaError_t square(int *value);

#ifdef __CUDACC_RDC__
__device__ int twice(int value);
#else
static __device__ int twice(int value)
{
	return 2 * value;
}
#endif

__global__ void scale(int *value)
{
	*value = twice(*value * factor) + offset;
}

int main()
{
	int value = 7, three = 3, *device = nullptr;

	cudaMalloc(&device, sizeof(value));
	cudaMemcpy(device, &value, sizeof(value), cudaMemcpyHostToDevice);
	cudaError_t error = cudaMemcpyToSymbol(factor, &three, sizeof(three));
	scale<<<1, 1>>>(device);
	if (error || (error = cudaGetLastError()) || (error = square(device))) {
		std::printf("error %d\n", error);
		return 1;
	}
	cudaMemcpy(&value, device, sizeof(value), cudaMemcpyDeviceToHost);
	std::puts(value == 47 * 47 ? "right" : "wrong");
	return value != 47 * 47;
}
