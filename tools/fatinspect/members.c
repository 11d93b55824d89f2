#include "members.h"

size_t count_members(const fatbin_set *set)
{
	size_t count = 0;

	while (fatbin_set_member(set, count))
		count++;
	return count;
}

bool has_code(const struct fatbin_member *member)
{
	return member->file && fatbin_targets_get(fatbin_file_info(member->file)->targets, 0);
}

bool is_own_file(const struct fatbin_member *member)
{
	return member->file && member->origin != FATBIN_ORIGIN_NEEDED;
}

bool has_own_code(const fatbin_set *set)
{
	const struct fatbin_member *member;

	for (size_t i = 0; (member = fatbin_set_member(set, i)); i++)
		if (is_own_file(member) && has_code(member))
			return true;
	return false;
}

uint64_t code_bytes_of(const fatbin_file *file)
{
	const struct fatbin_container *container;
	const struct fatbin_image *image;
	uint64_t bytes = 0;

	for (size_t i = 0; file && (container = fatbin_file_container(file, i)); i++) {
		bytes += container->loose ? 0 : container->size;
		for (size_t k = 0; container->loose && (image = fatbin_file_image(file, i, k)); k++)
			bytes += image->stored_size;
	}
	return bytes;
}

uint64_t own_code_bytes(const fatbin_set *set)
{
	const struct fatbin_member *member;
	uint64_t bytes = 0;

	for (size_t i = 0; (member = fatbin_set_member(set, i)); i++)
		bytes += is_own_file(member) ? code_bytes_of(member->file) : 0;
	return bytes;
}

bool may_meet_gpu(const fatbin_set *set, const struct fatbin_gpu *gpu)
{
	const struct fatbin_member *member;
	bool has_misfit = false;

	for (size_t i = 0; (member = fatbin_set_member(set, i)); i++) {
		if (!has_code(member) || !fatbin_file_info(member->file)->machine)
			continue;
		if (fatbin_host_fits(member->file, gpu))
			return true;
		has_misfit = true;
	}
	return !has_misfit;
}
