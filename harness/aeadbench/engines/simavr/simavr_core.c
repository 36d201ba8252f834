/*
 * AVR in libsimavr. Each opcode is decoded before simavr runs it, since simavr would write past
 * its own buffer on a wild store, and lets illegal opcodes pass.
 */
#include "avr_decode.h"
#include "avr_repeat.h"

#include <simavr/sim_core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REGISTER_FILE_BYTES = 32, CPU_IO_START = 0x5b, CPU_IO_END = 0x60, LONGEST_SP_UPDATE = 4 };
enum { I_FLAG = -1 }; /* a register's id: simavr keeps the flags apart from its data */

static avr_t *avr;
static struct chip chip;
static unsigned sp_patience; /* the instructions within which the other half of SP must follow */

/* By address, each when it is first met. */
static struct avr_opcode decoded[MAX_FLASH_BYTES / 2];

uint8_t *core_ram(void)
{
    return avr->data + chip.ram.start;
}

const struct saved_register *core_saved_registers(void)
{
    /* r1 is always zero. Arguments take pairs from r25 down, as far as r8. */
    static struct saved_register saved[] = {
        {"r1", 1, false},   {"r2", 2, true},    {"r3", 3, true},    {"r4", 4, true},
        {"r5", 5, true},    {"r6", 6, true},    {"r7", 7, true},    {"r8", 8, false},
        {"r9", 9, false},   {"r10", 10, false}, {"r11", 11, false}, {"r12", 12, false},
        {"r13", 13, false}, {"r14", 14, false}, {"r15", 15, false}, {"r16", 16, false},
        {"r17", 17, false}, {"r28", 28, true},  {"r29", 29, true},  {NULL, 0, false},
    };
    const int arguments = (int)monitor_narrow_arguments();

    for (int id = 8; id <= 17; id++) {
        saved[id - 1].poison = arguments != 0 && id < 26 - 2 * arguments;
    }
    return saved;
}

const struct interrupt_mask *core_interrupt_masks(void)
{
    static const struct interrupt_mask masks[] = {{"SREG's I flag", I_FLAG, 1, 1, 0}, {0}};
    return masks;
}

uint32_t core_get_register(int id)
{
    return id == I_FLAG ? avr->sreg[S_I] : avr->data[id];
}

void core_set_register(int id, uint32_t value)
{
    *(id == I_FLAG ? &avr->sreg[S_I] : &avr->data[id]) = (uint8_t)value;
}

static void discard_log(avr_t *unused, const int level, const char *format, va_list arguments)
{
    (void)unused, (void)level, (void)format, (void)arguments;
}

static void open_chip(void)
{
    avr_global_logger_set(discard_log);
    avr = avr_make_mcu_by_name(chip.cpu);
    if (avr == NULL) {
        monitor_error("simavr has no part '%s'", chip.cpu);
    }
    const char *imagined = getenv("AEADBENCH_IMAGINED_RAM");
    if (imagined != NULL && *imagined != 0) {
        avr->ramend = (uint16_t)(chip.ram.start + chip.ram.size - 1);
    }
    if (chip.ram.start <= avr->ioend || chip.ram.start + chip.ram.size > avr->ramend + 1u ||
        chip.flash.size > avr->flashend + 1) {
        monitor_error("the firmware's memory does not fit simavr's %s", chip.cpu);
    }
    /* Some parts print a remark as they start, and standard output carries our frames. */
    int frames = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    avr_init(avr);
    fflush(stdout);
    dup2(frames, STDOUT_FILENO);
    close(frames);
    memcpy(avr->flash, chip.image, chip.flash.size);
    avr->pc = chip.entry;
    avr->state = cpu_Running;
    avr->run_cycle_count = 0; /* one instruction at a time */
}

/* Flash and RAM are separate spaces here, so the monitor cannot tell a wild read by itself. */
static void access_data(uint32_t address, bool is_write, bool by_pointer)
{
    bool is_cpu =
        address < REGISTER_FILE_BYTES || (address >= CPU_IO_START && address < CPU_IO_END);

    if (region_holds(chip.ram, address, 1)) {
        monitor_access(address, 1, is_write);
    } else if (address >= chip.ram.start || (by_pointer && !is_cpu)) {
        monitor_fault(FAULT_WILD_ACCESS, "%s 0x%x, outside RAM", is_write ? "write to" : "read of",
                      address);
    }
}

static void inspect(const struct avr_opcode *op, struct step *step)
{
    uint16_t sp = word_at(avr->data, R_SPL);

    switch (op->kind) {
    case AVR_ILLEGAL:
        monitor_fault(FAULT_ILLEGAL_INSTRUCTION, "opcode 0x%04x", word_at(avr->flash, step->pc));
    case AVR_SLEEP:
        monitor_fault(FAULT_HANG, "sleep, with nothing to wake the chip");
    case AVR_CALL:
        step->flags = STEP_CALL;
        access_data((uint16_t)(sp - 1), true, true);
        return;
    case AVR_RETURN:
        step->flags = STEP_RETURN;
        access_data(sp + 2u, false, true);
        return;
    case AVR_POINTER:
        step->value = (uint16_t)(word_at(avr->data, op->pointer) + op->offset);
        access_data(step->value, op->is_write, true);
        break;
    case AVR_DIRECT:
        step->value = word_at(avr->flash, step->pc + 2);
        access_data(step->value, op->is_write, false);
        break;
    case AVR_PUSH:
    case AVR_POP:
        step->value = sp + (op->kind == AVR_POP);
        access_data(step->value, op->is_write, true);
        break;
    case AVR_PROGRAM:
        step->value = word_at(avr->data, R_ZL);
        step->value |= op->extended && avr->rampz ? (uint32_t)avr->data[avr->rampz] << 16 : 0;
        if (!region_holds(chip.flash, step->value, 1)) {
            monitor_fault(FAULT_WILD_ACCESS, "read of 0x%x, outside flash", step->value);
        }
        break;
    default:
        return;
    }
    step->flags = STEP_MEMORY;
}

/*
 * The halves of SP are written apart, so it holds nonsense in between. This gives the last whole
 * value until the other half follows.
 */
static uint32_t settled_sp(const struct avr_opcode *op, uint32_t address)
{
    static unsigned first_half;
    uint32_t written = op->is_write ? address : 0;

    if (op->kind == AVR_PLAIN && sp_patience == 0) {
        return word_at(avr->data, R_SPL) + 1u;
    }
    if (op->kind == AVR_OUT) {
        written = REGISTER_FILE_BYTES + op->pointer;
    }
    if (written == R_SPL || written == R_SPH) {
        sp_patience = sp_patience != 0 && first_half != written ? 0 : LONGEST_SP_UPDATE;
        first_half = written;
    } else if (sp_patience != 0) {
        sp_patience = op->kind == AVR_PLAIN || op->kind == AVR_OUT ? sp_patience - 1 : 0;
    }
    return sp_patience == 0 ? word_at(avr->data, R_SPL) + 1u : monitor_stretch.sp;
}

static const struct avr_opcode *decode(uint32_t pc)
{
    struct avr_opcode *op = &decoded[pc % MAX_FLASH_BYTES / 2];

    if (op->words == 0) {
        *op = avr_decode(word_at(avr->flash, pc));
    }
    return op;
}

void core_run(const struct chip *given)
{
    chip = *given;
    open_chip();
    for (;;) {
        const bool repeats =
            monitor_stretch.steps_left != 0 && monitor_stretch.trace == NULL && sp_patience == 0;
        struct way *const way = repeats ? avr_repeat(avr, chip.flash) : NULL;
        struct step step = {.pc = avr->pc};
        const struct avr_opcode *op = decode(step.pc);
        const avr_cycle_count_t before = avr->cycle;

        if (op->kind != AVR_PLAIN) {
            inspect(op, &step);
        }
        avr->pc = avr_run_one(avr);
        if (avr->state != cpu_Running) {
            monitor_fault(FAULT_WILD_ACCESS, "simavr marked the CPU as crashed");
        }
        if (op->kind == AVR_SKIP && avr_skipped_too_far(avr->flash, step.pc, avr->pc)) {
            avr->pc -= 2;
            avr->cycle--;
        }
        step.cycles = (uint8_t)(avr->cycle - before);
        step.flags |= avr->pc != step.pc + 2u * op->words ? STEP_TAKEN : 0;
        if (way != NULL && region_holds(monitor_stretch.code, avr->pc, 1)) {
            *way = (struct way){(int32_t)(avr->pc - step.pc) / 2, step.cycles};
        }
        monitor_step(&step, avr->pc, settled_sp(op, step.value));
    }
}
