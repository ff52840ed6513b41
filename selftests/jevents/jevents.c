// SPDX-License-Identifier: GPL-2.0-only
#include "machine.h"

#include <linux/perf_event.h>

#include "jevents.h"

static char seen[1024];

static int note_event(void *prefix, char *name, char *event, char *description)
{
	if (!strncmp(name, prefix, strlen(prefix)))
		sprintf(strchr(seen, '\0'), "[%s %s %s]", name, event, description);
	return 0;
}

static int note_terms(void *prefix, char *name, char *terms, char *description, char *pmu)
{
	return note_event(prefix, name, terms, pmu);
}

static int stop(void *calls, char *name, char *event, char *description)
{
	++*(int *)calls;
	return 5;
}

TEST(names_resolve_with_no_file_and_no_driver)
{
	struct perf_event_attr attr;

	memset(&attr, 0xff, sizeof(attr));
	ASSERT_EQ(0, resolve_event("r11:k", &attr));
	EXPECT_EQ(0x11, attr.config);
	EXPECT_EQ(PERF_ATTR_SIZE_VER0, attr.size);
	EXPECT_TRUE(attr.exclude_user && !attr.exclude_kernel && !attr.sample_regs_user);
	ASSERT_EQ(0, jevent_name_to_attr("cycles:u", &attr));
	EXPECT_TRUE(attr.exclude_kernel && !attr.exclude_user);
	ASSERT_EQ(0, resolve_event("instructions:u:k", &attr));
	EXPECT_TRUE(!attr.exclude_kernel && !attr.exclude_user);
	EXPECT_GT(0, resolve_event("no_such_event", &attr));
}

TEST(a_name_is_matched_whole)
{
	struct perf_event_attr attr;
	struct jevent_extra extra;

	NEED("x86");
	ASSERT_EQ(0, read_events("events.json"));
	ASSERT_EQ(0, resolve_event_extra("Widgets.All_Kinds", &attr, &extra));
	EXPECT_EQ(PERF_TYPE_RAW, attr.type);
	EXPECT_EQ(0x5a, attr.config);
	EXPECT_EQ(400009, attr.sample_period);
	EXPECT_STREQ("cpu/event=0x5a/", extra.decoded);
	EXPECT_FALSE(extra.multi_pmu || jevent_next_pmu(&extra, &attr));
	jevent_free_extra(&extra);
	EXPECT_GT(0, resolve_event("widgets.all", &attr));
	EXPECT_EQ(-ENOENT, read_events("nothing.json"));
	EXPECT_EQ(0, resolve_event("gadgets.any", &attr));
}

TEST(eventmap_names_a_file_whose_events_come_once)
{
	int calls = 0;

	NEED("x86");
	setenv("EVENTMAP", "events.json", 1);
	ASSERT_EQ(0, walk_events(note_event, "gadgets.a"));
	EXPECT_STREQ("[gadgets.any cpu/event=0x5b,umask=0x1/ Gadgets]", seen);
	EXPECT_EQ(5, walk_events(stop, &calls));
	EXPECT_EQ(1, calls);
}

TEST(a_file_is_streamed)
{
	NEED("x86");
	ASSERT_EQ(0, json_events("events.json", note_terms, "gadgets.a"));
	EXPECT_STREQ("[gadgets.any event=0x5b,umask=0x1 cpu]", seen);
	EXPECT_EQ(-ENOENT, json_events("nothing.json", note_terms, ""));
}

TEST(a_code_is_named_with_its_threshold)
{
	char *any, *stalls, *description;

	NEED("x86");
	ASSERT_EQ(0, read_events("events.json"));
	ASSERT_EQ(0, rmap_event(0x15b, &any, &description));
	ASSERT_EQ(0, rmap_event(0x180015b, &stalls, NULL));
	EXPECT_STREQ("gadgets.any", any);
	EXPECT_STREQ("Gadgets", description);
	EXPECT_STREQ("gadgets.stalls", stalls);
	ASSERT_EQ(0, rmap_event(0x700015b, &any, NULL));
	EXPECT_STREQ("gadgets.any", any);
	/* The only event of this code has a threshold. */
	ASSERT_EQ(0, rmap_event(0x45c, &any, NULL));
	EXPECT_STREQ("gizmos.stalls", any);
	EXPECT_GT(0, rmap_event(0xffff, &any, NULL));
}

TEST(the_kernels_aliases_are_walked)
{
	NEED("x86");
	NEED("perf");
	ASSERT_EQ(0, walk_perf_events(note_event, "cpu/instr"));
	EXPECT_STREQ("[cpu/instructions/ cpu/event=0xc0/ ]", seen);
}

TEST(modifiers_are_added)
{
	struct perf_event_attr attr = { .config = 0x100, .precise_ip = 1, .disabled = 1 };
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	ASSERT_EQ(0, jevents_update_qual("upD", &attr, "test"));
	ASSERT_EQ(0, jevents_update_qual("config2=0x30", &attr, "test"));
	EXPECT_GT(0, jevents_update_qual("z", &attr, "test"));
	attr.exclude_guest = 1;
	jevent_print_attr(out, &attr);
	fclose(out);
	EXPECT_STREQ(
		"type: 0\nconfig: 100\nread_format: 0\nsample_period/freq: 0\nconfig2: 30\n"
		"precise_ip: 2\nflags: disabled pinned exclude_kernel exclude_hv exclude_guest \n",
		text);
	EXPECT_EQ(PERF_ATTR_SIZE_VER1, attr.size);
}

TEST(an_attr_is_formatted)
{
	struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, .config = 2, .config1 = 0x11 };

	NEED("perf-events");
	EXPECT_STREQ("software/config=0x2,config1=0x11,name=x/", format_raw_event(&attr, "x"));
	EXPECT_STREQ("software", resolve_pmu(PERF_TYPE_SOFTWARE));
	attr.type = 9999;
	EXPECT_EQ(NULL, format_raw_event(&attr, NULL));
}

TEST(a_generic_event_is_formatted_with_its_cores_code)
{
	struct perf_event_attr attr;

	NEED("x86");
	NEED("pmu");
	NEED("no-hybrid");
	ASSERT_EQ(0, resolve_event("instructions", &attr));
	EXPECT_STREQ("cpu/config=0xc0,name=instructions/", format_raw_event(&attr, "instructions"));
}

TEST(instances_of_a_pmu_come_in_turn)
{
	struct jevent_extra extra, copy;
	struct perf_event_attr attr;
	int next = 0;

	NEED("perf-events");
	ASSERT_EQ(0, pretend_boxes(71, 72));
	ASSERT_EQ(0, jevent_name_to_attr_extra("box/event=3,name=mine/", &attr, &extra));
	jevent_copy_extra(&copy, &extra);
	jevent_free_extra(&extra);
	EXPECT_STREQ("mine", copy.name);
	EXPECT_TRUE(copy.multi_pmu && jevent_pmu_uncore(copy.decoded));
	EXPECT_TRUE(jevent_pmu_uncore("box/event=3/") && !jevent_pmu_uncore("cpu/event=3/"));
	for (unsigned int type = 71; type <= 72; type++) {
		ASSERT_EQ(1, jevent_next_pmu(&copy, &attr));
		EXPECT_EQ(type, attr.type);
	}
	EXPECT_EQ(0, jevent_next_pmu(&copy, &attr));
	EXPECT_STREQ("uncore_box_1", jevent_pmu_name(&copy, 1, &next));
	EXPECT_EQ(NULL, jevent_pmu_name(&copy, next, &next));
	jevent_free_extra(&copy);
}

TEST(the_cpu_has_an_id_with_and_without_stepping)
{
	char *with_stepping, *id = get_cpu_str_type("-uncore", &with_stepping);
	unsigned int family, model, stepping;
	char rest[16];

	NEED("x86");
	ASSERT_EQ(3, sscanf(get_cpu_str(), "%*[A-Za-z]-%u-%X-%15s", &family, &model, rest));
	EXPECT_STREQ("core", rest);
	ASSERT_EQ(4, sscanf(with_stepping, "%*[A-Za-z]-%u-%X-%X-%15s", &family, &model, &stepping,
			    rest));
	EXPECT_STREQ("uncore", rest);
	EXPECT_EQ(strlen(id) + 2, strlen(with_stepping));
}

TEST(each_socket_has_a_cpu)
{
	int count, *cpus;

	ASSERT_EQ(0, jevents_socket_cpus(&count, &cpus));
	EXPECT_EQ(1, count);
	EXPECT_EQ(0, cpus[0]);
	free(cpus);
}

TEST_HARNESS_MAIN
