// Sorts and sums with Thrust, and holds the results against the host's.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int main()
try {
	std::vector<unsigned> numbers(1 << 20), sorted(numbers.size());
	unsigned state = 1;

	for (unsigned &number : numbers)
		number = state = state * 1664525 + 1013904223;
	thrust::device_vector<unsigned> device(numbers.begin(), numbers.end());
	thrust::sort(device.begin(), device.end());
	thrust::copy(device.begin(), device.end(), sorted.begin());
	std::sort(numbers.begin(), numbers.end());
	bool right = sorted == numbers && thrust::reduce(device.begin(), device.end()) ==
						  std::accumulate(numbers.begin(), numbers.end(), 0u);
	std::puts(right ? "right" : "wrong");
	return !right;
} catch (const thrust::system_error &error) {
	std::printf("error %d\n", error.code().value());
	return 1;
}
