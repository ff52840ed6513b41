// SPDX-License-Identifier: GPL-2.0-only
/* Names to codes and back, through the public interface. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <rawpmu/events.h>

#include "fixture.h"
#include "kselftest_harness.h"

#define TEXT 2048
#define SERVER "GenuineIntel-6-55-4"

static void append(char *text, const char *more)
{
	snprintf(text + strlen(text), TEXT - strlen(text), "%s%s", *text ? " " : "", more);
}

static int add_syntax(void *text, const struct rawpmu_event *event)
{
	char perf[TEXT];

	if (rawpmu_event_format(event, perf, sizeof(perf)) < 0)
		return -ENOSPC;
	append(text, perf);
	if (event->warning)
		append(text, "warned");
	if (event->caveat)
		append(text, "caveat");
	return 0;
}

static int add_words(void *text, const struct rawpmu_event *event)
{
	char words[80];

	snprintf(words, sizeof(words), "%u:%llx:%llx:%llx", event->attr->type, event->attr->config,
		 event->attr->config1, (unsigned long long)event->code);
	append(text, words);
	return 0;
}

static int add_name(void *text, const struct rawpmu_event *event)
{
	append(text, event->name);
	return 0;
}

static int encode(const char *cpu, const char *event, rawpmu_event_fn *fn, char *text)
{
	struct rawpmu_model *model;
	int err = rawpmu_model_open(&model, cpu, NULL);

	text[0] = '\0';
	err = err ?: rawpmu_encode(model, event, fn, text);
	rawpmu_model_close(model);
	return err;
}

struct row {
	const char *cpu, *event, *wanted;
	int error;
};

static void check(struct __test_metadata *_metadata, const struct row *row, rawpmu_event_fn *fn)
{
	for (char text[TEXT]; row->cpu; row++) {
		int err = encode(row->cpu, row->event, fn, text);
		const char *got = err ? rawpmu_last_error() : text;

		EXPECT_TRUE(err == -row->error &&
			    (err ? !!strstr(got, row->wanted) : !strcmp(got, row->wanted)))
		TH_LOG("%s on %s: %d, '%s'", row->event, row->cpu, err, got);
	}
}

/* Each result is type:config:config1:code. */
TEST(reads_every_irregularity_of_the_vendors_files)
{
	static const struct row rows[] = {
		{ SERVER, "PIPE.ISSUED", "4:10e:0:10e" },
		{ SERVER, "pipe.issued_stalls", "4:a80010e:0:a80010e" },
		{ SERVER, "PIPE.EDGES", "4:104040e:0:104040e" },
		{ SERVER, "PIPE.ONLY_IN_LINUX", "4:198:0:198" },
		{ SERVER, "INST_RETIRED.ANY", "4:c0:0:c0" },
		{ SERVER, "CPU_CLK_UNHALTED.THREAD_ANY", "4:20003c:0:20003c" },
		{ SERVER, "CPU_CLK_UNHALTED.REF", "4:13c:0:13c" },
		{ SERVER, "FAR:request=A:response=B", "4:1b7:8000000000010001:1b7" },
		{ SERVER, "SLOW.OVER_4", "4:1cd:4:1cd" },
		{ "GenuineIntel-6-1F", "INST_RETIRED.ANY", "4:c0:0:c0" },
		{ "GenuineIntel-6-1E-5", "CPU_CLK_UNHALTED.REF", "4:300:0:300" },
		{ "GenuineIntel-18-7-0", "WIDE.MASK", "4:8000000001c4:0:8000000001c4" },
		{ "GenuineIntel-18-7-0", "WIDE.EQUAL", "4:110020000c4:0:110020000c4" },
		{ "GenuineIntel-18-7-0", "FOUR.WAYS", "4:1d6:5:1d6" },
		{ "AuthenticAMD-25-61-2", "OP_CACHE.ALL", "4:20000078f:0:20000078f" },
		{ "AuthenticAMD-25-21-0", "op_cache.all", "belongs to amdzen4", EOPNOTSUPP },
		{ "0x410fd034", "SHARED_NAME", "4:8123:0:8123" },
		{ "0x00000000410fd030", "OWN_STALL", "4:e5:0:e5" },
		{ "Cortex A53", "DISPUTED", "4:e1:0:e1" },
		{ "0x41d03", "manuals_name", "4:e1:0:e1" },
		{ "cortex-a53", "NO_CODE", "has no event", ENOENT },
		{ "0x420f1003", "OWN_STALL", "4:e5:0:e5" },
		{ "0x420f1001", "OWN_STALL", "has no event", EOPNOTSUPP },
		{ "0x510f8000", "SHARED_NAME", "4:8123:0:8123" },
		{ "neoverse-v2", "KEYED_NAME", "4:82fa:0:82fa" },
		{ NULL },
	};

	check(_metadata, rows, add_words);
}

TEST(knows_generic_and_built_in_names_without_a_file)
{
	static const struct row rows[] = {
		{ "sapphirerapids", "cycles", "0:0:0:3c" },
		{ "sapphirerapids", "ref-cycles", "0:9:0:300" },
		{ "sapphirerapids", "l1d-load-miss", "3:10000:0:e124" },
		{ "sapphirerapids", "topdown.slots", "4:400:0:400" },
		{ "sapphirerapids", "TOPDOWN.BAD_SPEC_SLOTS", "4:4a4:0:4a4" },
		{ "0x611f0221", "INST_RETIRED", "INST_RETIRED", EOPNOTSUPP },
		{ "haswell", "TOPDOWN.SLOTS", "haswell has no event", EOPNOTSUPP },
		{ "zen4", "branch-misses", "0:5:0:c3" },
		{ "amdzen2", "ex_ret_brn", "4:c2:0:c2" },
		{ "cortex-a9", "instructions", "0:1:0:68" },
		{ "cortex-a15", "branches", "0:4:0:76" },
		{ "cortex-a53", "branches", "0:4:0:c" },
		{ "neoverse-n1", "branches", "0:4:0:21" },
		{ "cortex-a8", "LLC-load-misses", "3:10002:0:44" },
		{ "cortex-a7", "sw_incr", "4:0:0:0" },
		{ "cortex-a7", "EXT_SNOOP", "4:ca:0:ca" },
		{ "cortex-a53", "STALL_BACKEND", "cortex-a53 has no event", EOPNOTSUPP },
		{ "cortex-a53", "ref-cycles", "no event for ref-cycles", EOPNOTSUPP },
		{ "cortex-a53", "faults", "1:2:0:2" },
		{ NULL },
	};

	check(_metadata, rows, add_words);
}

TEST(takes_every_syntax)
{
	static const struct row rows[] = {
		{ SERVER, " Pipe.Issued : u \r\n", "cpu/event=0xe,umask=0x1/u" },
		{ SERVER, "PIPE.ISSUED:u:k", "cpu/event=0xe,umask=0x1/uk" },
		{ SERVER, "PIPE.ISSUED:kppHD", "cpu/event=0xe,umask=0x1/kppHD" },
		{ SERVER, "PIPE.ISSUED:e", "cpu/event=0xe,umask=0x1/e" },
		{ SERVER, "cycles:uP", "cycles:uP" },
		{ SERVER, "r1C2:k", "cpu/event=0xc2,umask=0x1/k" },
		{ SERVER, "cpu/r1c2/", "cpu/event=0xc2,umask=0x1/" },
		{ SERVER, "cpu/ event = 60 , UMask=0X1,inv,name='a,b',period=9/u",
		  "cpu/event=0x3c,umask=0x1,inv=0x1,period=0x9,name='a,b'/u" },
		{ SERVER, "cpu/pipe.issued_stalls,cmask=1/",
		  "cpu/event=0xe,umask=0x1,inv=0x1,cmask=0x1/" },
		{ SERVER, "cpu/cycles,cmask=2/", "cpu/event=0x3c,cmask=0x2/" },
		{ SERVER, "cpu/config=0x1c6,config1=0x11/",
		  "cpu/event=0xc6,umask=0x1,frontend=0x11/" },
		{ SERVER, "cpu/FAR,offcore_rsp=3/", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x3/" },
		{ SERVER, "FAR:request=A:response=B:u",
		  "cpu/event=0xb7,umask=0x1,offcore_rsp=0x8000000000010001/u" },
		{ SERVER, "event=0xc0,umask=1", "cpu/event=0xc0,umask=0x1/" },
		{ SERVER, "FAR:config1=10", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x10/" },
		{ SERVER, "skx::pipe:issued:c=1:e:i",
		  "cpu/event=0xe,umask=0x1,edge=0x1,inv=0x1,cmask=0x1/" },
		{ SERVER, "PIPE:u:ISSUED", "cpu/event=0xe,umask=0x1/u" },
		{ SERVER, "PIPE.ISSUED.k.c=2", "cpu/event=0xe,umask=0x1,cmask=0x2/k" },
		{ SERVER, "PIPE:ISSUED:e=0:t=0:u=1:k=0:excl=0:mg=0:mh=1",
		  "cpu/event=0xe,umask=0x1/uH" },
		{ SERVER, "PIPE:S", "cpu/event=0xe,umask=0x2/" },
		{ SERVER, "PIPE:S:ISSUED:u", "cpu/event=0xe,umask=0x3/u" },
		{ SERVER, "SLOW.OVER_4:ldlat=30", "cpu/event=0xcd,umask=0x1,ldlat=0x1e/" },
		{ SERVER, "PIPE.ISSUED:c1:e1:SUP", "cpu/event=0xe,umask=0x1,edge=0x1,cmask=0x1/k" },
		{ SERVER, "PIPE.ISSUED:u0xfc:USER", "cpu/event=0xe,umask=0xfc/u" },
		{ SERVER, "UNC_BOX.TICKS:filter1=0x40433",
		  "uncore_ubox/event=0xff,config1=0x4043300000000/" },
		{ SERVER, "mem:0x1000/8:w:u", "mem:0x1000/8:w:u" },
		{ "amdzen4", "cpu/event=0x28f,umask=7/", "cpu/event=0x28f,umask=0x7/" },
		{ "lunarlake-p", "cpu/event=1,umask=0x8001/", "cpu_core/event=0x1,umask=0x8001/" },
		{ "cortex-a72", "armv8_pmuv3_0/event=0x4004,long/",
		  "armv8_cortex_a72/event=0x4004,config1=0x1/" },
		{ NULL },
	};

	check(_metadata, rows, add_syntax);
}

TEST(never_takes_a_mask_for_a_modifier)
{
	static const struct row rows[] = {
		{ SERVER, "FAR.RD", "has no event 'FAR.RD'", ENOENT },
		{ SERVER, "far.c01:u", "has no event 'far.c01'", ENOENT },
		{ SERVER, "FAR.C1", "has no event 'FAR.C1'", ENOENT },
		{ SERVER, "FAR.I", "has no event 'FAR.I'", ENOENT },
		{ SERVER, "FAR.E", "has no event 'FAR.E'", ENOENT },
		{ SERVER, "PIPE.ISSUED.S", "has no event 'PIPE.ISSUED.S'", ENOENT },
		{ SERVER, "FAR:C01", "'C01' is not a modifier", EINVAL },
		{ SERVER, "PIPE:ISSUED:S", "cpu/event=0xe,umask=0x3/" },
		{ SERVER, "PIPE:EDGES:S", "cannot be combined", EINVAL },
		{ SERVER, "PIPE.ISSUED.c=1.i", "cpu/event=0xe,umask=0x1,inv=0x1,cmask=0x1/" },
		{ SERVER, "PIPE.ISSUED:c0x10:i0", "cpu/event=0xe,umask=0x1,cmask=0x10/" },
		{ SERVER, "cycles.u", "cycles:u" },
		{ NULL },
	};

	check(_metadata, rows, add_syntax);
}

TEST(resolves_per_core_type_and_unit)
{
	static const struct row rows[] = {
		{ "alderlake", "BOTH.SIDES",
		  "cpu_core/event=0x11,umask=0x1/ cpu_atom/event=0x22,umask=0x2/" },
		{ "GenuineIntel-6-9A-3", "twice", "cpu_core/event=0x31/ cpu_atom/event=0x32/" },
		{ "alderlake", "ONLY.BIG", "cpu_core/event=0x12,umask=0x1/" },
		{ "alderlake", "cpu_atom/BOTH.SIDES/k", "cpu_atom/event=0x22,umask=0x2/k" },
		{ "alderlake", "adl_grt::BOTH:SIDES", "cpu_atom/event=0x22,umask=0x2/" },
		{ "alderlake", "cycles", "cpu_core/cycles/ cpu_atom/cycles/" },
		{ "alderlake", "task-clock", "task-clock" },
		{ "GenuineIntel-6-97-2/cpu_atom", "CPU_CLK_UNHALTED.CORE", "cpu_atom/event=0x3c/" },
		{ "alderlake-e", "ONLY.BIG", "belongs to alderlake-p", EOPNOTSUPP },
		{ SERVER, "cpu_atom/cycles/", "has no cpu_atom side", EOPNOTSUPP },
		{ SERVER, "unc_home.reads", "uncore_cha/event=0x35,umask=0xc817fe01/" },
		{ SERVER, "UNC_LINK.FLITS", "uncore_upi/event=0x102,umask=0xf/" },
		{ SERVER, "UNC_PORT.BYTES",
		  "uncore_iio/event=0x83,umask=0x4,ch_mask=0x2,fc_mask=0x7/" },
		{ SERVER, "UNC_PORT.OUT_1", "uncore_iio_free_running/event=0xff,umask=0x31/" },
		{ SERVER, "ubox/UNC_BOX.TICKS/", "uncore_ubox/event=0xff/" },
		{ "amdzen4", "l3_look.miss",
		  "amd_l3/event=0x4,umask=0x1,enallcores=0x1,sliceid=0x3/" },
		{ NULL },
	};

	check(_metadata, rows, add_syntax);
}

TEST(warns_of_events_that_miscount)
{
	static const struct row rows[] = {
		{ "cortex-a9", "INST_RETIRED", "armv7_cortex_a9/event=0x8/ warned" },
		{ "cortex-a9", "BR_RETURN_RETIRED", "armv7_cortex_a9/event=0xe/ warned" },
		{ "cortex-a8", "L1D_CACHE_RD", "armv7_cortex_a8/event=0x40/ warned" },
		{ "cortex-a8", "WRITE_BUFFER_FULL", "armv7_cortex_a8/event=0x40/" },
		{ SERVER, "FAR", "cpu/event=0xb7,umask=0x1/ warned" },
		{ "tigerlake", "r1c6", "cpu/event=0xc6,umask=0x1/ caveat" },
		{ "tigerlake", "r1c6:config1=0x11", "cpu/event=0xc6,umask=0x1,frontend=0x11/" },
		{ "icelake", "topdown-retiring", "rawpmu stat --topdown", EOPNOTSUPP },
		{ NULL },
	};

	check(_metadata, rows, add_syntax);
}

TEST(says_what_is_wrong)
{
	static const struct row rows[] = {
		{ SERVER, "PIPE.ISUSED", "did you mean PIPE.ISSUED", ENOENT },
		{ SERVER, "pipe.iss", "PIPE.ISSUED", ENOENT },
		{ SERVER, "cylces:u", "did you mean cycles", ENOENT },
		{ "cascadelakex", "PIPE.ISSUED", "belongs to skylakex", EOPNOTSUPP },
		{ SERVER, "L2D_CACHE", "Arm's cores", EOPNOTSUPP },
		{ SERVER, "spr::cycles", "--model spr", EOPNOTSUPP },
		{ SERVER, "cpu/event=0x100/", "too wide", EINVAL },
		{ SERVER, "cpu/event=1,umask=0x100/", "too wide", EINVAL },
		{ SERVER, "PIPE.ISSUED:c=256", "too wide", EINVAL },
		{ SERVER, "PIPE.ISSUED:i=2", "too wide", EINVAL },
		{ SERVER, "SLOW.OVER_4:ldlat=65536", "too wide", EINVAL },
		{ SERVER, "r10000000000000000", "too wide", EINVAL },
		{ SERVER, "cpu/config=0x10000000000000000/", "up to 64 bits", EINVAL },
		{ SERVER, "cpu/event=-1/", "not a number", EINVAL },
		{ "amdzen4", "cpu/event=0x1000/", "too wide", EINVAL },
		{ "cortex-a7", "r100", "too wide", EINVAL },
		{ "cortex-a53", "r10000", "too wide", EINVAL },
		{ "amdzen4", "cpu/event=1,any=1/", "no field 'any'", EINVAL },
		{ SERVER, "ref-cycles:c=1", "fixed counter", EINVAL },
		{ SERVER, "task-clock:c=1", "software event", EINVAL },
		{ SERVER, "cycles:z", "'z' is not a modifier", EINVAL },
		{ SERVER, "cycles:pppp", "precision", EINVAL },
		{ SERVER, "cpu/event=1", "two slashes", EINVAL },
		{ SERVER, "cpu/event=c0/", "in hex after 0x", EINVAL },
		{ SERVER, "gpu/event=1/", "no PMU called 'gpu'", ENOENT },
		{ SERVER, "cycles,branches", "not a list", EINVAL },
		{ SERVER, " ", "empty", EINVAL },
		{ SERVER, "PIPE:EDGES:ISSUED", "'ISSUED' is not a modifier", EINVAL },
		{ "GenuineIntel-6-55", "cycles", "add the stepping", EINVAL },
		{ "pentium", "cycles", "no CPU is called 'pentium'", ENOENT },
		{ NULL },
	};

	check(_metadata, rows, add_syntax);
}

TEST(an_unknown_cpu_has_generic_and_raw_events)
{
	static const struct row rows[] = {
		{ "AuthenticAMD-99-1-0", "instructions", "0:1:0:c0" },
		{ "AuthenticAMD-99-1-0", "rc2", "4:c2:0:c2" },
		{ "AuthenticAMD-99-1-0", "nothing_like_it",
		  "AuthenticAMD-99-1-0 in format-1/events.store", ENOENT },
		{ NULL },
	};

	check(_metadata, rows, add_words);
}

TEST(decodes_to_every_name)
{
	static const uint64_t near = 0x10002;
	static const struct {
		const char *cpu;
		uint64_t config;
		const uint64_t *config1;
		const char *wanted;
	} rows[] = {
		{ SERVER, 0x10e, NULL, "PIPE.ISSUED PIPE.OLD UOPS_ISSUED.ANY" },
		{ SERVER, 0x53010e, NULL, "PIPE.ISSUED PIPE.OLD UOPS_ISSUED.ANY" },
		{ SERVER, 0xac1010e, NULL, "PIPE.ISSUED_STALLS" },
		{ SERVER, 0x1b7, NULL, "FAR FAR:request=A:response=B FAR.NEAR" },
		{ SERVER, 0x1bb, &near, "FAR.NEAR" },
		{ SERVER, 0xc0, NULL, "INST_RETIRED.ANY INST_RETIRED.ANY_P instructions" },
		{ SERVER, 0x999, NULL, "" },
		{ "amdzen4", 0x2020043078f, NULL, "op_cache.all" },
		{ "cortex-a53", 0x800000e1, NULL, "DISPUTED" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct rawpmu_model *model;
		char names[TEXT] = "";

		ASSERT_EQ(0, rawpmu_model_open(&model, rows[i].cpu, NULL));
		EXPECT_EQ(*rows[i].wanted ? 0 : -ENOENT,
			  rawpmu_decode(model, rows[i].config, rows[i].config1, add_name, names));
		EXPECT_STREQ(rows[i].wanted, names);
		rawpmu_model_close(model);
	}
}

static int add_member(void *text, const char *event, int joined)
{
	append(text, joined ? "+" : "|");
	append(text, event);
	return 0;
}

TEST(splits_lists)
{
	static const char *const rows[][2] = {
		{ "a, b ,,c,", "| a | b | c" },
		{ "a,{b:k,p/x=1,y/}:uD,c", "| a | b:k:uD + p/x=1,y/u | c" },
		{ "{a,b}:D", "| a:D + b" },
		{ "mine{a,b}", "| a + b" },
		{ "p/name='}/,'/,mem:0x8/4:w,b", "| p/name='}/,'/ | mem:0x8/4:w | b" },
		{ "event=1,umask=2,event=3,a:c=1", "| event=1,umask=2 | event=3 | a:c=1" },
		{ "" },
		{ "{a,b" },
		{ "a}" },
		{ "{a,{b}}" },
		{ "{}" },
		{ "{a}b" },
		{ "cycles{b}" },
		{ "{a}{b}" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		char text[TEXT] = "";

		EXPECT_EQ(rows[i][1] ? 0 : -EINVAL,
			  rawpmu_events_split(rows[i][0], add_member, text))
		TH_LOG("%s", rows[i][0]);
		if (rows[i][1])
			EXPECT_STREQ(rows[i][1], text);
	}
}

static int add_metric(void *text, const struct rawpmu_vendor_metric *metric)
{
	append(text, metric->dialect == RAWPMU_DIALECT_INTEL ? "intel" : "perf");
	append(text, metric->formula);
	append(text, metric->unit);
	for (const struct rawpmu_alias *alias = metric->events; alias->alias; alias++)
		append(text, alias->name);
	for (const struct rawpmu_alias *alias = metric->constants; alias->alias; alias++)
		append(text, alias->alias);
	return 0;
}

TEST(keeps_metrics)
{
	static const struct row rows[] = {
		{ SERVER, "issue_rate", "intel a / b per second PIPE.ISSUED:c1 b" },
		{ "amdzen4", NULL, "perf op_cache.all / ex_ret_instr 100%" },
		{ "neoverse-v2", "keyed_ratio", "perf KEYED_NAME / CPU_CYCLES per cycle" },
		{ SERVER, "op_share", "", ENOENT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct rawpmu_model *model;
		char text[TEXT] = "";

		ASSERT_EQ(0, rawpmu_model_open(&model, rows[i].cpu, NULL));
		EXPECT_EQ(-rows[i].error,
			  rawpmu_vendor_metrics(model, rows[i].event, add_metric, text));
		EXPECT_STREQ(rows[i].wanted, text);
		rawpmu_model_close(model);
	}
}

static pthread_barrier_t together;

static void *look_up(void *model)
{
	char text[TEXT];

	pthread_barrier_wait(&together);
	for (int i = 0; i < 50; i++) {
		text[0] = '\0';
		if (rawpmu_encode(model, "pipe.s", add_words, text) ||
		    rawpmu_decode(model, 0x104040e, NULL, add_name, text) ||
		    strcmp(text, "4:20e:0:20e PIPE.EDGES") != 0)
			return NULL;
	}
	return model;
}

TEST(threads_share_a_fresh_model)
{
	struct rawpmu_model *model;
	pthread_t threads[8];
	void *result;

	ASSERT_EQ(0, rawpmu_model_open(&model, SERVER, NULL));
	pthread_barrier_init(&together, NULL, ARRAY_SIZE(threads));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, look_up, model));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &result);
		EXPECT_TRUE(result == model);
	}
	rawpmu_model_close(model);
}

TEST_HARNESS_MAIN
