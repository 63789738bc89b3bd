import asyncio
import threading
import time

from zoomqa.core.stopping import on_threads, wanted, while_wanted


def test_a_thread_stops_once_its_request_is_cancelled():
    done, began = [], threading.Event()

    def step(number):
        began.set()
        time.sleep(0.01)
        done.append(number)

    async def request():
        with wanted():
            await asyncio.to_thread(on_threads, step, range(3000), 2)

    async def client():
        task = asyncio.create_task(request())
        await asyncio.to_thread(began.wait)
        task.cancel()

    asyncio.run(client())  # It waits for the thread.
    assert 0 < len(done) < 3000
    assert list(while_wanted("ab")) == ["a", "b"]
