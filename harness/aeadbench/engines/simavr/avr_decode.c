#include "avr_decode.h"

enum { X = 26, Y = 28, Z = 30 };

/* 1001 00sd dddd mmmm: `s` stores, and `m` is the addressing mode. */
static struct avr_opcode decode_transfer(uint16_t opcode)
{
    struct avr_opcode op = {.kind = AVR_POINTER, .words = 1, .is_write = opcode & 0x0200};
    unsigned mode = opcode & 15;

    if (mode == 0) {
        op.kind = AVR_DIRECT;
        op.words = 2;
    } else if (mode == 15) {
        op.kind = op.is_write ? AVR_PUSH : AVR_POP;
    } else if (mode >= 4 && mode <= 7) {
        op.kind = op.is_write ? AVR_ILLEGAL : AVR_PROGRAM;
        op.extended = mode >= 6;
    } else if (mode == 3 || mode == 8 || mode == 11) {
        op.kind = AVR_ILLEGAL;
    } else {
        op.pointer = mode < 3 ? Z : mode < 11 ? Y : X;
        op.offset = (mode & 3) == 2 ? -1 : 0;
    }
    return op;
}

/* 1001 010x xxxx xxxx: one register, or none. */
static enum avr_kind single_operand_kind(uint16_t opcode)
{
    switch (opcode) {
    case 0x9508: /* ret */
    case 0x9518: /* reti */
        return AVR_RETURN;
    case 0x9509: /* icall */
    case 0x9519: /* eicall */
        return AVR_CALL;
    case 0x9409: /* ijmp */
    case 0x9419: /* eijmp */
    case 0x95a8: /* wdr */
        return AVR_PLAIN;
    case 0x9588:
        return AVR_SLEEP;
    case 0x95c8:
    case 0x95d8:
        return AVR_PROGRAM;
    default:
        break;
    }
    unsigned low = opcode & 15;
    bool sets_flag = low == 8 && !(opcode & 0x0100);
    if (low == 4 || low == 9 || low == 11 || (low == 8 && !sets_flag)) {
        return AVR_ILLEGAL; /* reserved; or break, spm and des, which no benchmark may run */
    }
    return low >= 14 ? AVR_CALL : AVR_PLAIN;
}

struct avr_opcode avr_decode(uint16_t opcode)
{
    struct avr_opcode op = {.kind = AVR_PLAIN, .words = 1};

    if ((opcode & 0xfc00) == 0x9000) {
        return decode_transfer(opcode);
    }
    if ((opcode & 0xd000) == 0x8000) {
        op.kind = AVR_POINTER;
        op.is_write = opcode & 0x0200;
        op.pointer = opcode & 8 ? Y : Z;
        op.offset = (int8_t)((opcode & 7) | (opcode >> 7 & 0x18) | (opcode >> 8 & 0x20));
    } else if ((opcode & 0xfe00) == 0x9400) {
        op.kind = single_operand_kind(opcode);
        op.words = (opcode & 12) == 12 ? 2 : 1;
        op.extended = opcode == 0x95d8;
    } else if ((opcode & 0xf000) == 0xd000) {
        op.kind = opcode == 0xd000 ? AVR_PLAIN : AVR_CALL; /* `rcall .+0` only makes stack room */
    } else if ((opcode & 0xf800) == 0xb800) {
        op.kind = AVR_OUT;
        op.pointer = (uint8_t)((opcode & 15) | (opcode >> 5 & 0x30));
    } else if ((opcode != 0 && opcode < 0x0100) || (opcode & 0xf808) == 0xf808) {
        op.kind = AVR_ILLEGAL;
    } else if ((opcode & 0xfc00) == 0x1000 || (opcode & 0xfd00) == 0x9900 ||
               (opcode & 0xfc00) == 0xfc00) {
        op.kind = AVR_SKIP;
    }
    return op;
}
