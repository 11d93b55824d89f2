/* The live GPUs, as the fake driver shows them. */
#include "support.h"

#define CUDA FATBIN_PROBE_CUDA
#define NVML FATBIN_PROBE_NVML
#define H100 " NVIDIA H100 90 13000 580.178.04"
#define P2000 " Quadro P2000 61 13000 580.178.04"
#define BY_BUS "CUDA_DEVICE_ORDER=PCI_BUS_ID&"
#define VISIBLE "CUDA_VISIBLE_DEVICES="

static fatbin_machine *probe(const char *environment, enum fatbin_probe whom)
{
	struct fatbin_machine_options options = { .size = sizeof(options), .probe = whom };
	fatbin_machine *machine;

	set_environment(environment);
	EXPECT_OK(fatbin_machine_live(&options, &machine, &last_error));
	return machine;
}

TEST(gpus_and_their_visibility)
{
	static const struct {
		const char *environment;
		enum fatbin_probe probe;
		const char *gpus;
	} rows[] = {
		{ HOPPER_AND_PASCAL, CUDA, "0" H100 "; 1" P2000 },
		{ HOPPER_AND_PASCAL VISIBLE "1,0", CUDA, "0" P2000 "; 1" H100 },
		{ HOPPER_AND_PASCAL VISIBLE "1", CUDA, "0" P2000 "; -1" H100 " hidden" },
		{ HOPPER_AND_PASCAL VISIBLE, CUDA, "-1" H100 " hidden; -1" P2000 " hidden" },
		{ "FAKE_GPUS=Tesla T4:7.5&FAKE_NVML_ERROR=9&FAKE_CUDA_LEVEL=12040", CUDA,
		  "0 Tesla T4 75 12040 -" },
		{ "FAKE_GPUS=Tesla K80:3.7;Tesla "
		  "K80:3.7&FAKE_CUDA_LEVEL=9010&FAKE_DRIVER_VERSION=390.30&" VISIBLE "1",
		  CUDA, "0 Tesla K80 37 9010 390.30; -1 Tesla K80 37 9010 390.30 hidden" },
		{ HOPPER_AND_PASCAL, NVML, "-1" H100 "; -1" P2000 },
		{ HOPPER_AND_PASCAL BY_BUS, NVML, "0" H100 "; 1" P2000 },
		{ HOPPER_AND_PASCAL BY_BUS VISIBLE "1, 0", NVML, "0" P2000 "; 1" H100 },
		{ HOPPER_AND_PASCAL BY_BUS VISIBLE "1,7,0", NVML, "0" P2000 "; -1" H100 " hidden" },
		{ HOPPER_AND_PASCAL VISIBLE "1", NVML,
		  "-1" H100 " uncertain; -1" P2000 " uncertain" },
		{ HOPPER_AND_PASCAL VISIBLE "MIG-1234", NVML,
		  "-1" H100 " uncertain; -1" P2000 " uncertain" },
		{ HOPPER_AND_PASCAL VISIBLE "GPU-0101", NVML, "0" P2000 "; -1" H100 " hidden" },
		{ HOPPER_AND_PASCAL VISIBLE "GPU-0", NVML,
		  "-1" H100 " hidden; -1" P2000 " hidden" },
		{ "FAKE_GPUS=NVIDIA H100:9.0;NVIDIA H100:9.0&" VISIBLE "1", NVML,
		  "0" H100 "; -1" H100 " hidden" },
		{ "FAKE_GPUS=Quadro P2000", NVML, "0" P2000 },
		{ "FAKE_GPUS=Tesla T4:7.5&FAKE_DRIVER_VERSION=535.54.03", NVML,
		  "0 Tesla T4 75 13000 535.54.03" },
		{ "FAKE_GPUS=Tesla T4:7.5&FAKE_DRIVER_VERSION=535.54.03&FAKE_CUDA_LEVEL=0", NVML,
		  "0 Tesla T4 75 12020 535.54.03" },
		{ "FAKE_GPUS=Tesla T4:7.5&FAKE_DRIVER_VERSION=N/A", NVML, "0 Tesla T4 75 13000 -" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_machine *machine = probe(rows[i].environment, rows[i].probe);

		EXPECT_STR(gpus_of(machine), rows[i].gpus);
		fatbin_machine_free(machine);
	}
}

TEST(each_trouble_has_its_sentence)
{
	static const struct {
		const char *environment;
		enum fatbin_probe probe;
		enum fatbin_trouble trouble;
		const char *says;
	} rows[] = {
		{ HOPPER_AND_PASCAL, CUDA, FATBIN_TROUBLE_NONE, "!." },
		{ "", CUDA, FATBIN_TROUBLE_NO_DEVICE, "none is installed" },
		{ "", NVML, FATBIN_TROUBLE_NO_DEVICE, "none is installed" },
		{ HOPPER_AND_PASCAL VISIBLE "-1", CUDA, FATBIN_TROUBLE_NO_DEVICE,
		  "CUDA_VISIBLE_DEVICES is set to \"-1\"" },
		{ HOPPER_AND_PASCAL VISIBLE, NVML, FATBIN_TROUBLE_NO_DEVICE,
		  "CUDA_VISIBLE_DEVICES is set to \"\"" },
		{ VISIBLE "\033[2J", CUDA, FATBIN_TROUBLE_NO_DEVICE, "!\033" },
		{ "FAKE_CUDA_ERROR=34", CUDA, FATBIN_TROUBLE_STUB, "stub library" },
		{ "FAKE_CUDA_ERROR=802", CUDA, FATBIN_TROUBLE_OTHER,
		  "802|daemons|fabricmanager|!restart" },
		{ "FAKE_CUDA_ERROR=803", CUDA, FATBIN_TROUBLE_MISMATCH, "kernel module|restart" },
		{ "FAKE_CUDA_ERROR=804", CUDA, FATBIN_TROUBLE_MISMATCH, "compatibility package" },
		{ "FAKE_CUDA_ERROR=999", CUDA, FATBIN_TROUBLE_OTHER, "error 999" },
		{ "FAKE_GPUS=Tesla T4", CUDA, FATBIN_TROUBLE_OTHER, "error 1" },
		{ "FAKE_NVML_ERROR=9", NVML, FATBIN_TROUBLE_NO_DRIVER, "No NVIDIA driver" },
		{ "FAKE_NVML_ERROR=18", NVML, FATBIN_TROUBLE_MISMATCH, "kernel module" },
		{ "FAKE_NVML_ERROR=4", NVML, FATBIN_TROUBLE_OTHER, "error 4" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_machine *machine = probe(rows[i].environment, rows[i].probe);
		const char *sentence;

		EXPECT_EQ(fatbin_machine_trouble(machine, &sentence), rows[i].trouble);
		EXPECT_SAYS(sentence, rows[i].says);
		fatbin_machine_free(machine);
	}
}

TEST(live_gpus_say_so)
{
	fatbin_machine *machine = probe(HOPPER_AND_PASCAL, CUDA);
	const struct fatbin_gpu *hopper = fatbin_machine_gpu(machine, 0);

	ROW("the fake driver");
	EXPECT(hopper->live);
	EXPECT(hopper->system == FATBIN_SYSTEM_LINUX || hopper->system == FATBIN_SYSTEM_WSL);
	EXPECT_EQ(hopper->forward_compatible, hopper->system == FATBIN_SYSTEM_LINUX);
	EXPECT(!fatbin_machine_gpu(machine, 1)->forward_compatible);
	EXPECT(!fatbin_machine_note(machine, 0));
	fatbin_machine_free(machine);
}

TEST(jit_mode_of_the_environment)
{
	static const struct {
		const char *environment;
		enum fatbin_jit jit;
	} rows[] = {
		{ "", FATBIN_JIT_AUTO },
		{ "CUDA_FORCE_PTX_JIT=1", FATBIN_JIT_FORCE },
		{ "CUDA_FORCE_JIT=1", FATBIN_JIT_FORCE },
		{ "CUDA_FORCE_JIT=1&CUDA_FORCE_PTX_JIT=0", FATBIN_JIT_AUTO },
		{ "CUDA_DISABLE_JIT=1", FATBIN_JIT_OFF },
		{ "CUDA_DISABLE_PTX_JIT=1&CUDA_FORCE_PTX_JIT=1", FATBIN_JIT_NEITHER },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_machine *live = probe(path_in(HOPPER_AND_PASCAL, rows[i].environment), CUDA);
		fatbin_machine *named = name_gpu("8.6", NULL, FATBIN_JIT_DEFAULT);
		fatbin_machine *asked = name_gpu("8.6", NULL, FATBIN_JIT_ENVIRONMENT);

		EXPECT_EQ(fatbin_machine_gpu(live, 0)->jit, rows[i].jit);
		EXPECT_EQ(fatbin_machine_gpu(asked, 0)->jit, rows[i].jit);
		EXPECT_EQ(fatbin_machine_gpu(named, 0)->jit, FATBIN_JIT_AUTO);
		fatbin_machine_free(live);
		fatbin_machine_free(named);
		fatbin_machine_free(asked);
	}
}

TEST(verdicts_on_live_gpus)
{
	static const struct {
		const char *environment;
		enum fatbin_probe probe;
		const char *verdict;
		const char *says;
	} rows[] = {
		{ HOPPER_AND_PASCAL VISIBLE "1", CUDA, "fails",
		  "loads on the NVIDIA "
		  "H100|CUDA_VISIBLE_DEVICES=GPU-00000000-0000-0000-0000-000000000000 " },
		{ "FAKE_GPUS=Tesla T4:7.5;NVIDIA H100:9.0", CUDA, "fails",
		  "=GPU-01010101-0101-0101-0101-010101010101 " },
		{ "FAKE_GPUS=Tesla T4:7.5;Quadro P2000:6.1", CUDA, "fails",
		  "!CUDA_VISIBLE_DEVICES" },
		{ "FAKE_GPUS=Engineering Sample", NVML, "unknown", "does not tell|!Rebuild" },
		{ "FAKE_GPUS=Quadro P2000:6.1&FAKE_CUDA_LEVEL=13010", CUDA, "fails",
		  "too old|!This driver" },
	};
	fatbin_file *file = open_file(HOSTS, "libsm90.so");

	(void)state;
	for (size_t i = 0; i < COUNT(rows); i++) {
		fatbin_machine *machine = probe(rows[i].environment, rows[i].probe);
		const struct fatbin_result *result = check(file, fatbin_machine_gpu(machine, 0), 0);

		EXPECT_STR(fatbin_verdict_name(result->verdict), rows[i].verdict);
		EXPECT_SAYS(wording_of(result), rows[i].says);
		fatbin_result_free(result);
		fatbin_machine_free(machine);
	}
	fatbin_close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(gpus_and_their_visibility), CASE(each_trouble_has_its_sentence),
		CASE(live_gpus_say_so),		 CASE(jit_mode_of_the_environment),
		CASE(verdicts_on_live_gpus),
	};

	return cmocka_run_group_tests_name("live", tests, NULL, NULL);
}
