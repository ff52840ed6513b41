# SPDX-License-Identifier: MIT

EXAMPLES := $(patsubst %,$(O)/%,$(basename $(wildcard examples/*.c examples/*.cpp)))

ifeq ($(origin CXX),default)
CXX := $(CROSS_COMPILE)g++
endif
CXXFLAGS ?= -O2 -g

examples: $(EXAMPLES)

$(O)/examples/%: examples/%.c $(O)/librawpmu.a
	@mkdir -p $(@D)
	$(CC) -Ilib/include $(CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/examples/%: examples/%.cpp $(O)/librawpmu.a
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Ilib/include $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: examples
