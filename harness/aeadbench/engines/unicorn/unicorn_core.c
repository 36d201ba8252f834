/*
 * A core on the Unicorn library. Unicorn knows nothing of time, so steps leave here without
 * cycles, and engines/timing/ fills them in.
 */
#include "unicorn_isa.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, WORD_BYTES = 4 };

static const struct isa *const isas[] = {&unicorn_arm, &unicorn_riscv};

static const struct isa *isa;
static uc_engine *uc;
static struct region flash_region, ram_region;
static const uint8_t *flash;
static uint8_t *ram;

static struct instruction current;
static uint32_t current_bytes; /* 0 before the first instruction */
static unsigned guarded_left;

/* By halfword of flash. A plain instruction is inspected once, and SP is not read after it. */
static struct plain {
    uint8_t bytes; /* 0 if none is known to start here */
    bool needs_alignment;
} *plain;
static bool is_known; /* the current instruction is one of those */

void unicorn_check(uc_err error, const char *action)
{
    if (error != UC_ERR_OK) {
        monitor_error("Unicorn cannot %s: %s", action, uc_strerror(error));
    }
}

uint8_t *core_ram(void)
{
    return ram;
}

const struct saved_register *core_saved_registers(void)
{
    return isa->saved_registers();
}

const struct interrupt_mask *core_interrupt_masks(void)
{
    return isa->interrupt_masks;
}

uint32_t core_get_register(int id)
{
    uint32_t value = 0;
    uc_reg_read(uc, id, &value);
    return value;
}

void core_set_register(int id, uint32_t value)
{
    uc_reg_write(uc, id, &value);
}

static const uint8_t *code_at(uint32_t pc)
{
    if (region_holds(ram_region, pc, 2)) {
        return ram + (pc - ram_region.start);
    }
    if (!region_holds(flash_region, pc, 2)) {
        monitor_fault(FAULT_WILD_ACCESS, "jump to 0x%x, outside flash", pc);
    }
    return flash + (pc - flash_region.start);
}

static struct plain *plain_at(uint32_t pc)
{
    return pc - flash_region.start < flash_region.size ? &plain[(pc - flash_region.start) / 2]
                                                       : NULL;
}

/*
 * Reports the current instruction. Unicorn calls no hook for an instruction whose condition fails
 * in an IT block, so those are put back. Only the last of a block may branch, so a gap inside a
 * block is always made of failed ones.
 */
static void finish_instruction(uint32_t next_pc)
{
    const uint32_t sp = is_known ? monitor_stretch.sp : core_get_register(isa->sp_register);
    uint32_t following = current.step.pc + current_bytes;
    struct step done;

    if (current.is_plain && sp == monitor_stretch.sp && plain_at(current.step.pc) != NULL) {
        *plain_at(current.step.pc) = (struct plain){current_bytes, current.needs_alignment};
    }
    step_copy(&done, &current.step);
    while (guarded_left != 0 && following != next_pc) {
        monitor_step(&done, following, sp);
        done = (struct step){.pc = following, .flags = STEP_SKIPPED};
        following += isa->instruction_bytes(code_at(following));
        guarded_left--;
    }
    if (following != next_pc) {
        done.flags |= STEP_TAKEN;
    }
    monitor_step(&done, next_pc, sp);
}

static void on_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *user)
{
    const uint32_t pc = (uint32_t)address;
    (void)engine, (void)size, (void)user;

    if (current_bytes != 0) {
        finish_instruction(pc);
    }
    current = (struct instruction){.step.pc = pc};
    const struct plain *const known = plain_at(pc);
    is_known = known != NULL && known->bytes != 0;
    if (is_known) {
        current_bytes = known->bytes;
        current.needs_alignment = known->needs_alignment;
    } else {
        const uint8_t *code = code_at(pc);
        current_bytes = isa->instruction_bytes(code);
        isa->inspect(code, &current);
    }
    guarded_left = guarded_left != 0 ? guarded_left - 1 : current.guarded;
}

static void check_access(uint32_t address, uint32_t size, bool is_write)
{
    /* Unicorn lets misaligned ldm, ldrd and their kin pass. No chip asks for more than a word. */
    if (current.needs_alignment && address % (size < WORD_BYTES ? size : WORD_BYTES) != 0) {
        monitor_fault(FAULT_MISALIGNED, "misaligned %u-byte %s 0x%x", size,
                      is_write ? "write to" : "read of", address);
    }
    if (!region_holds(isa->peripherals, address, size)) {
        monitor_access(address, size, is_write);
    }
}

static void on_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                      int64_t value, void *user)
{
    (void)engine, (void)value, (void)user;

    check_access((uint32_t)address, (uint32_t)size, type == UC_MEM_WRITE);
    if (!(current.step.flags & STEP_MEMORY)) {
        current.step.flags |= STEP_MEMORY;
        current.step.value = (uint32_t)address;
    }
}

/*
 * Before each memory hook, Unicorn searches its translated block to bring the PC up to date. That
 * is half of its work, and leaves the IT bits of the CPSR set, which puts later instructions under
 * the condition. We know the PC, and never resume after a trap, so the linker puts these in its
 * place.
 */
bool __wrap_cpu_restore_state_arm(void)
{
    return true;
}

bool __wrap_cpu_restore_state_riscv32(void)
{
    return true;
}

static bool on_bad_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *user)
{
    (void)engine, (void)value, (void)user;

    if (type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT) {
        monitor_fault(FAULT_WILD_ACCESS, "jump to 0x%x, outside flash", (uint32_t)address);
    }
    check_access((uint32_t)address, (uint32_t)size,
                 type == UC_MEM_WRITE_UNMAPPED || type == UC_MEM_WRITE_PROT);
    return false;
}

static _Noreturn void refuse_instruction(void)
{
    const uint8_t *code = code_at(current.step.pc);
    const unsigned first = code[0] | code[1] << 8, second = code[2] | code[3] << 8;

    if (current_bytes == 2) {
        monitor_fault(FAULT_ILLEGAL_INSTRUCTION, "the CPU traps on instruction %04x", first);
    }
    monitor_fault(FAULT_ILLEGAL_INSTRUCTION, "the CPU traps on instruction %04x %04x", first,
                  second);
}

static void on_trap(uc_engine *engine, uint32_t number, void *user)
{
    (void)engine, (void)user;

    if (number < 32 && (isa->misaligned_traps >> number & 1)) {
        monitor_fault(FAULT_MISALIGNED, "misaligned access, which this CPU cannot make");
    }
    refuse_instruction();
}

static void *zeroed(size_t bytes)
{
    void *memory = calloc(bytes, 1);

    if (memory == NULL) {
        monitor_error("out of memory");
    }
    return memory;
}

/* Maps the pages that hold a region. The monitor guards its exact bounds. */
static uint8_t *map_region(struct region region, uint32_t permissions)
{
    const uint32_t lead = region.start % PAGE_BYTES;
    const size_t bytes = ((size_t)lead + region.size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    /* The spare word lets `inspect` read a whole instruction at the very end. */
    uint8_t *pages = zeroed(bytes + WORD_BYTES);

    unicorn_check(uc_mem_map_ptr(uc, region.start - lead, bytes, permissions, pages),
                  "map the target's flash and RAM");
    return pages + lead;
}

static void add_hook(int types, void *callback)
{
    uc_hook handle;
    unicorn_check(uc_hook_add(uc, &handle, types, callback, NULL, 1, 0), "add a hook");
}

static void open_cpu(const char *cpu)
{
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        isa = isas[i];
        uc = isa->open(cpu);
        if (uc != NULL) {
            return;
        }
    }
    monitor_error("it has no CPU '%s'", cpu);
}

static _Noreturn void explain_stop(uc_err error)
{
    if (error == UC_ERR_OK) {
        monitor_fault(FAULT_HANG, "the CPU sleeps, and no interrupt will wake it");
    }
    if (error != UC_ERR_INSN_INVALID) {
        unicorn_check(error, "go on");
    }
    refuse_instruction();
}

void core_run(const struct chip *chip)
{
    open_cpu(chip->cpu);
    flash_region = chip->flash;
    ram_region = chip->ram;
    plain = zeroed((chip->flash.size / 2 + 1) * sizeof *plain);
    flash =
        memcpy(map_region(chip->flash, UC_PROT_READ | UC_PROT_EXEC), chip->image, chip->flash.size);
    ram = map_region(chip->ram, UC_PROT_ALL);
    if (isa->peripherals.size != 0) {
        map_region(isa->peripherals, UC_PROT_READ | UC_PROT_WRITE);
    }
    core_set_register(isa->sp_register, chip->ram.start + chip->ram.size);

    add_hook(UC_HOOK_CODE, on_instruction);
    add_hook(UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access);
    add_hook(UC_HOOK_MEM_INVALID, on_bad_access);
    add_hook(UC_HOOK_INTR, on_trap);
    /* With an empty list of exits, no address ends the run. */
    unicorn_check(uc_ctl_exits_enable(uc), "run without an end address");
    explain_stop(uc_emu_start(uc, chip->entry | isa->entry_bits, 0, 0, 0));
}
