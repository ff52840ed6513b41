// SPDX-License-Identifier: GPL-2.0-only
/* A program as LIKWID's manual has it. Prints what LIKWID_MARKER_GET says. */
#include <stdio.h>
#include <unistd.h>

#ifdef LIKWID_PERFMON
#include <likwid-marker.h>
#endif

#include "spin.h"

int main(void)
{
	int nevents = 10, count;
	double events[10], time;

	LIKWID_MARKER_INIT;
	LIKWID_MARKER_THREADINIT;
	LIKWID_MARKER_REGISTER("compute");
	for (int i = 0; i < 8; i++) {
		LIKWID_MARKER_START("compute");
		spin(1000000);
		usleep(20000);
		LIKWID_MARKER_STOP("compute");
		if (i == 2)
			LIKWID_MARKER_RESET("compute");
	}
	LIKWID_MARKER_GET("compute", &nevents, events, &time, &count);
	printf("%d %d %.0f %.0f\n", count, nevents, nevents ? events[0] : 0, time * 1e9);
	LIKWID_MARKER_SWITCH;
	LIKWID_MARKER_WRITE_FILE("unused");
	NVMON_MARKER_START("nothing");
	LIKWID_MARKER_CLOSE;
	return !likwid_pinThread(likwid_getProcessorId()) || likwid_pinThread(-1);
}
