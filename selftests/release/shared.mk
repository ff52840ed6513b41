# SPDX-License-Identifier: GPL-2.0-only
#
# Read after a release's own Makefile. Links its programs with its shared library, which is then left
# behind, so that the loader gives them today's. rawpmu-static has the release's library inside.

SHARED = $(LDFLAGS) -L$(O) -lrawpmu -lc $(LIBS)

released: $(O)/rawpmu $(O)/librawpmu.so
	mkdir $(TO).new
	cp $(O)/rawpmu $(TO).new/rawpmu-static
	$(CC) $(ALL_CFLAGS) -o $(TO).new/rawpmu $(TOOL_OBJS) $(UTIL_OBJS) $(SHARED)
	for source in examples/*.c; do \
		$(CC) -Ilib/include $(CPPFLAGS) $(ALL_CFLAGS) $$source $(SHARED) \
			-o $(TO).new/$$(basename $$source .c) || exit; \
	done
	for source in examples/*.cpp; do \
		$(CXX) -std=c++17 -Ilib/include $(CPPFLAGS) $(CFLAGS) $$source $(SHARED) \
			-o $(TO).new/$$(basename $$source .cpp) || exit; \
	done
	mv $(TO).new $(TO)

.PHONY: released
