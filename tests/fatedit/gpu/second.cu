// See first.cu. The table makes each image larger than a page, so that pruning cuts the file.
__device__ int table[4096] = { 1 };

__device__ int twice(int value)
{
	return 2 * value;
}

__global__ void multiply(int *value)
{
	*value *= *value * table[threadIdx.x];
}

cudaError_t square(int *value)
{
	multiply<<<1, 1>>>(value);
	return cudaGetLastError();
}
