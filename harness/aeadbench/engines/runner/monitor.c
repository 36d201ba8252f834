/*
 * Serves requests to the firmware that a core runs. It reads a header, the images of flash and RAM,
 * and then requests from standard input, and writes frames to standard output; engine.py is the
 * other end.
 */
#include "core.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_TRACE, FRAME_REPLY, FRAME_FAULT, FRAME_DEVICE_READS };
enum { REQUEST_BLOCK_BYTES = 40, RESULT_OFFSET = 4, CHUNK_STEPS = 1 << 16, MAX_SAVED = 32 };
enum { LONGEST_CALL_BYTES = 4, START_UP_LIMIT = 20000000, MAX_MASKS = 4, JUNK_BYTES = 4096 };
/* A read so far past the last buffer is left to the tracker, as one past any other is. */
enum { OVER_READ_BYTES = 64 };
enum { CHUNK_READS = 1024 };
/* `Interrupts` in model/exchange.py. */
enum { INTERRUPTS_UNTOUCHED, INTERRUPTS_ENABLED, INTERRUPTS_MASKED };

static struct {
    struct region flash, ram;
    struct region harness, code; /* the driver's instructions, and the implementation's */
    uint32_t entry, wait, request_block, arena;
    uint32_t ram_image_bytes; /* what start-up copies to RAM, which may hold code */
    struct region heap;       /* the fields of `Heap` in model/firmware.py */
    uint32_t heap_unit, heap_flag_at;
} layout;

static const uint8_t *ram_image;
static uint8_t junk[JUNK_BYTES];

static struct {
    uint64_t instruction_limit;
    uint32_t timed, want_trace, arena_bytes, narrow_arguments, interrupts, unused;
    uint8_t block[REQUEST_BLOCK_BYTES];
} request = {.instruction_limit = START_UP_LIMIT};

static struct {
    uint64_t cycles, instructions;
    uint32_t stack, calls;
    int32_t result;
    uint32_t heap;
} reply;

/* The timed call that is under way. */
static struct {
    bool active;
    uint32_t pc, sp, lowest_sp;
    uint32_t original[MAX_SAVED], expected[MAX_SAVED];
    uint32_t original_mask[MAX_MASKS], expected_mask[MAX_MASKS];
} call;

/* The driver's latest call. A linker's veneer may stand between it and a function in RAM. */
static struct step driver_call;

static struct step chunk[CHUNK_STEPS];
static size_t chunk_steps;
static uint32_t device_reads[CHUNK_READS][2];
static size_t chunk_reads;
static bool serving;
static uint64_t executed;
static uint32_t arena_end, steps_granted;
struct stretch monitor_stretch;
static uint32_t lowest_access = UINT32_MAX; /* below the stack, by the current instruction */

static void write_frame(uint32_t kind, const void *head, size_t head_bytes, const void *body,
                        size_t body_bytes)
{
    const uint32_t header[] = {kind, (uint32_t)(head_bytes + body_bytes)};
    fwrite(header, sizeof header, 1, stdout);
    fwrite(head, 1, head_bytes, stdout);
    fwrite(body, 1, body_bytes, stdout);
    if (fflush(stdout) != 0) {
        _Exit(1);
    }
}

void monitor_fault(enum fault kind, const char *format, ...)
{
    const uint32_t head[] = {kind, monitor_stretch.pc};
    char message[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    write_frame(FRAME_FAULT, head, sizeof head, message, strlen(message));
    _Exit(0);
}

void monitor_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _Exit(1);
}

static void read_exactly(void *into, size_t bytes)
{
    if (fread(into, 1, bytes, stdin) != bytes) {
        monitor_error("the input was cut short");
    }
}

static uint8_t *ram_at(uint32_t address)
{
    return core_ram() + (address - layout.ram.start);
}

static bool in_ram_image(uint32_t address, uint32_t size)
{
    return region_holds((struct region){layout.ram.start, layout.ram_image_bytes}, address, size);
}

static bool in_implementation(uint32_t pc)
{
    return region_holds(layout.code, pc, 1) || in_ram_image(pc, 1);
}

/* A timing model decodes the image, so it would price the wrong instruction. */
static void check_unchanged(const struct step *done, uint32_t next_pc)
{
    const uint32_t bytes = done->flags & STEP_TAKEN ? 2 : next_pc - done->pc;

    if (done->cycles == 0 && in_ram_image(done->pc, bytes) &&
        memcmp(ram_at(done->pc), ram_image + (done->pc - layout.ram.start), bytes) != 0) {
        monitor_fault(FAULT_WILD_ACCESS, "the code in RAM at 0x%x was overwritten", done->pc);
    }
}

static void flush_trace(void)
{
    if (chunk_steps != 0) {
        write_frame(FRAME_TRACE, chunk, chunk_steps * sizeof *chunk, "", 0);
        chunk_steps = 0;
    }
}

static void flush_device_reads(void)
{
    if (chunk_reads != 0) {
        write_frame(FRAME_DEVICE_READS, device_reads, chunk_reads * sizeof *device_reads, "", 0);
        chunk_reads = 0;
    }
}

/* No byte is 0x00 or 0xff, and neighbours differ, so that unset bytes do not cancel. */
static void make_junk(void)
{
    uint32_t state = 1;

    for (uint32_t i = 0; i < JUNK_BYTES; i++) {
        state = state * 1664525u + 1013904223u;
        junk[i] = (uint8_t)(1 + (state >> 16) % 254);
    }
}

static void spoil(uint32_t start, uint32_t end)
{
    while (start < end) {
        const uint32_t room = JUNK_BYTES - start % JUNK_BYTES;
        const uint32_t bytes = end - start < room ? end - start : room;
        memcpy(ram_at(start), junk + start % JUNK_BYTES, bytes);
        start += bytes;
    }
}

/* Fills the free blocks of libc/heap.c with junk, and gives the bytes that the others take. */
static uint32_t spoil_heap(void)
{
    const uint32_t end = layout.heap.start + layout.heap.size;
    uint32_t taken = 0;

    for (uint32_t block = layout.heap.start, bytes; block < end; block += bytes) {
        const uint8_t *header = ram_at(block);
        bytes = (header[0] | header[1] << 8) * layout.heap_unit;
        if (bytes == 0 && block == layout.heap.start) {
            bytes = layout.heap.size;
        }
        if (bytes == 0 || bytes > end - block) {
            monitor_fault(FAULT_WILD_ACCESS, "the heap was overwritten at 0x%x", block);
        }
        if (header[layout.heap_flag_at]) {
            taken += bytes;
        } else {
            spoil(block + layout.heap_unit, block + bytes);
        }
    }
    return taken;
}

static void exchange(uint32_t sp)
{
    reply.heap = spoil_heap();
    if (serving) {
        flush_trace();
        flush_device_reads();
        memcpy(&reply.result, ram_at(layout.request_block + RESULT_OFFSET), sizeof reply.result);
        write_frame(FRAME_REPLY, &reply, sizeof reply, ram_at(layout.arena), request.arena_bytes);
    }
    if (fread(&request, sizeof request, 1, stdin) != 1) {
        _Exit(0);
    }
    arena_end = layout.arena + request.arena_bytes;
    if (arena_end > sp) {
        monitor_fault(FAULT_STACK_OVERFLOW, "the buffers reach into the stack");
    }
    memcpy(ram_at(layout.request_block), request.block, sizeof request.block);
    read_exactly(ram_at(layout.arena), request.arena_bytes);
    memset(&reply, 0, sizeof reply);
    executed = 0;
    serving = true;
}

__attribute__((weak)) const struct interrupt_mask *core_interrupt_masks(void)
{
    static const struct interrupt_mask none = {0};
    return &none;
}

static uint32_t get_mask(const struct interrupt_mask *mask)
{
    return core_get_register(mask->id) & mask->bits;
}

static void set_mask(const struct interrupt_mask *mask, uint32_t value)
{
    if (get_mask(mask) != value) {
        core_set_register(mask->id, (core_get_register(mask->id) & ~mask->bits) | value);
    }
}

static void prepare_masks(void)
{
    const struct interrupt_mask *masks = core_interrupt_masks();

    for (unsigned i = 0; masks[i].name != NULL; i++) {
        call.original_mask[i] = get_mask(&masks[i]);
        if (request.interrupts != INTERRUPTS_UNTOUCHED) {
            const bool masked = request.interrupts == INTERRUPTS_MASKED;
            set_mask(&masks[i], masked ? masks[i].masked : masks[i].enabled);
        }
        call.expected_mask[i] = get_mask(&masks[i]);
    }
}

static void check_masks(void)
{
    const struct interrupt_mask *masks = core_interrupt_masks();

    for (unsigned i = 0; masks[i].name != NULL; i++) {
        if (get_mask(&masks[i]) != call.expected_mask[i]) {
            const int shift = __builtin_ctz(masks[i].bits);
            monitor_fault(FAULT_ABI_VIOLATION,
                          "the interrupt mask was not kept: %s was %u on entry and %u on return",
                          masks[i].name, call.expected_mask[i] >> shift,
                          get_mask(&masks[i]) >> shift);
        }
        set_mask(&masks[i], call.original_mask[i]);
    }
}

static void begin_call(uint32_t call_pc, uint32_t sp)
{
    const struct saved_register *saved = core_saved_registers();

    spoil(arena_end, sp);
    prepare_masks();
    call.active = true;
    call.pc = call_pc;
    call.sp = call.lowest_sp = monitor_stretch.sp;
    for (unsigned i = 0; saved[i].name != NULL; i++) {
        call.original[i] = core_get_register(saved[i].id);
        if (saved[i].poison) {
            core_set_register(saved[i].id, 0xc5a7b391u + 0x03050709u * i);
        }
        call.expected[i] = core_get_register(saved[i].id);
    }
}

static void end_call(uint32_t sp)
{
    const struct saved_register *saved = core_saved_registers();

    if (sp != call.sp) {
        monitor_fault(FAULT_ABI_VIOLATION, "SP is off by %d bytes on return", (int)(sp - call.sp));
    }
    for (unsigned i = 0; saved[i].name != NULL; i++) {
        if (core_get_register(saved[i].id) != call.expected[i]) {
            monitor_fault(FAULT_ABI_VIOLATION, "register %s was not kept", saved[i].name);
        }
        core_set_register(saved[i].id, call.original[i]);
    }
    check_masks();
    if (call.sp - call.lowest_sp > reply.stack) {
        reply.stack = call.sp - call.lowest_sp;
    }
    reply.calls++;
    call.active = false;
}

static void count_step(const struct step *done, uint32_t next_pc, uint32_t sp)
{
    check_unchanged(done, next_pc);
    reply.cycles += done->cycles + (done->flags & STEP_LONG ? done->detail << 8 : 0);
    reply.instructions++;
    if (request.want_trace) {
        chunk[chunk_steps++] = *done;
        if (chunk_steps == CHUNK_STEPS) {
            flush_trace();
        }
    }
    if (sp < call.lowest_sp) {
        call.lowest_sp = sp;
    }
    if (sp < arena_end) {
        monitor_fault(FAULT_STACK_OVERFLOW, "the stack outgrew the %u bytes of RAM left for it",
                      call.sp - arena_end);
    }
    /* A push touches memory before SP moves, and a pop after, so either value may vouch for it. */
    if (lowest_access < sp) {
        monitor_fault(FAULT_WILD_ACCESS, "access to 0x%x, between the buffers and the stack",
                      lowest_access);
    }
    lowest_access = UINT32_MAX;
    if (next_pc - call.pc - 1 < LONGEST_CALL_BYTES) {
        end_call(sp);
    } else if (!in_implementation(next_pc)) {
        monitor_fault(FAULT_WILD_ACCESS, "jump to 0x%x, outside the implementation", next_pc);
    }
}

static void end_stretch(void)
{
    const uint32_t steps = steps_granted - monitor_stretch.steps_left;

    executed += steps;
    reply.instructions += steps;
    reply.cycles += monitor_stretch.cycles;
    chunk_steps += monitor_stretch.trace != NULL ? steps : 0;
    steps_granted = monitor_stretch.steps_left = monitor_stretch.cycles = 0;
}

/* It stops short of the step that fills the chunk or passes the limit. */
static void begin_stretch(void)
{
    const uint64_t room = CHUNK_STEPS - 1 - chunk_steps;
    const uint64_t allowed = request.instruction_limit - executed;

    steps_granted = monitor_stretch.steps_left = (uint32_t)(room < allowed ? room : allowed);
    monitor_stretch.lowest_sp = call.lowest_sp;
    monitor_stretch.buffers_end = arena_end;
    monitor_stretch.code = layout.code;
    monitor_stretch.ram = layout.ram;
    monitor_stretch.trace = request.want_trace ? chunk + chunk_steps : NULL;
}

void monitor_judge(const struct step *done, uint32_t next_pc, uint32_t sp)
{
    end_stretch();
    if (!call.active && done->flags & STEP_CALL) {
        driver_call = *done;
    }
    if (!call.active && serving && next_pc == request.timed) {
        if (driver_call.flags & STEP_CALL && in_ram_image(next_pc, 1)) {
            done = &driver_call;
        }
        begin_call(done->pc, sp);
    }
    if (call.active) {
        count_step(done, next_pc, sp);
    } else if (next_pc == layout.wait) {
        exchange(sp);
    } else if (!region_holds(layout.harness, next_pc, 1) && !in_implementation(next_pc)) {
        monitor_fault(FAULT_WILD_ACCESS, "jump to 0x%x, outside the program", next_pc);
    }
    if (++executed > request.instruction_limit) {
        monitor_fault(FAULT_HANG, "no return after %llu instructions",
                      (unsigned long long)request.instruction_limit);
    }
    monitor_stretch.pc = next_pc;
    monitor_stretch.sp = sp;
    /* A stretch ends where the code is left, so it would miss a return to a caller within it. */
    if (call.active && region_holds(layout.code, next_pc, 1) &&
        !region_holds(layout.code, call.pc, 1)) {
        begin_stretch();
    }
}

void monitor_device_read(uint32_t address, uint32_t value)
{
    if (serving) {
        device_reads[chunk_reads][0] = address;
        device_reads[chunk_reads][1] = value;
        if (++chunk_reads == CHUNK_READS) {
            flush_device_reads();
        }
    }
}

bool monitor_is_counting(void)
{
    return call.active;
}

unsigned monitor_narrow_arguments(void)
{
    return request.narrow_arguments;
}

void monitor_access(uint32_t address, uint32_t size, bool is_write)
{
    if (region_holds(layout.ram, address, size)) {
        const uint32_t beyond = arena_end + (is_write ? 0 : OVER_READ_BYTES);
        if (call.active && address >= beyond && address < monitor_stretch.sp &&
            address < lowest_access) {
            lowest_access = address;
            end_stretch();
        }
    } else if (is_write || !region_holds(layout.flash, address, size)) {
        monitor_fault(FAULT_WILD_ACCESS, "%s 0x%x, outside RAM", is_write ? "write to" : "read of",
                      address);
    }
}

int main(int argc, const char *const *argv)
{
    if (argc != 2) {
        monitor_error("usage: runner CPU");
    }
    read_exactly(&layout, sizeof layout);
    uint8_t *image = malloc((size_t)layout.flash.size + layout.ram_image_bytes);
    if (image == NULL) {
        monitor_error("out of memory");
    }
    read_exactly(image, (size_t)layout.flash.size + layout.ram_image_bytes);
    ram_image = image + layout.flash.size;
    make_junk();
    monitor_stretch.pc = layout.entry;
    const struct chip chip = {argv[1], layout.flash, layout.ram, layout.entry, image};
    core_run(&chip);
}
