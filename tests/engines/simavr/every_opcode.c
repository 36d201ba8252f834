/*
 * Has simavr run each opcode from many states, and avr_repeat do the same. It prints how many
 * opcodes were repeated, or the first difference.
 */
#include REPEAT_SOURCE

#include <simavr/sim_core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { START = 0x2000, RAM_START = 0x100, DATA_BYTES = 0x300, STATES = 48 };

struct stretch monitor_stretch;
static avr_t *avr;

struct state {
    uint8_t data[DATA_BYTES], sreg[FLAGS];
    uint32_t pc, cycles;
};

static uint32_t random_bits(void)
{
    static uint64_t seed = 1;

    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32);
}

static void shuffle(struct state *state, bool points_to_ram)
{
    static const uint8_t edges[] = {0, 1, 0x0f, 0x10, 0x7f, 0x80, 0xfe, 0xff};

    for (unsigned i = 0; i < 32; i++) {
        const uint32_t bits = random_bits();
        state->data[i] = bits & 1 ? edges[bits >> 1 & 7] : (uint8_t)(bits >> 8);
        state->sreg[i % FLAGS] = bits >> 16 & 1;
    }
    for (unsigned i = R_XL; points_to_ram && i <= R_ZL; i += 2) {
        set_word(state->data, i, 0x1c0 + random_bits() % 0x80);
    }
    set_word(state->data, R_SPL, 0x1c0 + random_bits() % 0x80);
}

static void enter(const struct state *state)
{
    memcpy(avr->data, state->data, DATA_BYTES);
    memcpy(avr->sreg, state->sreg, FLAGS);
    avr->pc = START;
    avr->cycle = 0;
    monitor_stretch = (struct stretch){.steps_left = 1, .sp = word_at(avr->data, R_SPL) + 1u};
    monitor_stretch.ram = (struct region){RAM_START, DATA_BYTES - RAM_START};
    monitor_stretch.buffers_end = DATA_BYTES;
}

static void leave(struct state *state)
{
    memcpy(state->data, avr->data, DATA_BYTES);
    memcpy(state->sreg, avr->sreg, FLAGS);
    state->pc = avr->pc;
    state->cycles = (uint32_t)avr->cycle;
}

static bool is_repeated(uint16_t opcode, struct state *before)
{
    const struct region flash = {0, 0x10000};
    const bool is_transfer = avr_decode(opcode).kind == AVR_POINTER;
    struct instruction *at = &instructions[START / 2];
    bool repeated = false;

    set_word(avr->flash, START, opcode);
    decode(at, opcode);
    for (unsigned turn = 0; at->action != SIMAVR && turn < STATES; turn++) {
        struct state ours, theirs;

        shuffle(before, is_transfer);
        enter(before);
        struct way *way = avr_repeat(avr, flash);
        leave(&ours);
        enter(before);
        avr->pc = avr_run_one(avr);
        leave(&theirs);
        if (way != NULL) {
            *way = (struct way){(int32_t)(theirs.pc - START) / 2, theirs.cycles};
        } else if (memcmp(&ours, &theirs, sizeof ours) != 0) {
            printf("opcode %04x differs\n", opcode);
            exit(1);
        }
        repeated |= way == NULL;
    }
    return repeated;
}

int main(void)
{
    struct state before = {0};
    unsigned repeated = 0;

    avr = avr_make_mcu_by_name("atmega1284p");
    avr_init(avr);
    for (unsigned i = 0; i < 0x10000; i++) {
        avr->flash[i] = (uint8_t)random_bits();
        before.data[RAM_START + i % (DATA_BYTES - RAM_START)] = (uint8_t)random_bits();
    }
    set_word(avr->flash, START + 2, 0);
    for (unsigned opcode = 0; opcode < 0x10000; opcode++) {
        repeated += is_repeated((uint16_t)opcode, &before);
    }
    printf("%u repeated\n", repeated);
    return 0;
}
