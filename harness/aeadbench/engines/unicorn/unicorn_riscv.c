/* RV32IMC in Unicorn. Encodings are those of the RISC-V Instruction Set Manual, volume I. */
#include "../runner/riscv.h"
#include "unicorn_isa.h"

#include <string.h>

enum { OPCODE_ATOMIC = 0x2f, OPCODE_JALR = 0x67, OPCODE_JAL = 0x6f };
enum { DIVISOR_IS_ZERO = 1 }; /* a step's `detail`, which timing/ibex.py reads */

#define S(n) {"s" #n, UC_RISCV_REG_S##n, true}

/* clang-format off */
static const struct saved_register saved[] = {
    S(0), S(1), S(2), S(3), S(4), S(5), S(6), S(7), S(8), S(9), S(10), S(11),
    {"gp", UC_RISCV_REG_GP, false},
    {"tp", UC_RISCV_REG_TP, false},
    {NULL, 0, false},
};
/* clang-format on */

static const struct interrupt_mask masks[] = {RISCV_MASKS(UC_RISCV_REG_MSTATUS, UC_RISCV_REG_MIE),
                                              {0}};

static const struct saved_register *saved_registers(void)
{
    return saved;
}

static uc_engine *open_cpu(const char *name)
{
    uc_engine *uc;

    if (strcmp(name, "rv32imc") != 0) {
        return NULL;
    }
    unicorn_check(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &uc), "start");
    /* The smallest that Unicorn has. It adds only the atomics, which `inspect` refuses. */
    unicorn_check(uc_ctl_set_cpu_model(uc, UC_CPU_RISCV32_SIFIVE_E31), "select the CPU");
    return uc;
}

static uint32_t instruction_bytes(const uint8_t *code)
{
    return (code[0] & 3) == 3 ? 4 : 2;
}

static void inspect_compressed(unsigned code, struct step *step)
{
    const unsigned source = code >> 7 & 31;

    if ((code & 0xe003) == 0x2001) { /* c.jal */
        step->flags |= STEP_CALL;
    } else if ((code & 0xe07f) == 0x8002 && source != 0) { /* c.jr, c.jalr */
        step->flags |= riscv_jump_flags(code >> 12 & 1, source);
    }
}

static void inspect_full(uint32_t code, struct step *step)
{
    const unsigned opcode = code & 0x7f;

    if (opcode == OPCODE_JAL || opcode == OPCODE_JALR) {
        step->flags |=
            riscv_jump_flags(code >> 7 & 31, opcode == OPCODE_JALR ? code >> 15 & 31 : 0);
    } else if ((code & 0xfe00407f) == 0x02004033) { /* div, divu, rem, remu */
        /* The dividend has no effect on the time. */
        step->value = core_get_register(UC_RISCV_REG_X0 + (int)(code >> 20 & 31));
        step->detail = step->value == 0 ? DIVISOR_IS_ZERO : 0;
        step->flags |= STEP_VARIABLE_LATENCY;
    } else if (opcode == OPCODE_ATOMIC) {
        monitor_fault(FAULT_ILLEGAL_INSTRUCTION, "rv32imc has no atomic instructions");
    }
}

static void inspect(const uint8_t *code, struct instruction *next)
{
    const uint32_t first = code[0] | code[1] << 8;

    if (riscv_branches_to_next(code, UC_RISCV_REG_X0)) {
        next->step.flags |= STEP_TAKEN;
    } else if (instruction_bytes(code) == 2) {
        inspect_compressed(first, &next->step);
    } else {
        inspect_full(first | (uint32_t)(code[2] | code[3] << 8) << 16, &next->step);
    }
    const bool is_branch = (first & 0x7f) == 0x63 || (first & 0xc003) == 0xc001;
    /* A branch is asked about each time. Whatever writes SP names x2 in bits 7 to 11. */
    next->is_plain = next->step.flags == 0 && !is_branch && (first >> 7 & 31) != 2;
}

const struct isa unicorn_riscv = {
    .open = open_cpu,
    .saved_registers = saved_registers,
    .interrupt_masks = masks,
    .sp_register = UC_RISCV_REG_SP,
    .instruction_bytes = instruction_bytes,
    .inspect = inspect,
};
