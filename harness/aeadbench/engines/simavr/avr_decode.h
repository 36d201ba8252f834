/* What an AVR opcode does to memory and control flow, from the AVR instruction set manual. */
#ifndef AVR_DECODE_H
#define AVR_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum avr_kind {
    AVR_PLAIN,
    AVR_ILLEGAL,
    AVR_SLEEP,
    AVR_SKIP,
    AVR_CALL,
    AVR_RETURN,
    AVR_POINTER, /* ld, ldd, st, std */
    AVR_DIRECT,  /* lds, sts */
    AVR_PUSH,
    AVR_POP,
    AVR_PROGRAM, /* lpm, elpm */
    AVR_OUT,
};

struct avr_opcode {
    uint8_t kind;
    uint8_t words;
    uint8_t pointer; /* the low register of X, Y or Z; or the I/O address of `out` */
    int8_t offset;   /* a displacement, or -1 for a pre-decrement */
    bool is_write;
    bool extended; /* RAMPZ extends the address */
};

struct avr_opcode avr_decode(uint16_t opcode);

static inline uint16_t word_at(const uint8_t *bytes, uint32_t address)
{
    return (uint16_t)(bytes[address] | bytes[address + 1] << 8);
}

/* simavr 1.6 takes some adiw and sbiw for two words, and so skips one word too many. */
static inline bool avr_skipped_too_far(const uint8_t *flash, uint32_t pc, uint32_t next_pc)
{
    return next_pc == pc + 6 && avr_decode(word_at(flash, pc)).kind == AVR_SKIP &&
           avr_decode(word_at(flash, pc + 2)).words == 1;
}

#endif
