/* The program as one unit, which is quicker to compile. */
#include "blocks.c"
#include "events.c"
#include "interpreter.c"
#include "main.c"
#include "memory.c"
#include "multiplier.c"
#include "peripheral.c"
