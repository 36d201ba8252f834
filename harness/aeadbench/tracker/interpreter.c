/* Executes P-code on values with shadows, and keeps the stack of calls. */
#include "tracker.h"

enum { MAX_DEPTH = 256 };

static struct frame {
    uint32_t call, back;
    bool is_tail;
    /* For a call of malloc: its size, and the register of its result. */
    uint64_t allocated;
    const struct operand *memory;
} frames[MAX_DEPTH + 1];
static unsigned depth; /* frames[0] stands for reset */

/* For each byte of the cells that is MARKED. */
static const struct event *cell_origins[MAX_CELLS * 8];

/* The first branch inside the current instruction whose condition had a shadow. */
static struct {
    struct op *op;
    shadows shadow;
    uint64_t outcome;
    const struct event *origin;
} doubt;

static inline struct word get(const struct operand *from)
{
    const struct word *cell = from->cell;
    return (struct word){cell->shadow >> from->shift & from->mask,
                         cell->value >> from->shift & from->mask};
}

static inline void put(const struct operand *to, struct word word)
{
    struct word *cell = to->cell;
    const uint64_t bits = to->mask << to->shift;

    cell->shadow = (cell->shadow & ~bits) | (word.shadow << to->shift & bits);
    cell->value = (cell->value & ~bits) | (word.value << to->shift & bits);
}

static const struct event **origins_of(const struct operand *operand)
{
    return &cell_origins[(operand->cell - cells) * 8 + operand->shift / 8];
}

static const struct event *origin_of(const struct operand *operand)
{
    const uint64_t marked = get(operand).shadow[MARKED];
    return marked != 0 ? origins_of(operand)[__builtin_ctzll(marked) / 8] : NULL;
}

static void set_origin(const struct operand *operand, const struct event *origin)
{
    for (unsigned i = 0; i < operand->bytes; i++) {
        origins_of(operand)[i] = origin;
    }
}

uint32_t stack_pointer(void)
{
    const uint64_t mask = (UINT64_C(1) << 8 * layout.sp_bytes) - 1;
    return (uint32_t)(cells[layout.sp_cell].value >> layout.sp_shift & mask) + layout.sp_is_free;
}

uint32_t return_address(void)
{
    return frames[depth].back;
}

uint32_t caller(unsigned outwards)
{
    return outwards < depth ? frames[depth - outwards].call : 0;
}

static void enter(const struct op *op, uint32_t back, bool is_tail)
{
    /* A call may serve as a long jump, in a loop. It then has its frame already. */
    for (unsigned open = depth; open > 0 && open + MAX_CALLERS > depth; open--) {
        if (frames[open].call == op->pc && (is_tail || depth == MAX_DEPTH)) {
            return;
        }
    }
    if (depth == MAX_DEPTH) {
        give_up(op->pc, "calls that nest more than %d deep", MAX_DEPTH);
    }
    frames[++depth] = (struct frame){op->pc, back, is_tail, 0, NULL};
}

/* Any indirect jump to where an open call goes on is a return. */
static void leave_for(uint32_t target)
{
    unsigned open = depth;

    while (open > 0 && (frames[open].back != target || frames[open].is_tail)) {
        open--;
    }
    if (open == 0) {
        return;
    }
    for (; depth >= open; depth--) {
        if (frames[depth].memory != NULL) {
            memory_forget(get(frames[depth].memory).value, frames[depth].allocated);
        }
    }
    memory_release_stack();
}

static inline void watch(struct op *op, enum event_kind kind, const struct operand *operand,
                         struct word word)
{
    if (any(word.shadow)) {
        note(op, kind, word.shadow, word.value, origin_of(operand));
    }
}

/*
 * Ends an instruction that chose by a condition with a shadow. Whatever it might have written takes
 * that shadow. A guarded instruction leaks if running it differs from skipping it in more than
 * that.
 */
static void join(const struct op *end)
{
    struct op *guard = doubt.op->code == GUARD ? doubt.op : NULL;
    bool is_slow = false, multiplies = false;
    unsigned stores = 0;

    for (const struct op *op = doubt.op; op < end; op++) {
        if (op->out.bytes != 0) {
            struct word word = get(&op->out);
            word.shadow |= doubt.shadow;
            put(&op->out, word);
            if (doubt.origin != NULL) {
                set_origin(&op->out, doubt.origin);
            }
        }
        is_slow |= op->code == LOAD || (op->code >= INT_DIV && op->code <= INT_SREM);
        multiplies |= op->code == INT_MULT;
        stores += op->code == STORE;
    }
    if (guard != NULL && (is_slow || stores != 0 || multiplies)) {
        const enum event_kind kind = is_slow || stores > 1 ? EVENT_BRANCH
                                     : stores != 0         ? EVENT_ADDRESS
                                                           : EVENT_FACTOR;
        note(guard, kind, doubt.shadow, doubt.outcome, doubt.origin);
    }
    doubt.op = NULL;
}

/*
 * A branch has found the tags equal. A compiler now knows what their difference is, and may use its
 * register as a constant, which would give both shadows to all that follows.
 */
static void reveal_comparison(void)
{
    for (struct word *cell = cells; cell < cells + cells_in_use; cell++) {
        cell->shadow &= ~(cell->shadow[SECRET] & cell->shadow[MARKED]);
    }
}

static uint64_t divide(enum code code, uint64_t a, uint64_t b, uint64_t sign)
{
    const bool is_signed = code == INT_SDIV || code == INT_SREM;
    const bool a_negative = is_signed && a & sign, b_negative = is_signed && b & sign;
    const uint64_t n = a_negative ? 2 * sign - a : a, d = b_negative ? 2 * sign - b : b;

    if (code == INT_REM || code == INT_SREM) {
        return d == 0 ? a : a_negative ? -(n % d) : n % d;
    }
    return d == 0 ? layout.quotient_by_zero : a_negative != b_negative ? -(n / d) : n / d;
}

static inline struct word less_signed(struct word a, struct word b, uint64_t sign)
{
    return word_less(word_xor(a, plain(sign)), word_xor(b, plain(sign)));
}

static inline struct word overflow(struct word a, struct word b, uint64_t signs)
{
    return truth(signs != 0, spread(a.shadow | b.shadow));
}

uint32_t run_block(struct block *block)
{
    for (struct op *op = block->ops;; op++) {
        const struct word a = get(&op->a), b = get(&op->b);
        const uint64_t sign = op->a.mask ^ op->a.mask >> 1;
        const struct event *origin = NULL;
        struct word result;

        switch ((enum code)op->code) {
        case COPY:
        case INT_ZEXT:
            result = a;
            break;
        case INT_SEXT:
            result = word_extend(a, sign);
            break;
        case SUBPIECE:
            result = word_right(a, plain(8 * b.value));
            break;
        case INT_XOR:
        case BOOL_XOR:
            result = word_xor(a, b);
            break;
        case INT_AND:
        case BOOL_AND:
            result = word_and(a, b);
            break;
        case INT_OR:
        case BOOL_OR:
            result = word_or(a, b);
            break;
        case INT_NEGATE:
            result = word_xor(a, plain(UINT64_MAX));
            break;
        case BOOL_NEGATE:
            result = word_not(a);
            break;
        case INT_LEFT:
            result = word_left(a, b);
            break;
        case INT_RIGHT:
            result = word_right(a, b);
            break;
        case INT_SRIGHT:
            result = word_right_signed(a, b, sign);
            break;
        case INT_ADD:
            result = word_add(a, b);
            break;
        case INT_SUB:
            result = word_subtract(a, b);
            break;
        case INT_2COMP:
            result = word_subtract(plain(0), a);
            break;
        case INT_EQUAL:
            result = word_equal(a, b);
            break;
        case INT_NOTEQUAL:
            result = word_not(word_equal(a, b));
            break;
        case INT_LESS:
            result = word_less(a, b);
            break;
        case INT_LESSEQUAL:
            result = word_not(word_less(b, a));
            break;
        case INT_SLESS:
            result = less_signed(a, b, sign);
            break;
        case INT_SLESSEQUAL:
            result = word_not(less_signed(b, a, sign));
            break;
        case INT_CARRY:
            result = word_less(word_xor(a, plain(op->a.mask)), b);
            break;
        case INT_SCARRY:
            result = overflow(a, b, ~(a.value ^ b.value) & (a.value ^ (a.value + b.value)) & sign);
            break;
        case INT_SBORROW:
            result = overflow(a, b, (a.value ^ b.value) & (a.value ^ (a.value - b.value)) & sign);
            break;
        case POPCOUNT:
            result = mixed((uint64_t)__builtin_popcountll(a.value), a, b);
            break;
        case LZCOUNT:
            result = mixed(8u * op->a.bytes - (a.value ? 64 - __builtin_clzll(a.value) : 0), a, b);
            break;
        case INT_MULT:
            watch(op, EVENT_FACTOR, &op->a, word_xor(a, b));
            result = word_multiply(a, b);
            break;
        case INT_DIV:
        case INT_SDIV:
        case INT_REM:
        case INT_SREM:
            watch(op, EVENT_FACTOR, &op->a, word_xor(a, b));
            watch(op, EVENT_DIVISOR, &op->b, b);
            result = mixed(divide(op->code, a.value, b.value, sign), a, b);
            break;
        case LOAD:
        case LOAD_PROGRAM: {
            const struct event *loaded = NULL;
            watch(op, EVENT_ADDRESS, &op->a, a);
            result = memory_load(op, a.value, &loaded);
            result.shadow |= spread(a.shadow);
            origin = loaded;
            break;
        }
        case STORE:
            watch(op, EVENT_ADDRESS, &op->a, a);
            memory_store(op, a.value,
                         (struct word){(b.shadow | spread(a.shadow)) & op->b.mask, b.value},
                         b.shadow[MARKED] != 0 ? origin_of(&op->b) : NULL);
            continue;
        case SKIP:
        case GUARD:
            if (any(b.shadow) && doubt.op == NULL) {
                doubt.op = op;
                doubt.shadow = spread(b.shadow);
                doubt.outcome = b.value;
                doubt.origin = origin_of(&op->b);
            } else if (any(b.shadow)) {
                doubt.shadow |= spread(b.shadow);
            }
            op += b.value != 0 ? (int32_t)a.value - 1 : 0;
            continue;
        case JOIN:
            if (doubt.op != NULL) {
                join(op);
            }
            continue;
        case CBRANCH:
            watch(op, EVENT_BRANCH, &op->b, b);
            if (b.shadow[SECRET] != 0 && b.shadow[MARKED] != 0 && request.accepts) {
                reveal_comparison();
            }
            if (b.value == 0) {
                continue;
            }
            return (uint32_t)a.value;
        case BRANCH:
            return (uint32_t)a.value;
        case BRANCHIND:
            watch(op, EVENT_BRANCH, &op->a, a);
            leave_for((uint32_t)a.value);
            return (uint32_t)a.value;
        case CALL:
            watch(op, EVENT_BRANCH, &op->a, a);
            enter(op, (uint32_t)b.value, false);
            return (uint32_t)a.value;
        case TAIL_CALL:
            enter(op, return_address(), true);
            memory_release_stack();
            return (uint32_t)a.value;
        case DECLASSIFY:
            memory_declassify(a.value, b.value);
            continue;
        case ALLOCATE:
            frames[depth].allocated = a.value;
            frames[depth].memory = &op->b;
            continue;
        default:
            give_up(op->pc, "an instruction that it has no rule for");
        }
        if (result.shadow[MARKED] != 0 && request.marks_unwritten) {
            origin = origin != NULL ? origin : origin_of(a.shadow[MARKED] != 0 ? &op->a : &op->b);
            set_origin(&op->out, origin);
        }
        put(&op->out, result);
    }
}
