# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_PROGS := harness wrapper
HOST_GEN_PROGS := formulas vendors results passes
HOST_PROGS := compare.sh
HOST_FILES := format-1.json
HOST_GEN_FILES := de_DE

include ../topic.mk

MOCKED := rawpmu_size rawpmu_get_count rawpmu_get_target_count rawpmu_target rawpmu_backend \
	rp_set_counts_cpus rp_set_event_name
$(OUTPUT)/vendors: LDFLAGS += -Wl,--wrap=rawpmu_vendor_metrics
$(addprefix $(OUTPUT)/,formulas vendors results): LDFLAGS += $(MOCKED:%=-Wl,--wrap=%)
$(OUTPUT)/passes: LDFLAGS += -Wl,--wrap=rawpmu_read_all_ordered,--wrap=getrusage,--wrap=sched_getcpu
$(OUTPUT)/results: CPPFLAGS += -isystem /usr/include/json-c

# A locale that writes 1.234,5.
$(OUTPUT)/de_DE:
	$(TOP)/scripts/install-packages locales
	localedef -i de_DE -f ISO-8859-1 $@
