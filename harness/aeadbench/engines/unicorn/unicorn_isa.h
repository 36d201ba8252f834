/* What unicorn_core.c must be told about an instruction set. */
#ifndef UNICORN_ISA_H
#define UNICORN_ISA_H

#include "../runner/core.h"

#include <unicorn/unicorn.h>

/* What is known of an instruction just before it runs. */
struct instruction {
    struct step step;
    bool needs_alignment; /* the chip faults if its data is not aligned */
    bool is_plain;        /* it cannot write SP, and sets no field but `needs_alignment` */
    unsigned guarded;     /* how many of the following instructions it makes conditional */
};

struct isa {
    /* NULL if the CPU belongs to another instruction set. */
    uc_engine *(*open)(const char *cpu);
    const struct saved_register *(*saved_registers)(void);
    const struct interrupt_mask *interrupt_masks;
    int sp_register;
    uint32_t entry_bits;
    uint32_t misaligned_traps; /* a mask of Unicorn's numbers for them */
    struct region peripherals; /* what start-up code may write to, to no effect */
    uint32_t (*instruction_bytes)(const uint8_t *code);
    void (*inspect)(const uint8_t *code, struct instruction *next);
};

extern const struct isa unicorn_arm, unicorn_riscv;

/* Ends the runner if a call into Unicorn failed. */
void unicorn_check(uc_err error, const char *action);

#endif
