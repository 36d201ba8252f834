/*
 * A runner is monitor.c and one CPU core. The core executes instructions and reports each; the
 * monitor serves requests, counts, traces, and judges what the firmware does.
 */
#ifndef CORE_H
#define CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct region {
    uint32_t start, size;
};

static inline bool region_holds(struct region region, uint32_t address, uint32_t size)
{
    return address - region.start < region.size && size <= region.size - (address - region.start);
}

struct chip {
    const char *cpu; /* the target manifest's word for it */
    struct region flash, ram;
    uint32_t entry;
    const uint8_t *image; /* all of flash */
};

/* model/trace.py has the same layout, and says what each flag means. */
enum {
    STEP_MEMORY = 1,
    STEP_SKIPPED = 2,
    STEP_CALL = 4,
    STEP_RETURN = 8,
    STEP_TAKEN = 16,
    STEP_VARIABLE_LATENCY = 32,
    STEP_LONG = 64,
};

struct step {
    uint32_t pc;
    uint32_t value;
    uint16_t detail; /* from a core to its timing model, in a form that the two agree on */
    uint8_t cycles;  /* 0 if a timing model will fill it in */
    uint8_t flags;
};

/* Field by field. A host stalls on a wide load of what it has just stored in narrow parts. */
static inline void step_copy(struct step *to, const struct step *from)
{
    to->pc = from->pc;
    to->value = from->value;
    to->detail = from->detail;
    to->cycles = from->cycles;
    to->flags = from->flags;
}

static inline void step_set_cycles(struct step *step, uint32_t cycles)
{
    step->cycles = (uint8_t)cycles;
    if (cycles > UINT8_MAX) {
        step->detail = (uint16_t)(cycles >> 8);
        step->flags |= STEP_LONG;
    }
}

/* For a step's value. It differs whenever one operand does, and almost always when both do. */
static inline uint32_t hash_operands(uint32_t a, uint32_t b)
{
    a *= 0x9e3779b1u;
    return (a ^ a >> 15) * 0x85ebca6bu + b;
}

/* In the order of FaultKind in model/exchange.py. */
enum fault {
    FAULT_HANG,
    FAULT_WILD_ACCESS,
    FAULT_STACK_OVERFLOW,
    FAULT_ILLEGAL_INSTRUCTION,
    FAULT_MISALIGNED,
    FAULT_ABI_VIOLATION,
};

/* A register that a called function must keep. */
struct saved_register {
    const char *name; /* NULL ends the list */
    int id;
    bool poison; /* it carries nothing into a call, so a telltale value may stand in it */
};

/* Bits of a register that hold interrupts off. A called function must leave them as they were. */
struct interrupt_mask {
    const char *name; /* NULL ends the list */
    int id;
    uint32_t bits;
    uint32_t enabled, masked; /* their value in each state */
};

/* clang-format off */
#define CORTEX_M_MASKS(primask, faultmask, basepri) \
    {"PRIMASK", primask, 1, 0, 1}, {"FAULTMASK", faultmask, 1, 0, 1}, \
    {"BASEPRI", basepri, 0xff, 0, 0x80}
/* clang-format on */

/* What a core supplies. */

/* Runs from reset, for ever: the monitor ends the process. */
_Noreturn void core_run(const struct chip *chip);
/* The host's copy of the chip's RAM, from its start. */
uint8_t *core_ram(void);
const struct saved_register *core_saved_registers(void);
/* A core may leave this out, and then no mask is checked. */
const struct interrupt_mask *core_interrupt_masks(void);
uint32_t core_get_register(int id);
/* Keeps as many low bits as the register has. */
void core_set_register(int id, uint32_t value);

/* What the monitor supplies. */

/*
 * Most instructions of a timed call stay in its code, and take the stack no deeper than it has
 * been. There is nothing to judge in them, so the monitor grants a stretch of them that are only
 * counted.
 */
struct stretch {
    uint32_t steps_left;
    uint32_t pc, sp; /* of the instruction that has begun */
    uint32_t lowest_sp, buffers_end;
    struct region code, ram;
    uint32_t cycles;
    struct step *trace; /* where the next step goes, or NULL */
};
extern struct stretch monitor_stretch;
void monitor_judge(const struct step *done, uint32_t next_pc, uint32_t sp);

/*
 * Called between instructions: `done` has finished, and `next_pc` has not begun. `sp` is the
 * lowest address that the stack holds. The monitor may change RAM and saved registers here.
 */
static inline void monitor_step(const struct step *done, uint32_t next_pc, uint32_t sp)
{
    struct stretch *const now = &monitor_stretch;

    if (now->steps_left == 0 || sp < now->lowest_sp || !region_holds(now->code, next_pc, 1) ||
        done->flags & STEP_LONG) {
        struct step copy; /* so that the core's own can stay in registers */
        step_copy(&copy, done);
        monitor_judge(&copy, next_pc, sp);
        return;
    }
    now->steps_left--;
    now->pc = next_pc;
    now->sp = sp;
    now->cycles += done->cycles;
    if (now->trace != NULL) {
        step_copy(now->trace++, done);
    }
}

/* Called before each access to data, but for the core's own peripherals and program space. */
void monitor_access(uint32_t address, uint32_t size, bool is_write);
/* Called with each word that a peripheral gives, so that the tracker can be given it too. */
void monitor_device_read(uint32_t address, uint32_t value);
/* The timed call is under way. */
bool monitor_is_counting(void);
/* How many arguments the timed function takes, if none is wider than a pointer; or else 0. */
unsigned monitor_narrow_arguments(void);
/* The firmware did wrong, in the instruction that has begun. */
_Noreturn void monitor_fault(enum fault kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The runner cannot go on, through no fault of the firmware. */
_Noreturn void monitor_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
