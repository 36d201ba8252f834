/* The operations and their flags are those of the AVR instruction set manual. */
#include "avr_repeat.h"

#include "avr_decode.h"

/* clang-format off */
enum action {
    UNDECODED, SIMAVR,
    ADD, ADC, SUB, SBC, CP, CPC, AND, OR, EOR, MOV, MOVW, MUL, ADIW, SBIW,
    COM, NEG, SWAP, INC, DEC, ASR, LSR, ROR, BLD, BST,
    LOAD, STORE, LPM, PUSH, POP, JUMP,
    IF_FLAG, IF_BIT, IF_EQUAL,
};
/* clang-format on */

enum { C = 1, Z = 2, N = 4, V = 8, S = 0x10, H = 0x20, T = 0x40, FLAGS = 8 };

static struct instruction {
    struct way ways[2];
    uint8_t action;
    uint8_t d, r;   /* registers. `r` is the pointer of a transfer */
    uint8_t r_mask; /* 0 if the second operand is `k` */
    uint8_t k;      /* a constant, or the mask of a bit */
    int8_t offset;  /* from the pointer to the address */
    int8_t advance; /* of the pointer */
} instructions[MAX_FLASH_BYTES / 2];

/* Decoding */

static void decode_transfer(struct instruction *at, uint16_t opcode, struct avr_opcode op)
{
    const unsigned mode = (opcode & 0xf000) == 0x9000 ? opcode & 3 : 0;

    at->action = op.kind == AVR_PROGRAM ? LPM : op.is_write ? STORE : LOAD;
    at->r = op.kind == AVR_PROGRAM ? R_ZL : op.pointer;
    at->offset = op.offset;
    at->advance = mode == 1 ? 1 : mode == 2 ? -1 : 0;
    /* The manual leaves it undefined if the pointer both moves and is the operand. */
    if (at->advance != 0 && at->d / 2 == at->r / 2) {
        at->action = SIMAVR;
    }
}

static void decode(struct instruction *at, uint16_t opcode)
{
    /* By the top six bits, by the top four, and by the lowest four. */
    static const uint8_t on_two[64] = {[1] = CPC, SBC, ADD, IF_EQUAL, CP,  SUB,
                                       ADC,       AND, EOR, OR,       MOV, [0x27] = MUL};
    static const uint8_t on_constant[16] = {[3] = CP, SBC, SUB, OR, AND, [14] = MOV};
    static const uint8_t on_one[16] = {COM, NEG, SWAP, INC, [5] = ASR, LSR, ROR, [10] = DEC};
    const struct avr_opcode op = avr_decode(opcode);
    const uint8_t d = opcode >> 4 & 31, low = opcode & 15, bit = 1 << (opcode & 7);

    *at = (struct instruction){.action = SIMAVR, .d = d};
    if (op.kind == AVR_ILLEGAL) {
        return;
    }
    if (op.kind == AVR_POINTER || (opcode & 0xfe0e) == 0x9004) {
        decode_transfer(at, opcode, op);
    } else if (op.kind == AVR_PUSH || op.kind == AVR_POP) {
        at->action = op.kind == AVR_PUSH ? PUSH : POP;
    } else if (on_two[opcode >> 10]) {
        at->action = on_two[opcode >> 10];
        at->r = low | (opcode >> 5 & 16);
        at->r_mask = 0xff;
    } else if (on_constant[opcode >> 12]) {
        at->action = on_constant[opcode >> 12];
        at->d = d | 16;
        at->k = low | (opcode >> 4 & 0xf0);
    } else if ((opcode & 0xfe00) == 0x9400 && on_one[low]) {
        at->action = on_one[low];
    } else if ((opcode & 0xff00) == 0x0100) {
        *at = (struct instruction){.action = MOVW, .d = 2 * (d & 15), .r = 2 * low};
    } else if ((opcode & 0xfe00) == 0x9600) {
        at->action = opcode & 0x0100 ? SBIW : ADIW;
        at->d = 24 + 2 * (d & 3);
        at->k = low | (opcode >> 2 & 0x30);
    } else if ((opcode & 0xf000) == 0xc000) {
        at->action = JUMP;
    } else if (opcode >= 0xf000) {
        static const uint8_t on_bit[8] = {IF_FLAG, IF_FLAG, IF_FLAG, IF_FLAG,
                                          BLD,     BST,     IF_BIT,  IF_BIT};
        at->action = on_bit[opcode >> 9 & 7];
        at->k = bit;
    }
}

/* Arithmetic. Each function returns the result, and sets the flags that it changes. */

static inline uint8_t with_flags(unsigned *flags, uint8_t result, unsigned overflow)
{
    const unsigned negative = result >> 7;

    *flags &= ~(unsigned)(Z | N | V | S);
    *flags |= (result == 0) * Z | negative * N | overflow * V | (negative ^ overflow) * S;
    return result;
}

static inline void set_flag(unsigned *flags, unsigned flag, bool value)
{
    *flags = (*flags & ~flag) | value * flag;
}

/* Bit n of `carries` is the carry, or the borrow, into bit n. */
static inline uint8_t summed(unsigned *flags, unsigned a, unsigned b, unsigned sum)
{
    const unsigned carries = a ^ b ^ sum;

    set_flag(flags, C, carries >> 8 & 1);
    set_flag(flags, H, carries >> 4 & 1);
    return with_flags(flags, (uint8_t)sum, (carries >> 7 ^ carries >> 8) & 1);
}

static inline uint8_t less_carry(unsigned *flags, unsigned a, unsigned b)
{
    const unsigned before = *flags;
    const uint8_t result = summed(flags, a, b, a - b - (before & C));

    *flags &= before | ~(unsigned)Z;
    return result;
}

static inline uint8_t shifted(unsigned *flags, unsigned a, unsigned top_bit)
{
    set_flag(flags, C, a & 1);
    return with_flags(flags, (uint8_t)(a >> 1 | top_bit << 7), top_bit ^ (a & 1));
}

static inline uint16_t summed_pair(unsigned *flags, unsigned a, unsigned sum)
{
    const unsigned carries = a ^ sum;

    with_flags(flags, (uint8_t)(sum >> 8), (carries >> 15 ^ carries >> 16) & 1);
    set_flag(flags, Z, (uint16_t)sum == 0);
    set_flag(flags, C, carries >> 16 & 1);
    return (uint16_t)sum;
}

static inline void set_word(uint8_t *data, unsigned low, unsigned value)
{
    data[low] = (uint8_t)value;
    data[low + 1] = (uint8_t)(value >> 8);
}

/* Running */

struct machine {
    uint8_t *data; /* the registers, and then RAM */
    const uint8_t *program;
    struct region flash;
    struct stretch stretch;
    unsigned flags;
};

/* It is in RAM, and not between the buffers and the stack. */
static inline bool is_in_use(const struct stretch *now, uint32_t address)
{
    return region_holds(now->ram, address, 1) && (address < now->buffers_end || address >= now->sp);
}

static inline bool transfer(struct machine *m, const struct instruction *at, enum action action)
{
    const uint16_t pointer = word_at(m->data, at->r), address = (uint16_t)(pointer + at->offset);

    if (action == LPM ? !region_holds(m->flash, address, 1) : !is_in_use(&m->stretch, address)) {
        return false;
    }
    set_word(m->data, at->r, pointer + at->advance);
    if (action == STORE) {
        m->data[address] = m->data[at->d];
    } else {
        m->data[at->d] = (action == LPM ? m->program : m->data)[address];
    }
    return true;
}

static inline bool push_or_pop(struct machine *m, uint8_t *value, bool is_push)
{
    const uint32_t address = m->stretch.sp - is_push, sp = address + !is_push;

    if (sp < m->stretch.lowest_sp || !region_holds(m->stretch.ram, address, 1)) {
        return false;
    }
    if (is_push) {
        m->data[address] = *value;
    } else {
        *value = m->data[address];
    }
    m->stretch.sp = sp;
    set_word(m->data, R_SPL, sp - 1);
    return true;
}

static inline bool takes_second_way(const struct machine *m, const struct instruction *at)
{
    return at->action == IF_FLAG  ? m->flags & at->k
           : at->action == IF_BIT ? m->data[at->d] & at->k
                                  : m->data[at->d] == m->data[at->r];
}

/* False, with nothing done, if the monitor must see it. */
static inline bool perform(struct machine *m, const struct instruction *at)
{
    uint8_t *const data = m->data, *const d = &data[at->d];
    unsigned *const flags = &m->flags;
    const unsigned a = *d, b = (data[at->r] & at->r_mask) | at->k;

    /* clang-format off */
    switch (at->action) {
    case ADD:  *d = summed(flags, a, b, a + b); break;
    case ADC:  *d = summed(flags, a, b, a + b + (*flags & C)); break;
    case SUB:  *d = summed(flags, a, b, a - b); break;
    case SBC:  *d = less_carry(flags, a, b); break;
    case CP:   summed(flags, a, b, a - b); break;
    case CPC:  less_carry(flags, a, b); break;
    case AND:  *d = with_flags(flags, a & b, 0); break;
    case OR:   *d = with_flags(flags, a | b, 0); break;
    case EOR:  *d = with_flags(flags, a ^ b, 0); break;
    case MOV:  *d = b; break;
    case MOVW: set_word(d, 0, word_at(data, at->r)); break;
    case ADIW: set_word(d, 0, summed_pair(flags, word_at(d, 0), word_at(d, 0) + b)); break;
    case SBIW: set_word(d, 0, summed_pair(flags, word_at(d, 0), word_at(d, 0) - b)); break;
    case COM:  *d = with_flags(flags, ~a, 0); *flags |= C; break;
    case NEG:  *d = summed(flags, 0, a, 0 - a); break;
    case SWAP: *d = a << 4 | a >> 4; break;
    case INC:  *d = with_flags(flags, a + 1, a == 0x7f); break;
    case DEC:  *d = with_flags(flags, a - 1, a == 0x80); break;
    case ASR:  *d = shifted(flags, a, a >> 7); break;
    case LSR:  *d = shifted(flags, a, 0); break;
    case ROR:  *d = shifted(flags, a, *flags & C); break;
    case BLD:  *d = *flags & T ? a | b : a & ~b; break;
    case BST:  set_flag(flags, T, a & b); break;
    case MUL:
        set_word(data, 0, a * b);
        set_flag(flags, C, a * b >> 15);
        set_flag(flags, Z, a * b == 0);
        break;
    case LOAD:  return transfer(m, at, LOAD);
    case STORE: return transfer(m, at, STORE);
    case LPM:   return transfer(m, at, LPM);
    case PUSH:  return push_or_pop(m, d, true);
    case POP:   return push_or_pop(m, d, false);
    default:    break;
    }
    /* clang-format on */
    return true;
}

struct way *avr_repeat(avr_t *avr, struct region flash)
{
    struct instruction *at = &instructions[avr->pc % MAX_FLASH_BYTES / 2];
    struct machine m = {avr->data, avr->flash, flash, monitor_stretch, 0};
    struct way *unknown = NULL;

    for (unsigned flag = 0; flag < FLAGS; flag++) {
        m.flags |= (unsigned)(avr->sreg[flag] != 0) << flag;
    }
    for (; m.stretch.steps_left != 0; m.stretch.steps_left--) {
        struct way *const way = &at->ways[at->action > JUMP && takes_second_way(&m, at)];
        const unsigned cycles = way->cycles;

        if (cycles == 0) {
            unknown = at->action > SIMAVR ? way : NULL;
            break;
        }
        if (at->action >= JUMP) {
            at += way->words;
        } else if (perform(&m, at)) {
            at++;
        } else {
            break;
        }
        m.stretch.cycles += cycles;
    }
    for (unsigned flag = 0; flag < FLAGS; flag++) {
        avr->sreg[flag] = m.flags >> flag & 1;
    }
    avr->pc = m.stretch.pc = 2 * (uint32_t)(at - instructions);
    avr->cycle += m.stretch.cycles - monitor_stretch.cycles; /* the chip's timers count by it */
    monitor_stretch = m.stretch;
    if (at->action == UNDECODED) {
        decode(at, word_at(avr->flash, avr->pc));
    }
    return unknown;
}
