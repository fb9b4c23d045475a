from contextlib import asynccontextmanager

import pytest

from sim.kernel.link import LinkActor
from sim.kernel.scheduler import open_kernel
from sim.kernel.traffic import Faults


class Mesh:
    def __init__(self, kernel, faults):
        self.files = {name: {} for name in "abc"}
        self.landings = []
        self.kernel = kernel
        self.link = LinkActor(kernel, self.files, self.land)
        self.link.set_faults(faults)

    def land(self, landed):
        self.landings.append(landed)
        self.files[landed.replica][landed.path] = landed.data

    def write(self, name, data, path="d/x.json"):
        self.files[name][path] = data
        self.link.wrote(name, path, data)

    async def settled(self):
        await self.kernel.settle()
        return [files.get("d/x.json") for files in self.files.values()]


@asynccontextmanager
async def open_mesh(seed=0, **faults):
    async with open_kernel(seed, []) as kernel:
        yield Mesh(kernel, Faults(**faults))


@pytest.mark.parametrize("seed", range(10))
async def test_replicas_converge_on_the_later_write_through_every_fault(seed):
    async with open_mesh(seed, delay_max_ms=900, loss=0.5, duplicate=0.5, torn=0.5) as mesh:
        mesh.write("a", b"earlier")
        mesh.write("b", b"later")
        assert await mesh.settled() == [b"later"] * 3


async def test_a_one_way_cut_is_passed_by_way_of_a_third_replica():
    async with open_mesh() as mesh:
        mesh.link.cut("a", "b")
        mesh.write("a", b"x")
        assert await mesh.settled() == [b"x"] * 3
        assert mesh.landings[-1].source == "c"


async def test_a_hold_stops_a_file_in_flight_until_it_is_healed():
    async with open_mesh() as mesh:
        mesh.write("a", b"x")
        await mesh.kernel.sleep(5)
        mesh.link.hold("d/x.json", "b")
        assert await mesh.settled() == [b"x", None, b"x"]
        mesh.link.heal()
        assert await mesh.settled() == [b"x"] * 3


async def test_settling_does_not_wait_for_a_dead_link():
    async with open_mesh(loss=1) as mesh:
        mesh.write("a", b"x")
        assert await mesh.settled() == [b"x", None, None]
        mesh.link.set_faults(Faults())
        assert await mesh.settled() == [b"x"] * 3


async def test_a_torn_file_is_followed_by_the_whole():
    async with open_mesh(torn=1) as mesh:
        mesh.write("a", b"abcd")
        await mesh.settled()
        torn, whole = (each.data for each in mesh.landings if each.replica == "b")
        assert torn in (b"", b"ab")
        assert whole == b"abcd"


async def test_a_removal_can_be_undone():
    async with open_mesh(restore=1) as mesh:
        mesh.write("a", b"x")
        await mesh.settled()
        mesh.write("a", None)
        assert await mesh.settled() == [b"x"] * 3


async def test_a_conflict_copy_syncs_and_is_not_copied_again():
    async with open_mesh(conflict=1) as mesh:
        mesh.write("a", b"x")
        await mesh.settled()
        assert mesh.files["a"] == mesh.files["b"] == mesh.files["c"]
        assert 2 <= len(mesh.files["a"]) <= 3
