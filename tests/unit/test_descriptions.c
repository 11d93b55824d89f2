/* Saved output of nvidia-smi and deviceQuery. */
#include "support.h"

#define MACHINES FIXTURES "machines/"

static const char *const samples[][2] = {
	{ "hopper-and-pascal.csv",
	  "0 NVIDIA H100 80GB HBM3 90 13000 580.178.04; 1 Quadro P2000 61 13000 580.178.04" },
	{ "kepler-and-fermi.txt", "0 Tesla K40c 35 9010 -; 1 NVS 310 21 9010 -" },
	{ "one-fermi.txt", "0 GeForce GTX 560M 21 9010 -" },
	{ "table-new.txt", "0 NVIDIA A100-SXM4-80GB 80 12040 550.54.14; 1 NVIDIA GeForce RTX 4060 "
			   "... 89 12040 550.54.14" },
	{ "table-old.txt", "0 GeForce GTX 560M 21 9010 391.35; 1 Tesla K40c 35 9010 391.35" },
	{ "list.txt", "0 NVIDIA A100-PCIE-40GB 80 0 -; 1 Tesla T4 75 0 -" },
	{ "query.txt",
	  "0 NVIDIA L4 89 12020 535.54.03; 1 Tesla V100-PCIE-16GB 70 12020 535.54.03" },
	{ "headerless.csv",
	  "0 NVIDIA GeForce RTX 3070 86 12060 560.35.03; 1 Tesla K80 37 12060 560.35.03" },
};

static void expect_gpus(const void *text, size_t size, const char *gpus)
{
	fatbin_machine *machine;

	EXPECT_OK(fatbin_machine_parse(text, size, NULL, &machine, &last_error));
	EXPECT_STR(gpus_of(machine), gpus);
	fatbin_machine_free(machine);
}

enum saving {
	AS_IS,
	BOM_AND_CRLF,
	UTF16_LITTLE,
	UTF16_BIG,
	SAVINGS
};

static void put_unit(struct blob *out, enum saving saving, unsigned unit)
{
	if (saving == UTF16_BIG)
		out->bytes[out->size++] = (uint8_t)(unit >> 8);
	out->bytes[out->size++] = (uint8_t)unit;
	if (saving == UTF16_LITTLE)
		out->bytes[out->size++] = (uint8_t)(unit >> 8);
}

/* Outside ASCII, the samples have only characters of three bytes. */
static void save_again(const struct blob *in, enum saving saving, struct blob *out)
{
	out->size = saving == BOM_AND_CRLF ? 3 : 0;
	memcpy(out->bytes, "\xef\xbb\xbf", 4);
	if (saving >= UTF16_LITTLE)
		put_unit(out, saving, 0xfeff);
	for (const uint8_t *at = in->bytes; *at; at++) {
		unsigned unit = *at;

		if (unit == '\n' && saving != AS_IS)
			put_unit(out, saving, '\r');
		if (unit >= 0xe0 && saving >= UTF16_LITTLE) {
			unit = (unit & 0xf) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
			at += 2;
		}
		put_unit(out, saving, unit);
	}
}

TEST(samples_in_every_encoding)
{
	struct blob original;
	struct blob saved;

	for (size_t i = 0; i < COUNT(samples); i++) {
		read_blob(path_in(MACHINES, samples[i][0]), &original);
		for (enum saving saving = AS_IS; saving < SAVINGS; saving++) {
			ROW("%s, saved in way %d", samples[i][0], (int)saving);
			save_again(&original, saving, &saved);
			expect_gpus(saved.bytes, saved.size, samples[i][1]);
		}
	}
}

TEST(pasted_and_edited_forms)
{
	static const char *const rows[][2] = {
		{ "name;compute_cap;driver_version\nTesla T4;7,5;550.54.14",
		  "0 Tesla T4 75 12040 550.54.14" },
		{ "Name\tCompute Capability\nNVIDIA H100\t9", "0 NVIDIA H100 90 0 -" },
		{ "My GPUs\n\n\"index\",\"name\"\n\"3\",\"Tesla T4\"\n,\nuser@host:~$",
		  "3 Tesla T4 75 0 -" },
		{ "compute_cap\n8.6\n12.0", "0  86 0 -; 1  120 0 -" },
		{ "Product Name : Tesla T4\nProduct Name : NVIDIA Virtual Applications",
		  "0 Tesla T4 75 0 -" },
		{ "Product Name : Tesla T4\nGRID Licensed Product\nProduct Name : GRID vGaming",
		  "0 Tesla T4 75 0 -" },
		{ "Tesla T4, 470.82.01\nA10, 470.82.01",
		  "0 Tesla T4 75 11040 470.82.01; 1 A10 86 11040 470.82.01" },
		{ "8.9", "0  89 0 -" },
		{ "name, compute_cap\nNVIDIA Future 9000, 14.0", "0 NVIDIA Future 9000 140 0 -" },
		{ "GPU-1234, Tesla T4", "0 Tesla T4 75 0 -" },
		{ "Tesla\xc2\xa0T4", "0 Tesla T4 75 0 -" },
		{ "Device 0: \"GeForce GTX 280\"\n CUDA Driver Version: 3.20\n CUDA Capability "
		  "Major revision number: 1\n CUDA Capability Minor revision number: 3",
		  "0 GeForce GTX 280 13 3020 -" },
		{ "| NVIDIA-SMI 610.43.02 KMD Version: 610.43.02 CUDA UMD Version: 13.3 |\n| 0 "
		  "Tesla T4 Off | 0 |",
		  "0 Tesla T4 75 13030 610.43.02" },
		{ "| NVIDIA-SMI 470.42.01 Driver Version: 470.42.01 CUDA Version: 11.4 |\n| 0 "
		  "NVIDIA GeForce ... Off | 0 |\nGPU 0: NVIDIA GeForce RTX 3070 (UUID: GPU-1)",
		  "0 NVIDIA GeForce RTX 3070 86 11040 470.42.01" },
		{ "GPU 0: Tesla T4\n| 0 Tesla ... Off | 0 |", "0 Tesla T4 75 0 -" },
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		ROW("%s", rows[i][0]);
		expect_gpus(rows[i][0], strlen(rows[i][0]), rows[i][1]);
	}
}

TEST(refusals_name_their_cause)
{
	static const struct {
		const char *text;
		const char *says;
		enum fatbin_status status;
	} rows[] = {
		{ "", "names no GPU", FATBIN_ERROR_FORMAT },
		{ "bash: nvidia-smi: command not found", "names no GPU", FATBIN_ERROR_FORMAT },
		{ "name, compute_cap\nTesla T4, fast", "\"fast\"", FATBIN_ERROR_FORMAT },
		{ "name, compute_cap\nTesla T4, 4.2", "4.2", FATBIN_ERROR_FORMAT },
		{ "name, driver_version\nTesla T4, latest", "\"latest\"", FATBIN_ERROR_ARGUMENT },
		{ "| 0 NVIDIA GeForce ... Off | 0 |", "nvidia-smi -L", FATBIN_ERROR_AMBIGUOUS },
		{ "Tesla T4, 470.82.01\nPrototype, 470.82.01", "unknown GPU \"Prototype\"",
		  FATBIN_ERROR_ARGUMENT },
		{ "GPU 0: GeForce GT 730", "2.1|3.5", FATBIN_ERROR_AMBIGUOUS },
	};
	fatbin_machine *machine;

	for (size_t i = 0; i < COUNT(rows); i++) {
		ROW("%s", rows[i].text);
		EXPECT_STATUS(fatbin_machine_parse(rows[i].text, strlen(rows[i].text), NULL,
						   &machine, &last_error),
			      rows[i].status);
		EXPECT(!machine);
		EXPECT_SAYS(last_error.text, rows[i].says);
	}
	EXPECT_STATUS(fatbin_machine_parse("T\0e\0s\0", 6, NULL, &machine, &last_error),
		      FATBIN_ERROR_FORMAT);
	EXPECT_SAYS(last_error.text, "byte order mark");
}

TEST(endless_descriptions_are_refused)
{
	static const char line[] = "8.6\n";
	const size_t sizes[] = { (size_t)1 << 16, (size_t)1 << 25 };
	char *text = malloc(sizes[1]);
	fatbin_machine *machine;

	for (size_t i = 0; text && i < sizes[1]; i++)
		text[i] = line[i % strlen(line)];
	for (size_t i = 0; i < COUNT(sizes); i++) {
		ROW("%zu bytes", sizes[i]);
		EXPECT_STATUS(fatbin_machine_parse(text, sizes[i], NULL, &machine, &last_error),
			      FATBIN_ERROR_LIMIT);
	}
	free(text);
}

TEST(names_and_uuids_are_printable)
{
	static const char text[] = "GPU 0: Tesla T4\033 (UUID: GPU-\033\xff)";
	fatbin_machine *machine;

	ROW("control characters");
	EXPECT_OK(fatbin_machine_parse(text, strlen(text), NULL, &machine, &last_error));
	EXPECT_SAYS(fatbin_machine_gpu(machine, 0)->name, "Tesla T4|!\033");
	EXPECT_SAYS(fatbin_machine_gpu(machine, 0)->uuid, "GPU-|!\033|!\xff");
	fatbin_machine_free(machine);
}

TEST(uuids_and_a_replaced_driver)
{
	static const char *const names[] = { "list.txt", "query.txt" };
	struct fatbin_machine_options options = { .size = sizeof(options), .driver = "11.8" };
	fatbin_machine *machine;
	struct blob text;

	for (size_t i = 0; i < COUNT(names); i++) {
		ROW("%s", names[i]);
		read_blob(path_in(MACHINES, names[i]), &text);
		EXPECT_OK(fatbin_machine_parse(text.bytes, text.size, &options, &machine,
					       &last_error));
		EXPECT_STR(fatbin_machine_gpu(machine, 0)->uuid,
			   "GPU-11111111-2222-3333-4444-555555555555");
		EXPECT_STR(fatbin_machine_gpu(machine, 1)->uuid,
			   "GPU-66666666-7777-8888-9999-000000000000");
		EXPECT_EQ(fatbin_machine_gpu(machine, 1)->driver_cuda, 11080);
		fatbin_machine_free(machine);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(samples_in_every_encoding),     CASE(pasted_and_edited_forms),
		CASE(refusals_name_their_cause),     CASE(endless_descriptions_are_refused),
		CASE(names_and_uuids_are_printable), CASE(uuids_and_a_replaced_driver),
	};

	return cmocka_run_group_tests_name("descriptions", tests, NULL, NULL);
}
