/*
 * simavr decodes an instruction each time that it runs it, which is most of its work. So where no
 * trace is wanted, simavr runs a common instruction once, and this repeats it for the same cycles.
 */
#ifndef AVR_REPEAT_H
#define AVR_REPEAT_H

#include "../runner/core.h"

#include <simavr/sim_avr.h>

enum { MAX_FLASH_BYTES = 1 << 18 };

/* One way through an instruction. A branch or a skip has two. */
struct way {
    int32_t words : 24;  /* to the next instruction */
    uint32_t cycles : 8; /* 0 until simavr has gone this way */
};

/*
 * Counts in the monitor's stretch, up to an instruction that simavr must run or the monitor must
 * see. If it lacks only that instruction's way, it returns the way for the caller to fill in.
 */
struct way *avr_repeat(avr_t *avr, struct region flash);

#endif
