/* SPDX-License-Identifier: MIT */
/* jevents' count of the interrupts that reach this thread in user mode. */
#ifndef INTERRUPTS_H
#define INTERRUPTS_H 1

#ifdef __cplusplus
extern "C" {
#endif

/* Where the CPU cannot count them, this says so on stderr, and the count stays 0. */
void interrupts_init(void);
unsigned long long get_interrupts(void);
void interrupts_exit(void);

#ifdef __cplusplus
}
#endif

#endif
