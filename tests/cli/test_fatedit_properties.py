"""Random programs through a random series of edits. FATEDIT_SEEDS sets how many."""
# ruff: noqa: F811

import os
import random

import pytest
from editing import assert_sound, fatedit, link, loaded, output_of, sass, text  # noqa: F401

pytestmark = pytest.mark.posix

# The GPUs that the stand-in for ptxas has code for.
GPUS = [80, 86, 90, 120]
FLAGS = [
    ["-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld"],
    ["-pie", "-no-pie", "-shared"],
    ["-Wl,--build-id=none", "-Wl,--build-id=sha1"],
    ["-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv", "-Wl,--hash-style=both"],
    [f"-Wl,-z,max-page-size={size}" for size in (4096, 65536, 2097152)],
    ["-Wl,-z,now", "-Wl,-z,norelro", "-s", "-Wl,--export-dynamic"],
]


def random_unit(chance, mark):
    """Sizes lie around those of pages, so that cuts fall on every side of their boundaries."""
    unit = [text(75, mark)]
    for number in range(chance.randrange(5)):
        name = mark + b"_%d" % number
        cc = chance.choice([75, 80, 86, 89, 90, 120])
        size = chance.choice([4096, 8192, 65536, 131072]) + 8 * chance.randrange(-12, 4)
        unit.append(sass(cc, name, size) if chance.random() < 0.8 else text(cc, name))
    chance.shuffle(unit)
    return unit


def target(entry):
    return int.from_bytes(entry[28:32], "little")


def best_ptx(unit, gpu):
    return max((e for e in reversed(unit) if e[0] == 1 and target(e) <= gpu), key=target)


def pick(unit, gpu):
    """The rule that explains the recorded results of a real driver, for plain targets."""
    fitting = [e for e in unit if e[0] == 2 and gpu // 10 * 10 <= target(e) <= gpu]
    return max(fitting, key=target) if fitting else best_ptx(unit, gpu)


def assert_added(before, after, gpus):
    for old, new in zip(before, after):
        lacking = [gpu for gpu in gpus if pick(old, gpu)[0] == 1]
        assert new[len(lacking) :] == old
        for gpu in lacking:
            assert b"-arch=sm_%d " % gpu in pick(new, gpu)
            assert best_ptx(old, gpu)[64:].rstrip(b"\0") in pick(new, gpu)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FATEDIT_SEEDS", 30))))
def test_every_edit_leaves_a_program_that_finds_the_right_code(fatedit, seed):
    chance = random.Random(seed)
    units = [random_unit(chance, b"k%d" % number) for number in range(chance.randint(1, 6))]
    path = link("0", units, *map(chance.choice, FLAGS))
    gpus = GPUS
    for step in range(1, 4):
        gpus = chance.sample(gpus, chance.randint(1, len(gpus)))
        names = ",".join(f"sm_{gpu}" for gpu in gpus)
        if chance.random() < 0.4:
            fatedit.add(path, names, output=step)
            assert_added(units, loaded(str(step)), gpus)
        else:
            report = fatedit.prune(path, names, output=step)
            picks = [[e for e in unit if e in [pick(unit, gpu) for gpu in gpus]] for unit in units]
            assert loaded(str(step)) == picks
            removed = sum(map(len, sum(units, []))) - sum(map(len, sum(picks, [])))
            assert report["size"] - report["new_size"] >= max(0, removed * 7 // 8 - 8192)
        assert_sound(path, str(step))
        path = str(step)
        units = loaded(path)
    output_of("strip", path)
    assert loaded(path) == units
