/* The choice of a PyTorch build, against a search of the published table. */
#include "suggestions.h"

/* A row of the table that PyTorch's build scripts and release notes give. */
struct published {
	int place; /* 0 for 1.13, 1 for 2.0 and so on */
	int cuda;  /* 126 */
	bool windows;
	char list[96];
};

static int place_of(const char *version)
{
	return version[0] == '1' ? 0 : 1 + (int)strtol(version + 2, NULL, 10);
}

static size_t read_published(struct published rows[128])
{
	struct table table;
	size_t count = 0;

	for (open_table(&table, FIXTURES "catalog/torch-builds.tsv"); next_row(&table); count++) {
		rows[count] = (struct published){ place_of(table.fields[0]),
						  number_in(table.fields[1] + 2),
						  table.fields[2][0] == 'w', "" };
		snprintf(rows[count].list, sizeof(rows[count].list), ";%s", table.fields[3]);
	}
	return count;
}

static bool runs(const struct published *row, int cc, int driver_major, bool windows)
{
	bool has_code = false;

	for (int minor = 0; minor <= cc % 10; minor++) {
		char entry[32];

		snprintf(entry, sizeof(entry), ";%d.%d", cc / 10, minor);
		has_code |= strstr(row->list, entry) != NULL;
	}
	/* Measured in the wheels of 2.11 to 2.15: the linear algebra lacks Turing. */
	if (cc == 75 && row->cuda >= 130 && !row->windows && row->place < place_of("2.16"))
		return false;
	return has_code && row->windows == windows && row->cuda / 10 <= driver_major;
}

static size_t draw(uint32_t *seed, size_t count)
{
	*seed = *seed * 1664525U + 1013904223U;
	return (*seed >> 8) % count;
}

TEST(a_suggested_torch_runs_and_no_nearer_one_does)
{
	/* Each GPU with the first toolkit for it, and the levels of the drivers that support it. */
	static const struct {
		int cc, toolkit, first, last;
	} gpus[] = {
		{ 35, 60, 110, 114 },	{ 37, 65, 110, 114 },  { 50, 65, 110, 130 },
		{ 52, 70, 110, 130 },	{ 61, 80, 110, 130 },  { 70, 90, 110, 130 },
		{ 75, 100, 110, 135 },	{ 80, 110, 110, 135 }, { 86, 111, 111, 135 },
		{ 89, 118, 118, 135 },	{ 90, 118, 118, 135 }, { 100, 128, 128, 135 },
		{ 120, 128, 128, 135 },
	};
	static struct published rows[128];
	size_t count = read_published(rows);
	uint32_t seed = 20261225;

	for (int round = 0; round < 3000; round++) {
		size_t g = draw(&seed, COUNT(gpus));
		int level = gpus[g].first +
			    (int)draw(&seed, (size_t)(gpus[g].last - gpus[g].first) + 1);
		int place = (int)draw(&seed, 18);
		char version[32], cc[32], driver[32];
		struct fb_installed cpu_only = { .name = "torch",
						 .version = version,
						 .windows = draw(&seed, 2) };
		int nearest = -1;
		int found = -1;

		snprintf(version, sizeof(version), "%d.%d.0+cpu", place ? 2 : 1,
			 place ? place - 1 : 13);
		snprintf(cc, sizeof(cc), "%d.%d", gpus[g].cc / 10, gpus[g].cc % 10);
		snprintf(driver, sizeof(driver), "%d.%d", level / 10, level % 10);
		ROW("round %d: %s on %s, driver %s, windows %d", round, version, cc, driver,
		    cpu_only.windows);
		suggest(&cpu_only, cc, driver);
		for (size_t i = 0; i < count; i++) {
			int distance = abs(rows[i].place - place);
			char tag[32];

			if (!runs(&rows[i], gpus[g].cc, level / 10, cpu_only.windows) ||
			    rows[i].cuda < gpus[g].toolkit)
				continue;
			if (nearest < 0 || distance < nearest)
				nearest = distance;
			snprintf(tag, sizeof(tag), "(cu%d)", rows[i].cuda);
			if (*answer.version && rows[i].place == place_of(answer.version) &&
			    strstr(answer.words, tag))
				found = distance;
		}
		EXPECT_EQ(found, nearest);
		EXPECT_SAYS(answer.words, nearest < 0 ? "NONE" : "INSTALL|!DRIVER");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_suggested_torch_runs_and_no_nearer_one_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
