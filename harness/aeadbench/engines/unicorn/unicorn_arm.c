/* Cortex-M in Unicorn. Encodings are those of the ARMv7-M Architecture Reference Manual, A5. */
#include "unicorn_isa.h"

#include <string.h>

struct cpu {
    const char *name;
    int model;
    bool armv6m, early_multiplier, fpu;
};

static const struct cpu cpus[] = {
    {"cortex-m0", UC_CPU_ARM_CORTEX_M0, .armv6m = true},
    {"cortex-m0plus", UC_CPU_ARM_CORTEX_M0, .armv6m = true},
    {"cortex-m3", UC_CPU_ARM_CORTEX_M3, .early_multiplier = true},
    {"cortex-m4", UC_CPU_ARM_CORTEX_M4, .fpu = true},
    {"cortex-m7", UC_CPU_ARM_CORTEX_M7, .fpu = true},
    {"cortex-m33", UC_CPU_ARM_CORTEX_M33, .fpu = true},
};

static const struct cpu *cpu;

#define R(n) {"r" #n, UC_ARM_REG_R##n, true}
#define S(n) {"s" #n, UC_ARM_REG_S##n, true}

enum { SAVED_FLOAT_REGISTERS = 16 };

/* clang-format off */
static const struct saved_register saved[] = {
    S(16), S(17), S(18), S(19), S(20), S(21), S(22), S(23),
    S(24), S(25), S(26), S(27), S(28), S(29), S(30), S(31),
    R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11),
    {NULL, 0, false},
};
/* clang-format on */

static const struct interrupt_mask masks[] = {
    CORTEX_M_MASKS(UC_ARM_REG_PRIMASK, UC_ARM_REG_FAULTMASK, UC_ARM_REG_BASEPRI), {0}};

static const struct saved_register *saved_registers(void)
{
    return cpu->fpu ? saved : saved + SAVED_FLOAT_REGISTERS;
}

static uc_engine *open_cpu(const char *name)
{
    for (cpu = cpus; cpu < cpus + sizeof cpus / sizeof *cpus; cpu++) {
        if (strcmp(cpu->name, name) == 0) {
            uc_engine *uc;
            /* Not UC_MODE_MCLASS, which silently makes every core a Cortex-M33. */
            unicorn_check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &uc), "start");
            unicorn_check(uc_ctl_set_cpu_model(uc, cpu->model), "select the CPU");
            return uc;
        }
    }
    return NULL;
}

static uint32_t instruction_bytes(const uint8_t *code)
{
    return code[1] >= 0xe8 ? 4 : 2;
}

static uint32_t operand(unsigned number)
{
    /* SP and PC are not valid operands of a multiplication or a division. */
    return core_get_register(number <= 12 ? UC_ARM_REG_R0 + (int)number : UC_ARM_REG_LR);
}

static unsigned nonzero_halves(uint32_t value)
{
    return (value >> 16 != 0) << 1 | ((value & 0xffff) != 0);
}

static unsigned magnitude_bits(uint32_t value, bool is_signed)
{
    const uint32_t magnitude = is_signed && value >> 31 ? 0u - value : value;
    return magnitude == 0 ? 0 : 32 - (unsigned)__builtin_clz(magnitude);
}

/* timing/operand_latency.py reads `detail`, and describes it. */
static void inspect_multiply_divide(unsigned first, unsigned second, struct step *step)
{
    const bool divides = first & 0x10, is_signed = !(first & 0x20);

    if (!divides && !cpu->early_multiplier) {
        return;
    }
    const uint32_t n = operand(first & 15), m = operand(second & 15);
    if (divides) {
        step->detail = 1 + 33 * magnitude_bits(n, is_signed) + magnitude_bits(m, is_signed);
    } else {
        step->detail = 1 + 8 * nonzero_halves(n) + 2 * nonzero_halves(m) + (is_signed && m >> 31);
    }
    step->value = hash_operands(n, m);
    step->flags |= STEP_VARIABLE_LATENCY;
}

static void inspect_narrow(unsigned code, struct instruction *next)
{
    const bool is_it = (code & 0xff00) == 0xbf00 && (code & 15) != 0;
    const bool is_cbz = (code & 0xf500) == 0xb100;

    if (cpu->armv6m && (is_it || is_cbz)) {
        /* Unicorn's Cortex-M0 would run them. */
        monitor_fault(FAULT_ILLEGAL_INSTRUCTION, "%s has no %s instruction", cpu->name,
                      is_it ? "it" : "cbz or cbnz");
    }
    if (is_it) {
        next->guarded = 4 - (unsigned)__builtin_ctz(code);
    } else if ((code & 0xff80) == 0x4780) { /* blx */
        next->step.flags |= STEP_CALL;
    } else if (code == 0x4770 || code == 0x46f7 || (code & 0xff00) == 0xbd00) {
        next->step.flags |= STEP_RETURN; /* bx lr; mov pc, lr; pop {..., pc} */
    } else if ((code & 0xf000) == 0xc000 || (code & 0xf600) == 0xb400) {
        next->needs_alignment = true; /* ldm, stm; push, pop */
    }
}

static void inspect_wide(unsigned first, unsigned second, struct instruction *next)
{
    const bool loads_pc = (first & 0xff70) == 0xf850 && second >> 12 == 15;
    const bool is_table_branch = (first & 0xfff0) == 0xe8d0 && (second & 0xffe0) == 0xf000;

    /* Multiple, dual, exclusive and floating-point transfers. */
    if (((first & 0xfa00) == 0xe800 && !is_table_branch) || loads_pc) {
        next->needs_alignment = true;
    }
    if ((first & 0xf800) == 0xf000 && (second & 0xd000) == 0xd000) { /* bl */
        next->step.flags |= STEP_CALL;
    } else if ((first == 0xe8bd && second >> 15) || (first == 0xf85d && loads_pc)) {
        next->step.flags |= STEP_RETURN; /* pop {..., pc}; ldr pc, [sp], #n */
    } else if ((first & 0xff80) == 0xfb80) {
        inspect_multiply_divide(first, second, &next->step);
    }
}

static bool is_plain_narrow(unsigned code)
{
    return code < 0x4400 ||                            /* on low registers */
           (code < 0x4700 && (code & 0x85) != 0x85) || /* on any, but not to SP or PC */
           (code >= 0x4800 && code < 0xb000) ||        /* single transfers, and addresses */
           (code & 0xf700) == 0xb200;                  /* extend and reverse */
}

static bool is_plain_wide(unsigned first, unsigned second)
{
    enum { SP = 13, PC = 15 };
    const bool computes = (first & 0xfe00) == 0xea00 || (first >= 0xfa00 && first < 0xfb80) ||
                          ((first & 0xf800) == 0xf000 && second < 0x8000);
    const bool may_move_sp = (first & 0x8f) == SP; /* as the base, with no 12-bit offset */

    if (computes) {
        return (second >> 8 & 15) != SP;
    }
    return (first & 0xfe00) == 0xf800 && !may_move_sp && second >> 12 != SP && second >> 12 != PC;
}

static void inspect(const uint8_t *code, struct instruction *next)
{
    const unsigned first = code[0] | code[1] << 8;

    next->needs_alignment = cpu->armv6m;
    if (instruction_bytes(code) == 2) {
        inspect_narrow(first, next);
        next->is_plain = is_plain_narrow(first);
    } else {
        inspect_wide(first, code[2] | code[3] << 8, next);
        next->is_plain = is_plain_wide(first, code[2] | code[3] << 8);
    }
}

const struct isa unicorn_arm = {
    .open = open_cpu,
    .saved_registers = saved_registers,
    .interrupt_masks = masks,
    .sp_register = UC_ARM_REG_SP,
    .entry_bits = 1,
    .misaligned_traps = 1 << 4,     /* the data abort, which has no other cause without an MPU */
    .peripherals = {0xe000ed88, 4}, /* CPACR, which turns the FPU on */
    .instruction_bytes = instruction_bytes,
    .inspect = inspect,
};
