"""The timed function may be called from the implementation's own code, and not from the driver."""

import pytest

from aeadbench.model.implementation import Code
from support.builds import build
from support.probe import run_probe, text_probe

CALLS = """
#include "driver.h"
int outer(void);
int bench_call(void) { return outer(); }
"""
CODE = """
__attribute__((noinline)) int probe(void)
{
    volatile int sum = 0;
    for (int i = 0; i < 3; i++) sum += i;
    return sum;
}
int outer(void) { return probe() + 1; }
"""


@pytest.mark.parametrize("target", ["avr", "msp430", "cortex-m3"])
def test_its_return_ends_the_count(target):
    reply = run_probe(build(target, Code(text_probe(CODE).sources, text_probe(CALLS).sources)))
    assert (reply.fault, reply.result) == (None, 4)
    assert 5 < reply.instructions < 60
